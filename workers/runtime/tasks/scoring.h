/* The tasks that measure perception from its streams: `score` on the study's held-out images,
 * `transfer` on those of another study, and `choose`, which keeps the model that does best on
 * validation images. */
#ifndef WORKERS_RUNTIME_TASKS_SCORING_H
#define WORKERS_RUNTIME_TASKS_SCORING_H

#include "workers/runtime/errand.h"

/* What `choose` goes by: the metric `name`, or if that is empty the mean balanced accuracy. */
bool scoring_criterion(const json_t *metrics, const char *name, double *value, GError **error);

errand_function scoring_score, scoring_transfer, scoring_choose;

#endif
