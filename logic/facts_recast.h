/* Facts carried over to another schema, by the names of concepts and values. */
#ifndef LOGIC_FACTS_RECAST_H
#define LOGIC_FACTS_RECAST_H

#include "logic/facts.h"

/* Returns the same scenes under `schema`. What the source lacks is unknown. Unless `wanted` is
 * NULL, each concept c without wanted[c] is left zero. */
struct facts *facts_carry(const struct facts *source, const struct schema *schema,
                          const bool *wanted, bool with_objects);

/* The same with the objects, if each concept c with needed[c] is in the source, of the same kind
 * and with no values that `schema` lacks. */
struct facts *facts_recast(const struct facts *source, const struct schema *schema,
                           const bool *needed, GError **error);

#endif
