/* One whole experiment, as `groundwork explain` and a grid's task run it. */
#ifndef WORKERS_EXPLAIN_EXPERIMENT_H
#define WORKERS_EXPLAIN_EXPERIMENT_H

#include "workers/explain/intake/intake.h"
#include "workers/explain/outcome.h"

/* How the experiment will see images, in the form of an explainer's `eyes`, for the caller to
 * release. A backbone is downloaded if need be. */
json_t *experiment_eyes(const struct intake *intake, GError **error);

struct explain_outcome *experiment_run(const struct intake *intake, GError **error);

#endif
