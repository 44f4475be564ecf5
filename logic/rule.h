/* The rule language: statements about a scene, as written in job files (docs/rules.md). */
#ifndef LOGIC_RULE_H
#define LOGIC_RULE_H

#include "logic/facts.h"

struct rule;

/* Returns a rule that the caller owns. An error gives the column and the cause; the caller
 * prefixes the file and line. */
struct rule *rule_parse(const struct schema *schema, const char *text, GError **error);
void rule_destroy(struct rule *rule); /* accepts NULL */

typedef struct rule Rule;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rule, rule_destroy)

/* Whether the rule is true of a scene, taking the present objects and their likeliest values. */
bool rule_holds(const struct rule *rule, const struct facts *facts, size_t scene);

/* Canonical text that rule_parse reads back, for the caller to free. */
char *rule_to_text(const struct rule *rule);

#endif
