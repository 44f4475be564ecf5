/* Narrowing a data set to some of its concepts. */
#ifndef WORKERS_DATA_RECAST_H
#define WORKERS_DATA_RECAST_H

#include "logic/facts.h"

/* Returns a new schema of the concepts c with kept[c], and the relations that rest on them. */
struct schema *recast_schema(const struct schema *schema, const bool *kept);

/* Returns the same scenes under `schema`. Concepts and values that the source lacks are unknown,
 * and a schema without concepts of objects gets no objects. */
struct facts *recast_facts(const struct facts *source, const struct schema *schema);

bool recast_has_objects(const struct schema *schema);

/* Whether a row gives the concept a value. */
bool recast_is_known(const struct schema_concept *entry, const float *row);

#endif
