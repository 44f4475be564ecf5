/* Puts rules together from components that share only the head's variables. Such a rule covers
 * what all its components cover, so this search runs on bit vectors alone. */
#ifndef ILP_CONJOIN_H
#define ILP_CONJOIN_H

#include "workers/reasoners/ilp/lattice.h"

struct conjoiner;

struct conjoiner *conjoiner_create(const struct lattice *lattice);
void conjoiner_destroy(struct conjoiner *conjoiner);

/* Takes in the newest level's components, except those that cover the same as an earlier one. */
void conjoiner_collect(struct conjoiner *conjoiner);

/* Offers the pool each useful rule of several components with `shortest` to `longest` body
 * literals. Returns false if `budget`, a count of intersections, did not reach to all. */
bool conjoiner_search(struct conjoiner *conjoiner, uint32_t shortest, uint32_t longest,
                      int64_t budget);

#endif
