/* What a growing candidate still lacks before it is a program of the language.
 *
 * A debt names a kind of literal that every finished form of the candidate has and the candidate
 * does not, so nothing is lost by adding such a literal next and no other. */
#ifndef ILP_REVIEW_H
#define ILP_REVIEW_H

#include "workers/reasoners/ilp/program.h"

enum debt {
    DEBT_NONE,
    DEBT_CALL,  /* a call of `symbol`: in the rule `clause` if that is recursive, else before it */
    DEBT_INPUT, /* a literal that binds one of `variables` */
    DEBT_TWINS, /* a literal with both `variables`, which the facts force to be equal: without
                   one, merging them gives a smaller rule that means the same */
    DEBT_LINK,  /* a literal with one of `variables`, which are unused or cut off from the head.
                    With directions, where its inputs may have to come first, this is DEBT_BODY */
    DEBT_BODY,  /* any literal: the body is empty, covers too much, or lacks something */
};

struct review {
    enum debt debt;
    uint32_t clause, symbol, variables;
    uint32_t met; /* for a component: the needs that it meets, which are no debt */
};

/* Reports the debt of the first rule that has one. `lax` has a bit for each rule that is known to
 * need another literal. */
struct review program_review(const struct language *language, const struct program *program,
                             uint32_t lax);

#endif
