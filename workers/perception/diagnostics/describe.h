/* How the diagnostics name a concept and its values. */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_DESCRIBE_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_DESCRIBE_H

#include "logic/facts.h"

/* Returns a new object with `name`, `scope`, `kind` and `values`. */
json_t *describe_concept(const struct schema *schema, int concept);

/* Returns a row's likeliest value, or its number, for the caller to free. NULL if there is no row,
 * the value is unknown, or the concept is a position. */
char *describe_value(const struct schema_concept *entry, const float *row);

#endif
