/* Grounding for the deterministic part of a bias file: facts, rules over them, comparisons,
 * arithmetic, ranges and negation of what is already known. */
#ifndef ILP_ASP_H
#define ILP_ASP_H

#include "workers/reasoners/ilp/term.h"

#define ASP_MAX_VARIABLES 64
#define ASP_MAX_STEPS 20000000 /* for a whole file */
#define ASP_MAX_ATOMS 1000000

struct asp_atom {
    term_id term;
    size_t offset; /* of the statement that gave it */
};

struct asp_bindings {
    term_id values[ASP_MAX_VARIABLES];
};

struct asp {
    struct terms *terms;
    GHashTable *known;   /* the set of atoms */
    GHashTable *by_name; /* name -> GArray of struct asp_atom */
    uint64_t steps;
    const char *problem; /* set when a goal cannot be decided; grounding then stops */
};

struct asp asp_start(struct terms *terms);
void asp_finish(struct asp *asp);

/* Adds a ground atom, or several if it holds ranges. Returns whether any was new. */
bool asp_add(struct asp *asp, term_id atom, size_t offset);

/* The struct asp_atom with this name, of any arity. The array lives as long as `asp`. */
GArray *asp_atoms(struct asp *asp, term_id name);

/* Replaces bound variables and works out arithmetic. */
term_id asp_substitute(struct asp *asp, term_id term, const struct asp_bindings *bindings);

/* Whether `goal` is a comparison; if it is, *holds says whether it holds of two values whose order
 * is the sign of `order`. */
bool asp_compares(const struct terms *terms, term_id goal, int64_t order, bool *holds);

typedef void asp_visitor(const struct asp_bindings *bindings, void *context);

/* Calls `visit` for each way of satisfying all the goals, an array of term_id. */
void asp_solve(struct asp *asp, const GArray *goals, asp_visitor *visit, void *context);

#endif
