/* Distillation: from the rules of a class and one case's findings to the statements that speak for
 * that class (the NeRD paper, sections 2.2 and 2.3). */
#ifndef WORKERS_EXPLAIN_RULES_DISTIL_H
#define WORKERS_EXPLAIN_RULES_DISTIL_H

#include "workers/explain/rules/rules.h"

/* Returns the clauses (struct gate_clause) of the class's rules that the findings make true, once
 * each. A rule whose truth hangs on an unknown finding is not among them. */
GArray *distil_clauses(const struct rules *rules, const int8_t *findings, int label);

/* The true statements of those clauses. In a group, a concept that is present or is the only one
 * left replaces the denials of the others. */
struct chain distil_chain(const struct rules *rules, const int8_t *findings, int label);

/* Puts what is present before what is absent, each by how usual it is in the chain's class, with
 * the statements of a category together where the first of them belongs. */
void distil_order(const struct rules *rules, struct chain *chain);

#endif
