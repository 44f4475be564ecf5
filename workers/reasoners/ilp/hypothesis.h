/* An answer: the rules of some columns, in the order in which they are printed and run. */
#ifndef ILP_HYPOTHESIS_H
#define ILP_HYPOTHESIS_H

#include "workers/reasoners/ilp/columns.h"

struct hypothesis {
    GArray *clauses; /* struct clause */
    uint32_t size;
    bool plain;  /* without recursion or invention */
    bool tabled; /* Prolog needs tabling to finish; known once the hypothesis has been run */
};

struct score {
    uint32_t true_positives, false_negatives, true_negatives, false_positives;
};

/* A rule that several columns have is taken once. */
struct hypothesis *hypothesis_create(const struct language *language, const GPtrArray *columns);
void hypothesis_destroy(struct hypothesis *hypothesis);

/* Runs the rules on the examples in `members` (NULL for all) and returns, for the caller to free,
 * the set of those that hold. Where Prolog might not finish, the answer is the wrong one. */
uint64_t *hypothesis_run(struct hypothesis *hypothesis, const struct language *language,
                         const uint64_t *members);

/* Counts `holding`, a set of examples, among `members` (NULL for all). */
struct score hypothesis_score(const struct task *task, const uint64_t *holding,
                              const uint64_t *members);

#endif
