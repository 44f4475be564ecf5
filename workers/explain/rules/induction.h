/* Rule induction. Every gate over every pair of concepts is a candidate, and an L1 penalty keeps
 * the few that help. The penalty is chosen on the validation cases. */
#ifndef WORKERS_EXPLAIN_RULES_INDUCTION_H
#define WORKERS_EXPLAIN_RULES_INDUCTION_H

#include "workers/explain/rules/rules.h"

enum induction_kind {
    INDUCE_LINEAR, /* no pairs; chosen by accuracy */
    INDUCE_LOGIC,  /* chosen by accuracy */
    INDUCE_NERD,   /* chosen by likelihood, since chains rest on the scores and not only their order
                    */
};

/* `beliefs` has a row for each of the lesson's. */
struct rules *induce_rules(const struct lesson *lesson, const float *beliefs,
                           enum induction_kind kind);

#endif
