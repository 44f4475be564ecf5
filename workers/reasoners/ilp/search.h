/* Finds the best hypothesis: without noise the smallest that covers no negative and as many
 * positives as can be; with noise the one with the least size + false negatives + false positives.
 *
 * The search makes passes of growing width. Narrow ones find good answers early, which tighten the
 * bounds; the first pass that leaves nothing out proves the answer optimal. Unless it is stopped,
 * its result depends on nothing but the task. */
#ifndef ILP_SEARCH_H
#define ILP_SEARCH_H

#include "workers/reasoners/ilp/hypothesis.h"

struct search_options {
    bool noisy;
    uint32_t threads;
    const struct stop *stop;
    const uint64_t *members; /* the set of examples to heed, with a positive; NULL for all */
    uint32_t max_width;      /* gives up beyond this; 0 for never */
    /* Hears of each better hypothesis. May be NULL. */
    void (*progress)(uint32_t size, struct score score, void *context);
    void *context;
};

enum search_end {
    SEARCH_OPTIMAL,
    SEARCH_OPTIMAL_THRIFTY, /* among programs whose every rule would lower the cost by itself */
    SEARCH_STOPPED,
    SEARCH_TOO_LARGE, /* for memory or max_width */
};

struct search_result {
    struct hypothesis *hypothesis; /* the caller's; it may have no rules */
    enum search_end end;
};

struct search_result ilp_search(const struct language *language,
                                const struct search_options *options);

#endif
