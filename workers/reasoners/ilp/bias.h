/* The language that bias.pl allows. docs/learn.md lists the statements that are understood; any
 * other is an error that names its line. */
#ifndef ILP_BIAS_H
#define ILP_BIAS_H

#include "workers/reasoners/ilp/reader.h"

#define BIAS_MAX_ARITY 8
#define BIAS_MAX_VARS 15
#define BIAS_MAX_BODY 30
#define BIAS_MAX_CLAUSES 6
#define BIAS_MAX_QUOTAS 15
#define BIAS_MAX_PREDICATES 10000

struct declaration {
    term_id name;
    uint32_t arity;
    term_id types[BIAS_MAX_ARITY]; /* TERM_NONE in a bias without types */
    uint32_t inputs;               /* bit i: argument i has the direction `in` */
};

/* How many variables of a type, or body literals of a predicate, a rule may have. */
struct quota {
    term_id type, predicate; /* one of them is TERM_NONE */
    uint32_t least, most;    /* `least` is 0 or 1 */
};

struct bias {
    struct declaration head;
    GArray *body; /* struct declaration */
    bool typed, directed;
    bool recursion, invention;
    uint32_t max_vars, max_body, max_clauses;
    uint32_t required_head_vars; /* bit i: head variable i must occur in the body */
    bool non_datalog;
    GArray *quotas;   /* struct quota */
    GHashTable *bans; /* see bias_banned */
};

/* Bounds that replace the file's own; 0 leaves one as it is. Each is within its BIAS_MAX. */
struct bias_overrides {
    uint32_t max_vars, max_body, max_clauses;
};

/* Reads everything from `reader`, which has the ASP dialect. */
struct bias *bias_read(struct terms *terms, struct reader *reader, struct bias_overrides overrides,
                       GError **error);
void bias_destroy(struct bias *bias);

/* The rules in which a literal may not stand: bit i for the i-th rule of a program. */
uint32_t bias_banned(const struct bias *bias, term_id predicate, uint32_t arity,
                     const uint8_t *variables);

#endif
