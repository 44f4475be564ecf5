/* Which cases of a data set are for training, validation and the test. */
#ifndef WORKERS_EXPLAIN_INTAKE_DIVISION_H
#define WORKERS_EXPLAIN_INTAKE_DIVISION_H

#include "workers/explain/intake/labels.h"

/* Returns each image's part, or -1 if it is not used, for the caller to free.
 *
 * The publisher's parts are kept. Without a test part its validation part is the test, and whatever
 * is still missing is taken from training, class by class, keeping groups and copies together. */
int8_t *division_make(const struct dataset *dataset, const struct labels *labels, uint64_t seed,
                      GError **error);

#endif
