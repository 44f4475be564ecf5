/* Facts carried over to another schema, by the names of concepts and values. */
#ifndef LOGIC_FACTS_RECAST_H
#define LOGIC_FACTS_RECAST_H

#include "logic/facts.h"

/* Returns a table with `schema`. Each concept c with needed[c] must be in the source, of the same
 * kind and with no values that `schema` lacks; the other concepts are left zero. */
struct facts *facts_recast(const struct facts *source, const struct schema *schema,
                           const bool *needed, GError **error);

#endif
