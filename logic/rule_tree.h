/* The inside of a rule, for the code that builds, evaluates or prints one.
 *
 * A node is a statement about the scene or, below a quantifier, a description of an object. The
 * connectives and the tests serve both: in a statement they read the concepts of the whole image.
 */
#ifndef LOGIC_RULE_TREE_H
#define LOGIC_RULE_TREE_H

#include "logic/rule.h"

enum rule_kind {
    RULE_AND, /* without children: true, or any object */
    RULE_OR,  /* without children: false */
    RULE_NOT,
    RULE_VALUE,   /* concept `subject` has `value` */
    RULE_COMPARE, /* concept `subject` stands in `comparison` to `threshold` */
    RULE_RELATED, /* stands in relation `subject` to another object that fits the child */
    RULE_COUNT,   /* from `low` to `high` objects fit the child */
    RULE_ALL,     /* each object that fits the first child fits the second */
};

enum rule_comparison { RULE_BELOW, RULE_AT_MOST, RULE_EQUAL, RULE_AT_LEAST, RULE_ABOVE };

/* The signs of the comparisons, NULL-terminated. */
extern const char *const rule_comparison_signs[];

/* The `high` of a count that has no upper bound. */
enum { RULE_UNBOUNDED = FACTS_MAX_OBJECTS };

struct rule_node {
    enum rule_kind kind;
    int subject, value;
    enum rule_comparison comparison;
    float threshold;
    int low, high;
    GPtrArray *children; /* owned */
};

struct rule {
    struct schema *schema;
    struct rule_node *root;
};

/* Returns a childless copy of `fields`. */
struct rule_node *rule_node_create(struct rule_node fields);
void rule_node_destroy(struct rule_node *node); /* accepts NULL */

typedef struct rule_node RuleNode;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleNode, rule_node_destroy)

struct rule_node *rule_node_copy(const struct rule_node *node);

/* Gives `child` to `parent` and returns the parent. An AND joins an AND, and an OR an OR. */
struct rule_node *rule_node_add(struct rule_node *parent, struct rule_node *child);

/* Returns a new node of these fields with one child. */
struct rule_node *rule_node_over(struct rule_node fields, struct rule_node *child);

/* Replaces an AND or OR of one child by that child. */
struct rule_node *rule_node_unwrap(struct rule_node *node);

static inline const struct rule_node *rule_child(const struct rule_node *node, unsigned index)
{
    return g_ptr_array_index(node->children, index);
}

/* Takes ownership of `root`. */
struct rule *rule_create(const struct schema *schema, struct rule_node *root);

/* Whether a RULE_VALUE or RULE_COMPARE holds of a row, and how likely that is. */
bool rule_test_holds(const struct schema *schema, const struct rule_node *test, const float *row);
float rule_test_probability(const struct schema *schema, const struct rule_node *test,
                            const float *row);

/* Whether the parser takes `word`, unquoted, as part of the language and so not as a name. */
bool rule_is_keyword(const char *word);

/* Whether a byte may be part of an unquoted name. */
static inline bool rule_is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '-' || byte == '.' || byte == '+' ||
           (byte & 0x80);
}

#endif
