/* The best selection so far, the sample that it is measured on, and the weights that follow from
 * it. Each selection is checked on all examples, and those that it gets wrong join the sample. */
#ifndef ILP_INCUMBENT_H
#define ILP_INCUMBENT_H

#include "workers/reasoners/ilp/hunt.h"
#include "workers/reasoners/ilp/search.h"

struct incumbent {
    struct hunt hunt; /* hunt.bounds.best is the selection's cost on the sample */
    const struct search_options *options;
    struct search_result *result; /* the best on all examples */
    uint64_t result_cost;
    uint64_t *members; /* the sample, as a set of the task's examples */
    uint64_t *wrong;   /* the examples outside it that the selection gets wrong */
    bool outdated;     /* the sample has misled: call incumbent_enlarge */
    GPtrArray *selection;
    uint32_t combined_version; /* of the pool, at the last incumbent_improve */
    bool exchanged;            /* local search has done what it can with that pool */
    struct weights *true_weights, *lowered;
    struct weights *lowest; /* the least that each weight has been since incumbent_weigh */
    double generosity;      /* what the lowered weights add up to, in costs of the selection */
};

struct incumbent *incumbent_create(const struct language *language,
                                   const struct search_options *options,
                                   struct search_result *result);
void incumbent_destroy(struct incumbent *incumbent);

/* Looks in the pool for a better selection. Returns whether it is sure that none is left. With
 * noise that is dear, and is tried only if `exactly` is set. */
bool incumbent_improve(struct incumbent *incumbent, int64_t budget, bool exactly);

/* Chooses lowered weights under which nothing in the pool beats the selection. */
void incumbent_weigh(struct incumbent *incumbent, int64_t budget);

/* Sets *unbeaten to whether nothing in the pool beats the selection under the lowest weights.
 * Returns false if the budget did not suffice to tell. */
bool incumbent_challenge(struct incumbent *incumbent, int64_t budget, bool *unbeaten);

/* Takes wrong examples into the sample, which voids all covers. Returns false if there are none. */
bool incumbent_enlarge(struct incumbent *incumbent);

#endif
