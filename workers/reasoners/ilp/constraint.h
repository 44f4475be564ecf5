/* The statements of a bias file that speak of the rule being built: constraints and bad_body.
 *
 * Popper hands these to its solver. Here the usual forms become quotas, required variables and
 * banned literals, which the search respects as it goes. */
#ifndef ILP_CONSTRAINT_H
#define ILP_CONSTRAINT_H

#include "workers/reasoners/ilp/asp.h"
#include "workers/reasoners/ilp/bias.h"

/* Whether `name` is one of the predicates that Popper's generator defines. */
bool constraint_reserved(const struct terms *terms, term_id name);

/* Whether the truth of a goal depends on which literals the rule has. */
bool constraint_speaks_of_rule(const struct terms *terms, term_id goal);

/* Records in `bias` what the statement with this head (TERM_NONE for a constraint) and these goals
 * demands, or sets asp->problem. The declarations and bounds of `bias` must be complete. */
void constraint_apply(struct asp *asp, struct bias *bias, term_id head, const GArray *goals);

#endif
