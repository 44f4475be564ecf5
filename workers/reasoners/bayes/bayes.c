/* The `bayes` reasoner: a fitted net as a judge, a Prolog program, a drawing and a saved model. */
#include "logic/text.h"
#include "workers/reasoners/bayes/net.h"

struct model {
    struct net net;
    struct rule *features[NET_VARIABLES]; /* none for the label */
};

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared
#define EACH_VARIABLE(i, set)                                                                      \
    for (int i = 1; (i) < NET_VARIABLES; (i)++)                                                    \
        if ((set) >> (i)&1)
// NOLINTEND(bugprone-macro-parentheses)

static void destroy(void *data)
{
    struct model *model = data;
    net_clear(&model->net);
    for (int i = 0; i < NET_VARIABLES; i++)
        rule_destroy(model->features[i]);
    g_free(model);
}

static void *learn(struct examples examples, const struct reasoner_options *options,
                   GError **error G_GNUC_UNUSED)
{
    g_autoptr(Features) features = features_create(examples, options);
    struct net variables = net_choose_variables(features);
    struct model *model = g_new0(struct model, 1);
    model->net = net_fit(features, &variables, options->max_parents);
    for (int i = 1; i < model->net.count; i++)
        model->features[i] = features_copy_rule(features, model->net.variables[i].feature);
    return model;
}

static struct judgement judge(const void *data, const struct facts *facts, size_t scene)
{
    const struct model *model = data;
    uint8_t states[NET_VARIABLES] = {0};
    uint32_t blanket = net_blanket(&model->net);
    EACH_VARIABLE(i, blanket)
    states[i] = (uint8_t)net_state(&model->net.variables[i],
                                   feature_level(model->features[i], facts, scene));
    double log_odds = net_log_odds(&model->net, states);
    struct judgement judgement = {log_odds > model->net.threshold,
                                  (float)(1 / (1 + exp(-log_odds))), 0};
    EACH_VARIABLE(i, judgement.verdict ? blanket : 0)
    {
        uint8_t seen = states[i];
        states[i] = 0;
        if (net_log_odds(&model->net, states) < log_odds) /* its objects speak for the verdict */
            judgement.objects |= rule_witnesses(model->features[i], facts, scene);
        states[i] = seen;
    }
    return judgement;
}

static char *summary(const void *data)
{
    enum { NAMED = 4 };
    const struct model *model = data;
    uint32_t blanket = net_blanket(&model->net);
    GString *out = g_string_new(blanket ? "a net that counts: " : "a net that ignores the scene");
    int count = 0;
    EACH_VARIABLE(i, blanket)
    {
        g_autofree char *name = feature_name(model->features[i]);
        if (count++ < NAMED)
            g_string_append_printf(out, "%s%s", count > 1 ? "; " : "", name);
    }
    if (count > NAMED)
        g_string_append_printf(out, "; and %d more", count - NAMED);
    return g_string_free(out, false);
}

static void mark_concepts(const void *data, bool *used)
{
    const struct model *model = data;
    EACH_VARIABLE(i, net_blanket(&model->net))
    rule_mark_concepts(model->features[i], used);
}

/* The features that a variable's table involves. */
static uint32_t family(const struct net *net, int variable)
{
    return (net->variables[variable].parents | 1u << variable) & ~1u;
}

/* Moves to the next combination of the states of `set`. Returns false after the last. */
static bool next_states(const struct net *net, uint32_t set, uint8_t *states)
{
    EACH_VARIABLE(i, set)
    {
        if (++states[i] < net->variables[i].states)
            return true;
        states[i] = 0;
    }
    return false;
}

static void prolog_evidence(const struct net *net, int variable, GString *out)
{
    uint8_t states[NET_VARIABLES] = {0};
    do {
        g_string_append_printf(out, "net_evidence_%d(", variable);
        EACH_VARIABLE(i, family(net, variable))
        g_string_append_printf(out, "%d, ", states[i]);
        g_string_append_printf(out, "%.17g).\n", net_evidence(net, variable, states));
    } while (next_states(net, family(net, variable), states));
}

static void prolog_verdict(const struct model *model, GString *out,
                           const struct prolog_dialect *dialect)
{
    const struct net *net = &model->net;
    g_string_append_printf(out, "%s(%s) :-\n", dialect->head,
                           dialect->guard || net_blanket(net) ? "Scene" : "_");
    if (dialect->guard)
        g_string_append_printf(out, "    %s,\n", dialect->guard);
    EACH_VARIABLE(i, net_blanket(net))
    {
        g_string_append_printf(out, "    net_count_%d(Scene, N%d), net_state(N%d, [", i, i, i);
        for (int cut = 0; cut < net->variables[i].states - 1; cut++)
            g_string_append_printf(
                out, "%s%d", cut ? ", " : "",
                feature_objects_for(model->features[i], net->variables[i].cuts[cut]));
        g_string_append_printf(out, "], S%d),\n", i);
    }
    g_autoptr(GString) sum = g_string_new(NULL);
    for (int variable = 0; variable < net->count; variable++) {
        if (!net_informs(net, variable))
            continue;
        g_string_append_printf(out, "    net_evidence_%d(", variable);
        EACH_VARIABLE(i, family(net, variable))
        g_string_append_printf(out, "S%d, ", i);
        g_string_append_printf(out, "E%d),\n", variable);
        g_string_append_printf(sum, "%sE%d", variable ? " + " : "", variable);
    }
    g_string_append_printf(out, "    %s > %.17g.\n", sum->str, net->threshold);
}

static void prolog(const void *data, GString *out, const struct prolog_dialect *dialect)
{
    const struct model *model = data;
    g_string_append(out, "% Each count has a state, and each table adds to the log odds.\n");
    prolog_verdict(model, out, dialect);
    g_string_append(out, "net_state(Count, Cuts, State) :-\n"
                         "    aggregate_all(count, (member(Cut, Cuts), Count >= Cut), State).\n");
    EACH_VARIABLE(i, net_blanket(&model->net))
    {
        g_autofree char *head = g_strdup_printf("net_count_%d", i);
        rule_append_prolog_count(out, model->features[i], head, dialect);
    }
    for (int variable = 0; variable < model->net.count; variable++)
        if (net_informs(&model->net, variable))
            prolog_evidence(&model->net, variable, out);
}

static void graphviz(const void *data, GString *out)
{
    const struct model *model = data;
    g_string_append(out, "digraph net {\n  node [fontname=Helvetica];\n"
                         "  v0 [label=\"label\", style=filled, fillcolor=palegreen];\n");
    for (int i = 1; i < model->net.count; i++) {
        const struct net_variable *variable = &model->net.variables[i];
        g_autoptr(GString) label = g_string_new(NULL);
        g_autofree char *name = feature_name(model->features[i]);
        g_string_printf(label, "%s\ncut at", name);
        for (int cut = 0; cut < variable->states - 1; cut++)
            g_string_append_printf(label, "%s %g", cut ? "," : "",
                                   feature_amount(model->features[i], variable->cuts[cut]));
        g_string_append_printf(out, "  v%d [label=", i);
        text_append_json(out, label->str);
        g_string_append(out, "];\n");
    }
    for (int to = 0; to < model->net.count; to++)
        for (int from = 0; from < model->net.count; from++)
            if (model->net.variables[to].parents >> from & 1)
                g_string_append_printf(out, "  v%d -> v%d;\n", from, to);
    g_string_append(out, "}\n");
}

static json_t *save(const void *data)
{
    const struct model *model = data;
    json_t *variables = json_array();
    for (int i = 0; i < model->net.count; i++) {
        const struct net_variable *variable = &model->net.variables[i];
        json_t *cuts = json_array();
        for (int cut = 0; i > 0 && cut < variable->states - 1; cut++)
            json_array_append_new(cuts, json_integer(variable->cuts[cut]));
        json_array_append_new(variables,
                              json_pack("{so* so si so}", "feature",
                                        i ? saved_rule(model->features[i]) : NULL, "cuts", cuts,
                                        "parents", (int)variable->parents, "table",
                                        saved_list(variable->table, net_cells(&model->net, i))));
    }
    return json_pack("{sf so}", "threshold", model->net.threshold, "variables", variables);
}

static bool load_variable(struct model *model, const struct schema *schema, int index,
                          json_t *saved, GError **error)
{
    struct net_variable *variable = &model->net.variables[index];
    const char *text = "";
    json_t *cuts;
    int parents;
    if (!saved_unpack(saved, error, "{s?s so si}", "feature", &text, "cuts", &cuts, "parents",
                      &parents))
        return false;
    variable->parents = parents;
    if (variable->parents >> model->net.count || variable->parents >> index & 1 ||
        __builtin_popcount(parents) > NET_PARENTS || json_array_size(cuts) >= NET_STATES)
        return error_input(error, "variable %d has bad parents or too many cuts", index);
    variable->states = index ? (int)json_array_size(cuts) + 1 : 2;
    for (size_t cut = 0; cut < json_array_size(cuts); cut++) {
        json_int_t level = json_integer_value(json_array_get(cuts, cut));
        if (level < 1 || level >= LEVELS)
            return error_input(error, "variable %d has a cut that is no level", index);
        variable->cuts[cut] = (int)level;
    }
    return index == 0 || (model->features[index] = rule_parse(schema, text, error));
}

static bool load_into(struct model *model, const struct schema *schema, json_t *saved,
                      GError **error)
{
    if (json_array_size(saved) < 1 || json_array_size(saved) > NET_VARIABLES)
        return error_input(error, "a net has from 1 to %d variables", NET_VARIABLES);
    model->net.count = (int)json_array_size(saved);
    for (int i = 0; i < model->net.count; i++)
        if (!load_variable(model, schema, i, json_array_get(saved, i), error))
            return false;
    for (int i = 0; i < model->net.count; i++) {
        size_t cells = net_cells(&model->net, i);
        double *table = model->net.variables[i].table = g_new(double, cells);
        if (!saved_numbers(json_object_get(json_array_get(saved, i), "table"), table, cells, error))
            return false;
    }
    return true;
}

static void *load(const struct schema *schema, json_t *saved, GError **error)
{
    struct model *model = g_new0(struct model, 1);
    json_t *variables;
    if (saved_unpack(saved, error, "{sF so}", "threshold", &model->net.threshold, "variables",
                     &variables) &&
        load_into(model, schema, variables, error))
        return model;
    destroy(model);
    return NULL;
}

const struct reasoner_kind reasoner_bayes = {"bayes",
                                             learn,
                                             destroy,
                                             summary,
                                             judge,
                                             .mark_concepts = mark_concepts,
                                             .prolog = prolog,
                                             .graphviz = graphviz,
                                             .save = save,
                                             .load = load};
