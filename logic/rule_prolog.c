#include "logic/rule_prolog.h"

#include "logic/text.h"

struct writer {
    const struct prolog_dialect *dialect;
    GString *out;
    int objects, numbers; /* the variables made so far in this clause */
};

struct variable {
    char name[16];
};

static void put(const struct writer *writer, const char *text)
{
    g_string_append(writer->out, text);
}

static struct variable new_object(struct writer *writer)
{
    struct variable variable;
    int index = writer->objects++;
    if (index < 'N' - 'A')
        g_snprintf(variable.name, sizeof variable.name, "%c", 'A' + index);
    else
        g_snprintf(variable.name, sizeof variable.name, "O%d", index);
    return variable;
}

static struct variable new_number(struct writer *writer, char letter)
{
    struct variable variable;
    g_snprintf(variable.name, sizeof variable.name, "%c%d", letter, ++writer->numbers);
    return variable;
}

static void put_goal(struct writer *writer, const struct rule_node *node, const char *owner);

static bool is_anything(const struct rule_node *node)
{
    return node->kind == RULE_AND && node->children->len == 0;
}

/* Whether the node is made of connectives alone, so that its goal mentions no variable. */
static bool is_constant(const struct rule_node *node)
{
    bool constant = node->kind == RULE_AND || node->kind == RULE_OR || node->kind == RULE_NOT;
    for (unsigned i = 0; constant && i < node->children->len; i++)
        constant = is_constant(rule_child(node, i));
    return constant;
}

/* `object` is in the scene and fits the description. */
static void put_member(struct writer *writer, const struct rule_node *description,
                       const char *object)
{
    writer->dialect->member(writer->dialect->context, writer->out, object);
    if (!is_anything(description)) {
        put(writer, ", ");
        put_goal(writer, description, object);
    }
}

/* Prolog warns of a variable that occurs once, unless its name starts with an underscore. */
static void put_some_member(struct writer *writer, const struct rule_node *description)
{
    put_member(writer, description, is_constant(description) ? "_" : new_object(writer).name);
}

/* `count` objects fit the description. */
static void put_size(struct writer *writer, const struct rule_node *description, const char *count)
{
    struct variable object = new_object(writer), list = new_number(writer, 'L');
    g_string_append_printf(writer->out, "aggregate_all(set(%s), (", object.name);
    put_member(writer, description, object.name);
    g_string_append_printf(writer->out, "), %s), length(%s, %s)", list.name, list.name, count);
}

static void put_count(struct writer *writer, const struct rule_node *node)
{
    const struct rule_node *description = rule_child(node, 0);
    if (node->low == 1 && node->high == RULE_UNBOUNDED) {
        put_some_member(writer, description);
        return;
    }
    if (node->high == 0) {
        put(writer, "\\+ (");
        put_some_member(writer, description);
        put(writer, ")");
        return;
    }
    struct variable count = new_number(writer, 'N');
    put_size(writer, description, count.name);
    put(writer, ", ");
    if (node->low == node->high)
        g_string_append_printf(writer->out, "%s =:= %d", count.name, node->low);
    else if (node->high == RULE_UNBOUNDED)
        g_string_append_printf(writer->out, "%s >= %d", count.name, node->low);
    else
        g_string_append_printf(writer->out, "between(%d, %d, %s)", node->low, node->high,
                               count.name);
}

static void put_all(struct writer *writer, const struct rule_node *node)
{
    bool constant = is_constant(rule_child(node, 0)) && is_constant(rule_child(node, 1));
    struct variable object = constant ? (struct variable){"_"} : new_object(writer);
    put(writer, "forall((");
    put_member(writer, rule_child(node, 0), object.name);
    put(writer, "), (");
    put_goal(writer, rule_child(node, 1), object.name);
    put(writer, "))");
}

static void put_comparison(struct writer *writer, const struct rule_node *node, const char *owner)
{
    static const char *const signs[] = {"<", "=<", "=:=", ">=", ">"};
    struct variable number = new_number(writer, 'N');
    writer->dialect->test(writer->dialect->context, writer->out, node, owner, number.name);
    g_string_append_printf(writer->out, ", %s %s ", number.name, signs[node->comparison]);
    text_append_exact(writer->out, node->threshold);
}

static void put_related(struct writer *writer, const struct rule_node *node, const char *owner)
{
    struct variable other = new_object(writer);
    put_member(writer, rule_child(node, 0), other.name);
    put(writer, ", ");
    writer->dialect->related(writer->dialect->context, writer->out, node->subject, owner,
                             other.name);
}

static void put_joined(struct writer *writer, const struct rule_node *node, const char *owner)
{
    if (node->children->len == 0) {
        put(writer, node->kind == RULE_AND ? "true" : "fail");
        return;
    }
    put(writer, node->kind == RULE_AND ? "" : node->kind == RULE_OR ? "(" : "\\+ (");
    for (unsigned i = 0; i < node->children->len; i++) {
        put(writer, i == 0 ? "" : node->kind == RULE_AND ? ", " : " ; ");
        put_goal(writer, rule_child(node, i), owner);
    }
    put(writer, node->kind == RULE_AND ? "" : ")");
}

static void put_goal(struct writer *writer, const struct rule_node *node, const char *owner)
{
    switch (node->kind) {
    case RULE_AND:
    case RULE_OR:
    case RULE_NOT:
        put_joined(writer, node, owner);
        break;
    case RULE_VALUE:
        writer->dialect->test(writer->dialect->context, writer->out, node, owner, NULL);
        break;
    case RULE_COMPARE:
        put_comparison(writer, node, owner);
        break;
    case RULE_RELATED:
        put_related(writer, node, owner);
        break;
    case RULE_COUNT:
        put_count(writer, node);
        break;
    case RULE_ALL:
        put_all(writer, node);
        break;
    }
}

static void put_clause(GString *out, const struct rule *clause,
                       const struct prolog_dialect *dialect)
{
    struct writer writer = {dialect, out, 0, 0};
    const struct rule_node *body = clause->root;
    g_autofree char *english = rule_to_english(clause);
    bool constant = is_constant(body);
    g_string_append_printf(out, "%% %s\n%s(%s) :-\n    ", g_strdelimit(english, "\r\n", ' '),
                           dialect->head, constant && !dialect->guard ? "_" : "Scene");
    if (dialect->guard)
        g_string_append_printf(out, "%s,\n    ", dialect->guard);
    if (body->kind != RULE_AND || is_anything(body))
        put_goal(&writer, body, "Scene");
    for (unsigned i = 0; body->kind == RULE_AND && i < body->children->len; i++) {
        put(&writer, i ? ",\n    " : "");
        put_goal(&writer, rule_child(body, i), "Scene");
    }
    put(&writer, ".\n");
}

void rule_append_prolog(GString *out, const struct rule *rule, const struct prolog_dialect *dialect)
{
    const struct rule_node *root = rule->root;
    if (root->kind != RULE_OR || root->children->len == 0)
        put_clause(out, rule, dialect);
    for (unsigned i = 0; root->kind == RULE_OR && i < root->children->len; i++)
        put_clause(out, &(struct rule){rule->schema, root->children->pdata[i]}, dialect);
}

void rule_append_prolog_count(GString *out, const struct rule *rule, const char *head,
                              const struct prolog_dialect *dialect)
{
    struct writer writer = {dialect, out, 0, 0};
    g_string_append_printf(out, "%s(Scene, Count) :-\n    ", head);
    if (rule->root->kind == RULE_COUNT) {
        put_size(&writer, rule_child(rule->root, 0), "Count");
    } else {
        put(&writer, "(");
        put_goal(&writer, rule->root, "Scene");
        put(&writer, " -> Count = 1 ; Count = 0)");
    }
    put(&writer, ".\n");
}

static void scene_member(const void *schema G_GNUC_UNUSED, GString *out, const char *object)
{
    g_string_append_printf(out, "contains(Scene, %s)", object);
}

static void scene_test(const void *context, GString *out, const struct rule_node *test,
                       const char *owner, const char *number)
{
    const struct schema *schema = context;
    const struct schema_concept *entry = &schema->concepts[test->subject];
    g_string_append_printf(out, "has(%s, ", owner);
    text_append_atom(out, entry->name);
    g_string_append(out, ", ");
    if (number)
        g_string_append(out, number);
    else
        text_append_atom(out, entry->values[test->value]);
    g_string_append_c(out, ')');
}

static void scene_related(const void *context, GString *out, int relation, const char *a,
                          const char *b)
{
    const struct schema *schema = context;
    g_string_append_printf(out, "related(%s, ", a);
    text_append_atom(out, schema->relations[relation].name);
    g_string_append_printf(out, ", %s)", b);
}

struct prolog_dialect prolog_dialect_of_scenes(const struct schema *schema)
{
    return (struct prolog_dialect){"holds",      "image(Scene, _)", schema,
                                   scene_member, scene_test,        scene_related};
}
