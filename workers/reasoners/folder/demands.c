#include "workers/reasoners/folder/demands.h"

#include <string.h>

#include "logic/rule_tree.h"

/* Of a clause: its calls of the background, and its variables for objects and values. */
struct extent {
    uint32_t calls, variables;
};

/* Fails if the bias states anything on the topic. */
static bool forbid(const struct bias *bias, enum bias_topic topic, const char *cause,
                   GError **error)
{
    struct bias_source source = bias->sources[topic];
    if (source.in_file)
        return bias_refuse(bias, source.offset, cause, error);
    return !source.stated ||
           error_input(error, "cannot honour --max-vars, --max-body or --max-rules: %s", cause);
}

/* The first argument of a view is always bound by the time of its call. */
static bool check_directions(const struct views *views, GError **error)
{
    for (unsigned i = 0; i < views->items->len; i++) {
        const struct view *view = views_at(views, i);
        if (view->second_is_input && view->role != VIEW_UNUSABLE && view->role != VIEW_VALUES)
            return bias_refuse(views->task->bias, view->declared->direction_offset,
                               "this reasoner looks up an example's objects and an object's "
                               "values, so those arguments must be out",
                               error);
    }
    return true;
}

/* Whether a rule could have a second variable of the examples' type. */
static bool leads_to_examples(const struct views *views)
{
    for (unsigned i = 0; i < views->items->len; i++)
        if (views_at(views, i)->role != VIEW_PROPERTY &&
            views_at(views, i)->types[1] == views->task->bias->head.types[0])
            return true;
    return false;
}

bool demands_check(const struct views *views, const char *reasoner, GError **error)
{
    static const char plain[] = "only the plain search, without --extended or --reasoner, takes it";
    static const char shapeless[] =
        "a tree or a net has no clauses to bound; only --extended and --reasoner nscl do";
    const struct bias *bias = views->task->bias;
    bool learns_rule = strcmp(reasoner, "ilp") == 0 || strcmp(reasoner, "nscl") == 0;
    for (int bound = 0; !learns_rule && bound <= BIAS_SAYS_MAX_CLAUSES; bound++)
        if (!forbid(bias, bound, shapeless, error))
            return false;
    return forbid(bias, BIAS_SAYS_RECURSION, plain, error) &&
           forbid(bias, BIAS_SAYS_INVENTION, plain, error) &&
           forbid(bias, BIAS_SAYS_CONSTRAINT, plain, error) &&
           (!leads_to_examples(views) || forbid(bias, BIAS_SAYS_ONE_EXAMPLE, plain, error)) &&
           check_directions(views, error);
}

bool demands_bound_rules(const struct bias *bias)
{
    return bias->sources[BIAS_SAYS_MAX_VARS].stated || bias->sources[BIAS_SAYS_MAX_BODY].stated ||
           bias->sources[BIAS_SAYS_MAX_CLAUSES].stated;
}

static void add_goal(struct extent *extent, const char *goal)
{
    bool by_value = goal_is_by_value(goal);
    extent->calls += 1 + by_value;
    extent->variables += by_value;
}

static void measure(const struct folder_table *table, const struct rule_node *node,
                    struct extent *extent)
{
    if (node->kind == RULE_COUNT || node->kind == RULE_ALL || node->kind == RULE_RELATED) {
        extent->calls++;
        extent->variables++;
    }
    if (node->kind == RULE_RELATED)
        add_goal(extent, table->relations->pdata[node->subject]);
    if (node->kind == RULE_VALUE || node->kind == RULE_COMPARE) {
        add_goal(extent, ((const GPtrArray *)table->tests->pdata[node->subject])->pdata[0]);
        extent->variables += node->kind == RULE_COMPARE;
    }
    for (unsigned i = 0; i < node->children->len; i++)
        measure(table, rule_child(node, i), extent);
}

bool demands_admit(const struct bias *bias, const struct folder_table *table,
                   const struct rule *rule)
{
    bool several = rule->root->kind == RULE_OR;
    unsigned clauses = several ? rule->root->children->len : 1;
    for (unsigned i = 0; i < clauses; i++) {
        struct extent extent = {0, 1};
        measure(table, several ? rule_child(rule->root, i) : rule->root, &extent);
        if ((bias->sources[BIAS_SAYS_MAX_VARS].stated && extent.variables > bias->max_vars) ||
            (bias->sources[BIAS_SAYS_MAX_BODY].stated && extent.calls > bias->max_body))
            return false;
    }
    return !bias->sources[BIAS_SAYS_MAX_CLAUSES].stated || clauses <= bias->max_clauses;
}
