/* Chooses columns of a pool so as to minimise their sizes, plus the weights of the positives that
 * they miss, plus one for each negative that they cover. */
#ifndef ILP_COMBINE_H
#define ILP_COMBINE_H

#include "workers/reasoners/ilp/columns.h"
#include "workers/reasoners/ilp/weights.h"

struct combination {
    const struct columns *pool;
    const struct weights *weights;
    const struct stop *stop;
    uint64_t ceiling; /* the highest cost of interest, in COST_UNITs */
    int64_t budget;   /* columns that may be looked at */
    bool first;       /* any selection up to the ceiling will do */

    GPtrArray *selection; /* of struct column; replaced by each one that is found */
    bool found;
    uint64_t cost; /* of that selection */
};

/* Takes the selection over if it is within the ceiling, which then drops below it. */
void combine_record(struct combination *combination, const GPtrArray *selection, uint64_t cost);

/* Branch and bound. Returns whether it ran to its end, so that nothing is cheaper by a literal. */
bool combine_exactly(struct combination *combination);

/* Stores what the selection covers and returns its cost. */
uint64_t combine_cost(const struct weights *weights, const GPtrArray *selection, uint64_t *cover);

#endif
