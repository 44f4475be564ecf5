/* Relations between two objects of a scene. */
#ifndef LOGIC_RELATION_H
#define LOGIC_RELATION_H

#include "logic/facts.h"

/* The probability that object `a` stands in the relation to object `b`. */
static inline float relation_chance(const struct facts *facts, size_t scene, int relation, int a,
                                    int b)
{
    return a == b ? 0
                  : facts_relation(facts->schema, &facts->schema->relations[relation],
                                   facts_object(facts, scene, a), facts_object(facts, scene, b));
}

#endif
