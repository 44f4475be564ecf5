/* Finds which examples of a sample a candidate covers, by whichever engine suits it. Each thread
 * has its own. */
#ifndef ILP_TESTER_H
#define ILP_TESTER_H

#include "workers/reasoners/ilp/join.h"
#include "workers/reasoners/ilp/prover.h"
#include "workers/reasoners/ilp/sample.h"

#define TESTER_UNLIMITED (INT64_MAX / 2)

struct tester {
    const struct language *language;
    struct sample *sample;
    const struct stop *stop;
    bool joining;
    struct join join;
    int64_t reserve; /* the budget that the join has not been handed yet */
    struct prover *prover;
    struct clause clauses[BIAS_MAX_CLAUSES];
    uint32_t clause_count;
    const uint32_t *likes;
    uint32_t *verdicts, stamp; /* by bit: twice the stamp of the candidate, plus 1 if it held */
    bool doubtful;             /* Prolog might not give the answers that were found */
    bool exhausted;            /* the budget or the time ran out: the answers are void */
    bool offline;              /* it may not ask Prolog */
    bool unasked;              /* and needed to, so all answers since are void */
};

struct tester *tester_create(const struct language *language, struct sample *sample,
                             const struct stop *stop);
void tester_destroy(struct tester *tester);

/* Takes up a candidate. A join may try `budget` rows in all; for `inverted` see join_plan. */
void tester_load(struct tester *tester, const struct program *program,
                 const struct literal *inverted, int64_t budget);

/* Clears the bits of the words from `first` to `end` of `cover` whose examples do not hold. */
void tester_filter(struct tester *tester, uint64_t *cover, uint32_t first, uint32_t end);

/* The same for the positives, but returns false as soon as those that fail weigh over `slack`. */
bool tester_filter_positives(struct tester *tester, uint64_t *cover, const uint32_t *weights,
                             uint64_t slack);

/* Whether the candidate holds of more than `most` negatives in `cover`. */
bool tester_exceeds(struct tester *tester, const uint64_t *cover, uint32_t most);

#endif
