/* Keeps a teacher from drifting towards the values that it already favours.
 *
 * Left alone, a teacher that mistakes some cubes for cylinders teaches that to its student, which
 * becomes its next teacher. So each value may label only about its share of a lesson, going by the
 * labelled images, and the surest cases go first.
 */
#ifndef WORKERS_PERCEPTION_QUOTA_H
#define WORKERS_PERCEPTION_QUOTA_H

#include "logic/facts.h"

/* `rows` are those of one scope, holding for each categorical concept the confidence of the
 * likeliest value, and 0 for the others. Each confidence becomes 1 if it is among the surest
 * `allowance` times the number expected from `counts` (see concepts_count), and otherwise 0. */
void quota_apply(const struct schema *schema, enum concept_scope scope, const double *counts,
                 const GPtrArray *rows, double allowance);

#endif
