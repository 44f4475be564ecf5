/* The `tree` reasoner: a fitted tree as a judge, a rule, a drawing and a saved model. */
#include "logic/proviso.h"
#include "logic/text.h"
#include "workers/reasoners/tree/cart.h"

enum { SHORT_ENOUGH_TO_SAY = 160, DEEPEST = 64 };

struct model {
    const struct schema *schema;
    GArray *nodes;
    GPtrArray *features; /* the rules of those that the nodes ask about */
};

/* The counts of each feature that are possible at some node, when objects are certain. */
struct bounds {
    int low, high;
};

static const struct cart_node *node_at(const struct model *model, int index)
{
    return &g_array_index(model->nodes, struct cart_node, index);
}

static const struct rule *feature_of(const struct model *model, const struct cart_node *node)
{
    return g_ptr_array_index(model->features, node->feature);
}

static struct model *model_create(const struct schema *schema, GArray *nodes)
{
    struct model model = {schema, nodes,
                          g_ptr_array_new_with_free_func((GDestroyNotify)rule_destroy)};
    return g_memdup2(&model, sizeof model);
}

static void destroy(void *data)
{
    struct model *model = data;
    g_array_unref(model->nodes);
    g_ptr_array_unref(model->features);
    g_free(model);
}

static void *learn(struct examples examples, const struct reasoner_options *options,
                   GError **error G_GNUC_UNUSED)
{
    g_autoptr(Features) features = features_create(examples, options);
    struct model *model = model_create(examples.facts->schema, cart_fit(features, options));
    g_autofree int *kept_as = g_new0(int, features->count + 1); /* counting from 1 */
    for (unsigned i = 0; i < model->nodes->len; i++) {
        int *feature = &g_array_index(model->nodes, struct cart_node, i).feature;
        if (*feature < 0)
            continue;
        if (!kept_as[*feature]) {
            g_ptr_array_add(model->features, features_copy_rule(features, *feature));
            kept_as[*feature] = (int)model->features->len;
        }
        *feature = kept_as[*feature] - 1;
    }
    return model;
}

static float positive_share(const struct cart_node *node)
{
    return (float)node->tally.positive / (float)MAX(node->tally.total, 1);
}

static struct judgement judge(const void *data, const struct facts *facts, size_t scene)
{
    const struct model *model = data;
    const struct cart_node *node = node_at(model, 0);
    uint64_t objects = 0;
    while (node->feature >= 0) {
        bool yes = feature_level(feature_of(model, node), facts, scene) >= node->level;
        if (yes)
            objects |= rule_likely_witnesses(feature_of(model, node), facts, scene);
        node = yes ? node_at(model, node->yes) : node + 1;
    }
    bool verdict = node->verdict;
    return (struct judgement){verdict, positive_share(node), verdict ? objects : 0};
}

static struct rule_node *path_to_node(const struct model *model, const struct bounds *bounds)
{
    struct rule_node *path = rule_node_create((struct rule_node){.kind = RULE_AND});
    for (unsigned i = 0; i < model->features->len; i++) {
        if (bounds[i].low == 0 && bounds[i].high == RULE_UNBOUNDED)
            continue;
        struct rule_node *test = rule_node_copy(((struct rule *)model->features->pdata[i])->root);
        if (test->kind == RULE_COUNT) {
            test->low = bounds[i].low;
            test->high = bounds[i].high;
        } else if (bounds[i].low == 0) {
            test = rule_node_over((struct rule_node){.kind = RULE_NOT}, test);
        }
        rule_node_add(path, test);
    }
    return rule_node_unwrap(path);
}

/* Adds to `paths` each way from this node to a positive leaf that certain objects can take. */
static void collect_paths(const struct model *model, const struct cart_node *node,
                          struct bounds *bounds, struct rule_node *paths)
{
    if (node->feature < 0) {
        if (node->verdict)
            rule_node_add(paths, path_to_node(model, bounds));
        return;
    }
    struct bounds *own = &bounds[node->feature], before = *own;
    int least = feature_objects_for(feature_of(model, node), node->level);
    *own = (struct bounds){MAX(before.low, least), before.high};
    if (own->low <= own->high)
        collect_paths(model, node_at(model, node->yes), bounds, paths);
    *own = (struct bounds){before.low, MIN(before.high, least - 1)};
    if (own->low <= own->high)
        collect_paths(model, node + 1, bounds, paths);
    *own = before;
}

/* The rule that gives the tree's verdicts on annotations. */
static struct rule *to_rule(const struct model *model)
{
    g_autofree struct bounds *bounds = g_new(struct bounds, model->features->len + 1);
    for (unsigned i = 0; i < model->features->len; i++)
        bounds[i] = (struct bounds){0, RULE_UNBOUNDED};
    struct rule_node *paths = rule_node_create((struct rule_node){.kind = RULE_OR});
    collect_paths(model, node_at(model, 0), bounds, paths);
    return rule_create(model->schema, rule_node_unwrap(paths));
}

/* Names each cut that the English would hide. The only question of a tree needs no name. */
static void append_provisos(GString *out, const struct model *model)
{
    size_t start = out->len;
    int nodes = (int)model->nodes->len;
    for (int i = 0; i < nodes; i++) {
        const struct cart_node *node = node_at(model, i);
        if (node->feature < 0)
            continue;
        const struct rule *feature = feature_of(model, node);
        double cut = feature_cut(feature, node->level);
        if (!proviso_is_due(cut))
            continue;
        bool counts = feature->root->kind == RULE_COUNT;
        if (nodes == 3 && !counts) {
            proviso_append(out, true, "probability", node[1].verdict ? 1 - cut : cut);
            continue;
        }
        g_autofree char *name = feature_name(feature);
        proviso_append(out, out->len == start, counts ? "an expected count" : "probability", cut);
        g_string_append_printf(out, " as the test of (%s)", name);
    }
}

static char *summary(const void *data)
{
    const struct model *model = data;
    g_autoptr(Rule) rule = to_rule(model);
    g_autofree char *english = rule_to_english(rule);
    GString *out = g_string_new(english);
    if (g_utf8_strlen(english, -1) <= SHORT_ENOUGH_TO_SAY) {
        append_provisos(out, model);
    } else {
        g_autofree char *first = feature_name(feature_of(model, node_at(model, 0)));
        g_string_printf(out, "a tree of %u leaves that first counts: %s", model->nodes->len / 2 + 1,
                        first);
    }
    return g_string_free(out, false);
}

static void mark_concepts(const void *data, bool *used)
{
    const struct model *model = data;
    for (unsigned i = 0; i < model->features->len; i++)
        rule_mark_concepts(model->features->pdata[i], used);
}

static void prolog(const void *model, GString *out, const struct prolog_dialect *dialect)
{
    g_autoptr(Rule) rule = to_rule(model);
    rule_append_prolog(out, rule, dialect);
}

static void graphviz(const void *data, GString *out)
{
    const struct model *model = data;
    g_string_append(out, "digraph tree {\n  node [shape=box, fontname=Helvetica];\n"
                         "  edge [fontname=Helvetica];\n");
    for (int i = 0; i < (int)model->nodes->len; i++) {
        const struct cart_node *node = node_at(model, i);
        g_autofree char *name = node->feature < 0 ? NULL : feature_name(feature_of(model, node));
        g_autofree char *label =
            g_strdup_printf("%s\n%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " positive",
                            name            ? name
                            : node->verdict ? "yes"
                                            : "no",
                            node->tally.positive, node->tally.total);
        g_string_append_printf(out, "  n%d [label=", i);
        text_append_json(out, label);
        if (!name) {
            g_string_append_printf(out, ", style=\"rounded,filled\", fillcolor=%s];\n",
                                   node->verdict ? "palegreen" : "gray90");
            continue;
        }
        double count = feature_amount(feature_of(model, node), node->level);
        g_string_append_printf(out,
                               "];\n  n%d -> n%d [label=\" < %g \"];\n"
                               "  n%d -> n%d [label=\" ≥ %g \"];\n",
                               i, i + 1, count, i, node->yes, count);
    }
    g_string_append(out, "}\n");
}

static json_t *save_node(const struct model *model, const struct cart_node *node)
{
    json_t *saved = json_pack("{sI sI}", "total", (json_int_t)node->tally.total, "positive",
                              (json_int_t)node->tally.positive);
    if (node->feature < 0)
        json_object_set_new(saved, "verdict", json_boolean(node->verdict));
    else
        json_object_update_new(saved,
                               json_pack("{si si so so}", "feature", node->feature, "level",
                                         node->level, "no", save_node(model, node + 1), "yes",
                                         save_node(model, node_at(model, node->yes))));
    return saved;
}

static json_t *save(const void *data)
{
    const struct model *model = data;
    json_t *features = json_array();
    for (unsigned i = 0; i < model->features->len; i++)
        json_array_append_new(features, saved_rule(model->features->pdata[i]));
    return json_pack("{so so}", "features", features, "root", save_node(model, node_at(model, 0)));
}

static bool load_node(struct model *model, json_t *saved, int depth, GError **error)
{
    struct cart_node node = {.feature = -1};
    json_t *no = NULL, *yes = NULL;
    int total, positive, verdict = -1, index = (int)model->nodes->len;
    if (!saved_unpack(saved, error, "{si si s?i s?i s?o s?o s?b}", "total", &total, "positive",
                      &positive, "feature", &node.feature, "level", &node.level, "no", &no, "yes",
                      &yes, "verdict", &verdict))
        return false;
    node.tally = (struct tally){total, positive};
    node.verdict = verdict > 0;
    g_array_append_val(model->nodes, node);
    if (node.feature < 0)
        return verdict >= 0 || error_input(error, "leaf %d has no verdict", index);
    if (node.feature >= (int)model->features->len || node.level < 1 || node.level >= LEVELS ||
        depth == DEEPEST)
        return error_input(error, "node %d has a bad feature or level, or lies too deep", index);
    if (!load_node(model, no, depth + 1, error))
        return false;
    g_array_index(model->nodes, struct cart_node, index).yes = (int)model->nodes->len;
    return load_node(model, yes, depth + 1, error);
}

static bool load_into(struct model *model, json_t *saved, GError **error)
{
    json_t *features, *root, *feature;
    if (!saved_unpack(saved, error, "{so so}", "features", &features, "root", &root))
        return false;
    size_t i;
    json_array_foreach (features, i, feature) {
        const char *text;
        if (!saved_unpack(feature, error, "s", &text))
            return false;
        g_ptr_array_add(model->features, rule_parse(model->schema, text, error));
        if (!model->features->pdata[i])
            return false;
    }
    return load_node(model, root, 0, error);
}

static void *load(const struct schema *schema, json_t *saved, GError **error)
{
    struct model *model = model_create(schema, g_array_new(false, false, sizeof(struct cart_node)));
    if (load_into(model, saved, error))
        return model;
    destroy(model);
    return NULL;
}

const struct reasoner_kind reasoner_tree = {"tree",
                                            learn,
                                            destroy,
                                            summary,
                                            judge,
                                            .mark_concepts = mark_concepts,
                                            .prolog = prolog,
                                            .graphviz = graphviz,
                                            .save = save,
                                            .load = load};
