/* A concept's map in the short form that a report plots (docs/formats.md). */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_SCATTER_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_SCATTER_H

#include "logic/schema.h"

enum { SCATTER_POINTS = 1000 }; /* at most */

/* Returns a new object. `places` is [count][2]; a value is an index, a number, or NaN. */
json_t *scatter_describe(const struct schema *schema, int concept, const float *places,
                         const float *values, size_t count);

#endif
