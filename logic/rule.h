/* The rule language: statements about a scene, as written in job files (docs/rules.md). */
#ifndef LOGIC_RULE_H
#define LOGIC_RULE_H

#include "logic/facts.h"

/* The longest text in bytes, and the deepest nesting, that rule_parse accepts. */
enum { RULE_MAX_LENGTH = 65536, RULE_MAX_DEPTH = 64 };

struct rule;

/* Returns a rule that the caller owns. An error gives the column and the cause; the caller
 * prefixes the file and line. */
struct rule *rule_parse(const struct schema *schema, const char *text, GError **error);
void rule_destroy(struct rule *rule); /* accepts NULL */

typedef struct rule Rule;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rule, rule_destroy)

/* Whether the rule is true of a scene, taking the present objects and their likeliest values. */
bool rule_holds(const struct rule *rule, const struct facts *facts, size_t scene);

/* The probability that it is true, taking objects, concepts and the rule's parts as independent,
 * except that alternative values of one concept exclude one another. On annotations this is
 * rule_holds as 0 or 1. */
float rule_probability(const struct rule *rule, const struct facts *facts, size_t scene);

/* For a rule that is one count, the expected number of objects that fit; else rule_probability. */
float rule_expected_count(const struct rule *rule, const struct facts *facts, size_t scene);

/* The objects that satisfy the true parts of the rule, one bit each. */
uint64_t rule_witnesses(const struct rule *rule, const struct facts *facts, size_t scene);

/* The same if the rule holds; otherwise the objects that come nearest to satisfying it. */
uint64_t rule_likely_witnesses(const struct rule *rule, const struct facts *facts, size_t scene);

/* Sets used[c] for each concept c that the rule reads. */
void rule_mark_concepts(const struct rule *rule, bool *used);

/* Canonical text, and an English sentence. rule_parse reads both back; the caller frees them. */
char *rule_to_text(const struct rule *rule);
char *rule_to_english(const struct rule *rule);

#endif
