/* Which candidates could still belong to a hypothesis that beats the best so far.
 *
 * Lowering the cost of missing a positive can only make hypotheses cheaper. So if none beats the
 * best even under lowered weights, none does at all. And under such weights a column is worth
 * having only if its positives weigh more than its size, which few do. */
#ifndef ILP_BOUNDS_H
#define ILP_BOUNDS_H

#include "workers/reasoners/ilp/columns.h"
#include "workers/reasoners/ilp/weights.h"

struct bounds {
    const struct columns *pool;
    const struct weights *weights; /* the lowered ones */
    uint32_t penalty;              /* the true cost of a missed positive */
    uint32_t best;                 /* the cost to beat */
    uint32_t least_size;           /* of any column that is worth its size */
    /* Demanded, if not 0, by a pass that only looks for a quick answer. */
    uint32_t least_positives, most_size;
    bool noisy;
    bool thrifty; /* a column must save more positives than its size and its negatives cost */
};

/* What the positives of a useful column of this size weigh at least; UINT64_MAX if none is. */
uint64_t bounds_least_weight(const struct bounds *bounds, uint32_t size);

/* Whether a column of this size or larger, with these positives or fewer, may be useful. It
 * cannot get rid of `negatives` of the negatives. */
bool bounds_admit(const struct bounds *bounds, const uint64_t *cover, uint32_t size,
                  uint32_t negatives);

/* Whether a rule of the pool does all that such a column could. */
bool bounds_outdone(const struct bounds *bounds, const uint64_t *cover, uint32_t size);

/* The most negatives that a useful column of this size covers. */
static inline uint32_t bounds_most_negatives(const struct bounds *bounds, uint32_t size)
{
    return bounds->noisy && bounds->best > size ? bounds->best - 1 - size : 0;
}

/* A guess at how good a candidate's refinements are, for deciding what to try first. */
float bounds_promise(const struct bounds *bounds, const uint64_t *cover);

#endif
