/* A rule as a Prolog program that gives the answers of rule_holds. */
#ifndef LOGIC_RULE_PROLOG_H
#define LOGIC_RULE_PROLOG_H

#include "logic/rule_tree.h"

/* How the facts are spelt. Each function appends one goal about the named variables. */
struct prolog_dialect {
    const char *head;  /* the predicate to define, as Prolog text */
    const char *guard; /* a goal that holds of each scene `Scene`, or NULL */
    const void *context;
    /* `object` is one of those of `Scene`. */
    void (*member)(const void *context, GString *out, const char *object);
    /* `owner` has the value of a RULE_VALUE, or the number `number` for a RULE_COMPARE. */
    void (*test)(const void *context, GString *out, const struct rule_node *test, const char *owner,
                 const char *number);
    void (*related)(const void *context, GString *out, int relation, const char *a, const char *b);
};

/* The dialect of `perceive --format prolog`, defining holds/1. It borrows the schema. */
struct prolog_dialect prolog_dialect_of_scenes(const struct schema *schema);

/* Appends a clause for each alternative of the rule, each under a comment with its English. */
void rule_append_prolog(GString *out, const struct rule *rule,
                        const struct prolog_dialect *dialect);

/* Appends a clause `head(Scene, Count)` that gives what rule_expected_count does on annotations. */
void rule_append_prolog_count(GString *out, const struct rule *rule, const char *head,
                              const struct prolog_dialect *dialect);

#endif
