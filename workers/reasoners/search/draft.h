/* A candidate rule: clauses of literals, of which any one clause makes a scene positive. */
#ifndef WORKERS_REASONERS_SEARCH_DRAFT_H
#define WORKERS_REASONERS_SEARCH_DRAFT_H

#include "workers/reasoners/search/literal.h"

enum { MAX_CLAUSES = 10, MAX_LITERALS = 6 };

struct clause {
    int count;
    struct literal literals[MAX_LITERALS];
};

/* Unused clauses and literals are zero. */
struct draft {
    int count;
    struct clause clauses[MAX_CLAUSES];
};

/* Where a literal is, or (one past the end) where a new literal or clause would be. */
struct place {
    int clause, literal;
};

void draft_put(struct draft *draft, struct place place, struct literal literal);

/* Also removes a clause that is left empty. */
void draft_remove(struct draft *draft, struct place place);
void draft_remove_clause(struct draft *draft, int clause);

/* Orders literals and clauses, so that equal drafts are equal bytes. */
void draft_sort(struct draft *draft);

/* In literals, tests and relations; and in nats. */
int draft_size(const struct vocabulary *vocabulary, const struct draft *draft);
double draft_length(const struct vocabulary *vocabulary, const struct draft *draft);

/* Stores a hash of the draft's descriptions that are in doubt (0 for none), which tells apart
 * drafts that the likeliest facts cannot. Returns false if one clause has two such descriptions of
 * one concept: their probabilities are far from independent, and a group says the same. */
bool draft_doubts(const struct vocabulary *vocabulary, const struct draft *draft, uint64_t *hash);

/* Writes the vector of the scenes that the clauses cover, but for `skipped` (which may be -1). */
void draft_cover(const struct vocabulary *vocabulary, const struct draft *draft, int skipped,
                 uint64_t *covered);

/* Moves `gap` to a place in the draft, as if no literal were there. */
void draft_open(const struct draft *draft, struct place place, struct gap *gap);

/* Returns it as a rule that the caller owns. */
struct rule *draft_to_rule(const struct vocabulary *vocabulary, const struct draft *draft);

#endif
