/* A candidate rule: clauses of literals, of which any one clause makes a scene positive. */
#ifndef WORKERS_REASONERS_SEARCH_PROGRAM_H
#define WORKERS_REASONERS_SEARCH_PROGRAM_H

#include "workers/reasoners/search/literal.h"

enum { MAX_CLAUSES = 10, MAX_LITERALS = 6 };

struct clause {
    int count;
    struct literal literals[MAX_LITERALS];
};

/* Unused clauses and literals are zero. */
struct program {
    int count;
    struct clause clauses[MAX_CLAUSES];
};

/* Where a literal is, or (one past the end) where a new literal or clause would be. */
struct place {
    int clause, literal;
};

void program_put(struct program *program, struct place place, struct literal literal);

/* Also removes a clause that is left empty. */
void program_remove(struct program *program, struct place place);
void program_remove_clause(struct program *program, int clause);

/* Orders literals and clauses, so that equal programs are equal bytes. */
void program_sort(struct program *program);

/* In literals, tests and relations; and in nats. */
int program_size(const struct vocabulary *vocabulary, const struct program *program);
double program_length(const struct vocabulary *vocabulary, const struct program *program);

/* Writes the vector of the scenes that the clauses cover, but for `skipped` (which may be -1). */
void program_cover(const struct vocabulary *vocabulary, const struct program *program, int skipped,
                   uint64_t *covered);

/* Moves `gap` to a place in the program, as if no literal were there. */
void program_open(const struct program *program, struct place place, struct gap *gap);

/* Returns it as a rule that the caller owns. */
struct rule *program_to_rule(const struct vocabulary *vocabulary, const struct program *program);

#endif
