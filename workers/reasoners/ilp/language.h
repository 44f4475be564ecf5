/* The predicates that rules may use, with everything the search needs to know about each. */
#ifndef ILP_LANGUAGE_H
#define ILP_LANGUAGE_H

#include "workers/reasoners/ilp/background.h"

#define LANGUAGE_TARGET 0 /* the symbol of the head_pred */
#define LANGUAGE_MAX_SYMBOLS 60000
#define LANGUAGE_MAX_DEPTH 2000
#define LANGUAGE_MAX_CONSTANTS 32 /* a column with more values offers no constants */

/* What a rule must contain: bit i for head variable i, then one bit for each quota's least. */
#define NEEDS_QUOTA(quota) (1u << (BIAS_MAX_ARITY + (quota)))

/* What a rule uses up: its variables outside the head, then each quota. */
struct usage {
    uint8_t counts[1 + BIAS_MAX_QUOTAS];
};

struct symbol {
    term_id name;
    uint32_t arity;
    term_id types[BIAS_MAX_ARITY];
    uint32_t inputs;           /* arguments that must be bound before the call */
    struct relation *relation; /* NULL for the target and for invented predicates */
    uint32_t invention;        /* k for inv<k>, else 0 */
    bool negated;
    bool symmetric; /* binary, and the order of its arguments makes no difference */
    uint32_t meets; /* the quotas' needs that one such literal meets */
    /* The literal as it is printed: constants, and TERM_NONE for each variable in turn. */
    uint32_t written_arity;
    term_id written[BIAS_MAX_ARITY];
};

struct language_options {
    bool constants, negation;
};

struct language {
    const struct task *task;
    const struct bias *bias;
    struct background background;
    GArray *symbols; /* the target, the background's, then every signature of inv<k> */
    uint32_t first_invented;
    GPtrArray *relations; /* owned */
    GPtrArray *undefined; /* the struct declaration that nothing defines */
    bool computed;        /* some relation is answered by Prolog */
    bool negating;        /* some symbol is negated */
    bool banning;         /* the bias bans literals */
    uint32_t sensitive;   /* head variables that some ban forbids where it allows others */
    bool abridged;        /* there were too many signatures to invent them all */
    uint32_t max_depth;   /* of recursion */
    uint32_t max_list;    /* recursion that passes on longer lists is taken to run away */
};

struct language *language_create(const struct task *task, struct language_options options,
                                 const struct stop *stop, GError **error);
void language_destroy(struct language *language);

static inline const struct symbol *language_symbol(const struct language *language, uint32_t index)
{
    return &g_array_index(language->symbols, struct symbol, index);
}

/* The arguments of a rule's head that are bound when its body starts. */
static inline uint32_t language_given(const struct language *language, const struct symbol *head)
{
    return language->bias->directed ? head->inputs : (1u << head->arity) - 1;
}

/* What the body of a rule with this head must contain. */
uint32_t language_needs(const struct language *language, const struct symbol *head);

/* What that body may use. Returns false if the head alone is over a quota. */
bool language_allowance(const struct language *language, const struct symbol *head,
                        struct usage *allowance);

/* Adds one literal of `symbol`, of which the arguments `fresh` are new variables. */
void language_use(const struct language *language, const struct symbol *symbol, uint32_t fresh,
                  struct usage *usage);

/* The rules of a program in which the literal may not stand, a bit for each. */
uint32_t language_banned(const struct language *language, const struct symbol *symbol,
                         const uint8_t *variables);

static inline bool usage_within(const struct usage *usage, const struct usage *allowance)
{
    uint8_t over = 0;
    for (size_t i = 0; i < sizeof usage->counts; i++)
        over |= usage->counts[i] > allowance->counts[i];
    return !over;
}

#endif
