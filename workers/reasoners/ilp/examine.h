/* Decides what becomes of one new candidate: whether it is finished, and whether to refine it. */
#ifndef ILP_EXAMINE_H
#define ILP_EXAMINE_H

#include "workers/reasoners/ilp/hunt.h"
#include "workers/reasoners/ilp/review.h"

struct node {
    const struct node *parent; /* NULL for an outline */
    struct literal literal;    /* the one that it adds */
    const uint64_t *viable; /* NULL, or a filter of the literals that left it open; see lattice.c */
    uint32_t outline;
    uint32_t met;  /* see struct review */
    uint8_t lax;   /* see program_review */
    bool finished; /* it has no debt, and `cover` is exact */
    bool open;     /* a refinement of it may be useful */
    float promise; /* set when nodes compete for the width */
    uint64_t cover[];
};

/* The candidates with a given number of literals. */
struct level {
    /* Nothing useful was left out, so a component without debts that is missing is useless. */
    bool exhaustive;
    struct tuples keys;
    GPtrArray *nodes; /* by key: an open node, NULL if nothing that contains it is useful, or
                         LEVEL_UNKNOWN */
};

#define LEVEL_UNKNOWN ((void *)1)

enum finding {
    FINDING_USELESS,
    FINDING_USEFUL,     /* finished, or open, or both */
    FINDING_TOO_COSTLY, /* testing it took more than `budget` */
};

/* Fills in `node`, of which the parent and the literal are set; `program`, with its `key`, is the
 * whole candidate and `below` the level of its parent. */
enum finding examine(const struct hunt *hunt, struct tester *tester, const struct level *below,
                     const struct program *program, uint64_t key, int64_t budget,
                     struct node *node);

#endif
