/* Runs rules top down, as Prolog would, over stored and computed relations alike. Used where the
 * join cannot serve: recursion, invented predicates and calls to Prolog.
 *
 * It also runs unfinished rules. A call that cannot be made is taken to succeed, so adding
 * literals never makes more examples hold. */
#ifndef ILP_PROVER_H
#define ILP_PROVER_H

#include "workers/reasoners/ilp/program.h"

#define PROVER_STEPS_PER_LEVEL 40 /* times the depth allowed: the steps that one example gets */

struct proof {
    bool holds;
    bool guessed;  /* a call could not be made, so `holds` may be too hopeful */
    bool diverged; /* it ran into the limit on depth or steps, so Prolog may never finish */
    bool cyclic;   /* a goal came up again beneath itself, so Prolog needs tabling */
    bool unasked;  /* it needed an answer that only Prolog has, so the rest is void */
};

struct prover;

struct prover *prover_create(const struct language *language);
void prover_destroy(struct prover *prover);

/* `patience` multiplies the limit on steps. Without `may_ask`, only remembered answers are used. */
struct proof prover_test(struct prover *prover, const struct clause *clauses, uint32_t count,
                         const term_id *example, uint32_t patience, bool may_ask);

#endif
