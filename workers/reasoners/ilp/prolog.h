/* What the loadable SWI-Prolog module offers. A process has one Prolog, used from one thread. */
#ifndef ILP_PROLOG_H
#define ILP_PROLOG_H

#include "base/error.h"
#include "workers/reasoners/ilp/term.h"

/* Limits are counts, not times, so that results do not depend on the machine. */
#define PROLOG_MAX_INFERENCES 1000000 /* for each answer */
#define PROLOG_MAX_ANSWERS 100000

struct prolog {
    /* Starts Prolog and loads the file. Answers are added to `terms`. */
    bool (*start)(struct terms *terms, const char *path, GError **error);

    /* Loads more clauses. */
    bool (*load)(const char *text, GError **error);

    /* Whether the predicate is defined, be it by a library. */
    bool (*defines)(term_id name, uint32_t arity);

    /* Appends the predicate's clauses to `rows` if they are all ground facts. */
    bool (*facts)(term_id name, uint32_t arity, GArray *rows);

    /* Appends the arguments of each answer to `rows`, an array of term_id. TERM_NONE is an unbound
     * argument; a call without one has at most one answer. Returns false if the call raised an
     * error, ran into a limit or left a variable unbound. */
    bool (*call)(term_id name, uint32_t arity, const term_id *arguments, GArray *rows);
};

#endif
