/* The explain task: one whole experiment of workers/explain, whose folder is the task's output. */
#ifndef WORKERS_RUNTIME_TASKS_EXPLAINING_H
#define WORKERS_RUNTIME_TASKS_EXPLAINING_H

#include "workers/explain/intake/intake.h"
#include "workers/runtime/errand.h"

/* Opens the data that `inputs` names by its `study` and `explain` settings. Fills those parts of
 * `request`, which must outlive the result. */
struct intake *explaining_open(const json_t *inputs, struct explain_request *request,
                               GError **error);

/* Returns a new object of all that the experiment depends on, but for its seed and device. */
json_t *explaining_identity(const struct intake *intake, GError **error);

errand_function explaining_run;

#endif
