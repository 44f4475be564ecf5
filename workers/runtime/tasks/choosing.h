/* The `choose` task, which keeps the model that does best on validation images. */
#ifndef WORKERS_RUNTIME_TASKS_CHOOSING_H
#define WORKERS_RUNTIME_TASKS_CHOOSING_H

#include "workers/runtime/errand.h"

/* What it goes by: the metric `name`, or if that is empty the mean balanced accuracy. */
bool choosing_criterion(const json_t *metrics, const char *name, double *value, GError **error);

errand_function choosing_run;

#endif
