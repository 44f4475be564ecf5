/* Random CLEVR-like scenes, and an imitation of imperfect perception, for tests of logic. */
#ifndef TESTS_SUPPORT_SCENES_H
#define TESTS_SUPPORT_SCENES_H

#include "base/rng.h"
#include "logic/rule.h"

/* The paper's five rules and two harder ones, in canonical form. NULL-terminated. */
extern const char *const scenes_table_rules[];

/* Shape, color, size, material and position, with the four relations. The caller owns it. */
struct schema *scenes_schema(void);

/* Appends a scene of 3 to 10 objects with uniform values, for any schema. */
void scenes_add_random(struct facts *facts, struct rng *rng);

/* Returns `count` scenes of which every fifth satisfies the rule `text`, with *labels for the
 * caller to free. */
struct facts *scenes_for_rule(const struct schema *schema, const char *text, size_t count,
                              uint64_t seed, bool **labels);

/* Returns a copy with a share `rate` of the categorical values changed to another. */
struct facts *scenes_flipped(const struct facts *truth, float rate, uint64_t seed);

/* Returns a copy as a model would see it that gets about `rate` of the values wrong, gives
 * calibrated probabilities, and now and then misses, doubles or imagines an object. */
struct facts *scenes_perceived(const struct facts *truth, float rate, uint64_t seed);

#endif
