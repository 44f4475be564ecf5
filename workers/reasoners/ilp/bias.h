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
    size_t direction_offset;       /* in the file, of the statement that says so */
};

/* How many variables of a type, or body literals of a predicate, a rule may have. */
struct quota {
    term_id type, predicate; /* one of them is TERM_NONE */
    uint32_t least, most;    /* `least` is 0 or 1 */
};

/* What a bias may state beyond its predicates. The bounds come first. */
enum bias_topic {
    BIAS_SAYS_MAX_VARS,
    BIAS_SAYS_MAX_BODY,
    BIAS_SAYS_MAX_CLAUSES,
    BIAS_SAYS_RECURSION,
    BIAS_SAYS_INVENTION,
    BIAS_SAYS_ONE_EXAMPLE, /* a constraint met by any rule with one variable of the head's type */
    BIAS_SAYS_CONSTRAINT,  /* any other */
    BIAS_TOPICS
};

/* The first statement on a topic. An override is stated, but not in the file. */
struct bias_source {
    bool stated, in_file;
    size_t offset;
};

struct bias {
    const struct reader *reader;
    struct bias_source sources[BIAS_TOPICS];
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

/* Reads everything from `reader`, which has the ASP dialect. Only bias_refuse needs it later. */
struct bias *bias_read(struct terms *terms, struct reader *reader, struct bias_overrides overrides,
                       GError **error);
void bias_destroy(struct bias *bias);

/* Sets *error to say that the statement at `offset` cannot be honoured. Returns false. */
bool bias_refuse(const struct bias *bias, size_t offset, const char *cause, GError **error);

/* The rules in which a literal may not stand: bit i for the i-th rule of a program. */
uint32_t bias_banned(const struct bias *bias, term_id predicate, uint32_t arity,
                     const uint8_t *variables);

#endif
