/* The measures of a method on some cases. */
#ifndef WORKERS_EXPLAIN_SCORES_SCORES_H
#define WORKERS_EXPLAIN_SCORES_SCORES_H

#include "workers/explain/rules/rules.h"

enum score_kind {
    SCORE_ACCURACY,
    SCORE_F1,               /* of the positive class, or else the mean over the classes */
    SCORE_CONCEPT_ACCURACY, /* the share of true statements, among those that can be checked */
    SCORE_FAITHFULNESS,     /* how often the rules reach the chain's diagnosis from it alone */
    SCORE_CONCEPTS,         /* statements a chain */
    SCORE_PRESENT,
    SCORE_ABSENT,
    SCORES
};

extern const char *const score_names[SCORES];

/* NaN where a measure does not apply. */
struct scores {
    double values[SCORES];
};

/* `which` lists cases that have a label, as cases_labelled does. The other arrays have an entry for
 * every case. A diagnosis of -1 is wrong and unfaithful. */
struct scores scores_of_diagnoses(const struct cases *cases, const GArray *which,
                                  const int *diagnoses);

/* Without `rules` there is no faithfulness. */
struct scores scores_of_chains(const struct cases *cases, const GArray *which,
                               const struct chain *chains, const struct rules *rules);

#endif
