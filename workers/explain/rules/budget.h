/* The budget: of a distilled chain, the fewest statements that still suffice for its diagnosis.
 *
 * Statements suffice if the rules would give that diagnosis with a stated probability when all the
 * other concepts are drawn as often as in training. The lead over each rival class is taken to be
 * normally distributed, with the mean and variance that lead.h gives.
 */
#ifndef WORKERS_EXPLAIN_RULES_BUDGET_H
#define WORKERS_EXPLAIN_RULES_BUDGET_H

#include "workers/explain/rules/rules.h"

enum { BUDGET_MOST = 10 };

struct budget {
    int statements;   /* the most that a chain may have; 0 keeps them all */
    double certainty; /* from 0.5 to under 1 */
};

bool budget_suffices(const struct rules *rules, struct budget budget, const struct chain *chain);

/* The same when the other concepts are drawn as `beliefs` say. */
bool budget_suffices_under(const struct rules *rules, struct budget budget, const float *beliefs,
                           const struct chain *chain);

/* Keeps the shortest selection that suffices, or else the one that comes nearest. A chain that has
 * statements keeps at least one. The budget must have a limit. */
void budget_trim(const struct rules *rules, struct budget budget, struct chain *chain);

/* NeRD's chain for a class: distilled, trimmed and ordered. */
struct chain budget_chain(const struct rules *rules, struct budget budget, const int8_t *findings,
                          int label);

#endif
