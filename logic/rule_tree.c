#include "logic/rule_tree.h"

const char *const rule_comparison_signs[] = {"<", "<=", "=", ">=", ">", NULL};

struct rule_node *rule_node_create(struct rule_node fields)
{
    fields.children = g_ptr_array_new_with_free_func((GDestroyNotify)rule_node_destroy);
    return g_memdup2(&fields, sizeof fields);
}

void rule_node_destroy(struct rule_node *node)
{
    if (!node)
        return;
    if (node->children)
        g_ptr_array_unref(node->children);
    g_free(node);
}

struct rule_node *rule_node_copy(const struct rule_node *node)
{
    struct rule_node *copy = rule_node_create(*node);
    for (unsigned i = 0; i < node->children->len; i++)
        g_ptr_array_add(copy->children, rule_node_copy(rule_child(node, i)));
    return copy;
}

struct rule_node *rule_node_add(struct rule_node *parent, struct rule_node *child)
{
    if (child->kind == parent->kind && (child->kind == RULE_AND || child->kind == RULE_OR)) {
        g_ptr_array_extend_and_steal(parent->children, g_steal_pointer(&child->children));
        rule_node_destroy(child);
    } else {
        g_ptr_array_add(parent->children, child);
    }
    return parent;
}

struct rule_node *rule_node_over(struct rule_node fields, struct rule_node *child)
{
    return rule_node_add(rule_node_create(fields), child);
}

struct rule_node *rule_node_unwrap(struct rule_node *node)
{
    if ((node->kind != RULE_AND && node->kind != RULE_OR) || node->children->len != 1)
        return node;
    struct rule_node *child = g_ptr_array_steal_index(node->children, 0);
    rule_node_destroy(node);
    return child;
}

struct rule *rule_create(const struct schema *schema, struct rule_node *root)
{
    struct rule rule = {schema_ref(schema), root};
    return g_memdup2(&rule, sizeof rule);
}

void rule_destroy(struct rule *rule)
{
    if (!rule)
        return;
    schema_unref(rule->schema);
    rule_node_destroy(rule->root);
    g_free(rule);
}

static void mark_concepts(const struct schema *schema, const struct rule_node *node, bool *used)
{
    if (node->kind == RULE_VALUE || node->kind == RULE_COMPARE)
        used[node->subject] = true;
    if (node->kind == RULE_RELATED && schema->relations[node->subject].position >= 0)
        used[schema->relations[node->subject].position] = true;
    for (unsigned i = 0; i < node->children->len; i++)
        mark_concepts(schema, rule_child(node, i), used);
}

void rule_mark_concepts(const struct rule *rule, bool *used)
{
    mark_concepts(rule->schema, rule->root, used);
}
