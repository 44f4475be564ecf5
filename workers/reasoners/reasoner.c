/* The table of reasoners, their settings, and the calls that go through to each. */
#include <string.h>

#include "workers/reasoners/search/draft.h"
#include "workers/reasoners/validation.h"

const struct reasoner_kind *const reasoner_kinds[] = {&reasoner_ilp, &reasoner_tree, &reasoner_nscl,
                                                      &reasoner_bayes, NULL};

const char *const reasoner_names[] = {"ilp", "tree", "bayes", "nscl", "auto", "external", NULL};

#define FIELD(name, type) #name, type, offsetof(struct reasoner_options, name)

const struct setting reasoner_settings[] = {
    {FIELD(nodes, SETTING_INT), "2000000", "ilp, nscl: the most literals that the search tries", 1,
     2e9, NULL},
    {FIELD(patience, SETTING_INT), "8",
     "ilp, nscl: programs expanded in vain before the search stops", 1, 1e5, NULL},
    {FIELD(max_clauses, SETTING_INT), "6", "ilp, nscl: alternatives in a rule", 1, MAX_CLAUSES,
     NULL},
    {FIELD(max_literals, SETTING_INT), "4", "ilp, nscl: statements in an alternative", 1,
     MAX_LITERALS, NULL},
    {FIELD(parsimony, SETTING_REAL), "0.015",
     "ilp, nscl: the share of the unexplained cost that each part of a rule must save", 0, 1, NULL},
    {FIELD(probable, SETTING_BOOL), "true",
     "ilp: judge by the rule's probability where that is better on the training scenes", 0, 0,
     NULL},
    {FIELD(features, SETTING_CHOICE), "bound",
     "tree, bayes: count conjunctions that one object satisfies, or only single values", 0, 0,
     (const char *const[]){"bound", "flat", NULL}},
    {FIELD(max_depth, SETTING_INT), "16", "tree: questions on a path", 1, 64, NULL},
    {FIELD(max_parents, SETTING_INT), "3", "bayes: parents of a variable", 1, 5, NULL},
    {FIELD(folds, SETTING_INT), "5", "tree, auto: folds of the cross-validation", 2, 20, NULL},
    {FIELD(nscl_steps, SETTING_INT), "150", "nscl: gradient steps for each program", 0, 1e6, NULL},
    {FIELD(nscl_programs, SETTING_INT), "3", "nscl: programs that are trained", 1, 64, NULL},
    {FIELD(command, SETTING_TEXT), "", "external: the program and its first arguments", 0, 0, NULL},
    {FIELD(command_timeout, SETTING_INT), "3600", "external: seconds allowed for each call", 1, 1e7,
     NULL},
    {0}};

static bool read_options(const char *reasoner, const json_t *settings,
                         struct reasoner_options *options, GError **error)
{
    if (!g_strv_contains(reasoner_names, reasoner))
        return error_unknown(error, "reasoner", reasoner, reasoner_names);
    if (!settings_load(reasoner_settings, settings, options, error))
        return false;
    if (strcmp(reasoner, reasoner_external.name) != 0)
        return true;
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(options->command, NULL, &words, NULL))
        return error_input(error, "the external reasoner needs the setting 'command': a program "
                                  "and its arguments, with any quotes closed");
    g_autofree char *program = g_find_program_in_path(words[0]);
    return program || error_input(error, "command: there is no program '%s'", words[0]);
}

bool reasoner_check(const char *reasoner, const json_t *settings, GError **error)
{
    return read_options(reasoner, settings, &(struct reasoner_options){0}, error);
}

static bool check_labels(struct examples examples, GError **error)
{
    size_t positives = 0, count = examples.facts->scene_count;
    for (size_t scene = 0; scene < count; scene++)
        positives += examples.labels[scene];
    if (positives > 0 && positives < count)
        return true;
    return error_input(error, "there is nothing to learn: none of the %zu training examples is %s",
                       count, positives ? "negative" : "positive");
}

/* The plainest reasoner learns first, so that there is an answer whenever time runs out. */
static struct theory *learn_automatically(struct examples examples,
                                          const struct reasoner_options *options)
{
    const struct schema *schema = examples.facts->schema;
    const struct reasoner_kind *first = reasoner_kinds[0];
    struct theory *theory = theory_create(first, schema, first->learn(examples, options, NULL));
    const struct reasoner_kind *kind = validation_choose(examples, options);
    if (kind != first && !reasoner_must_stop(options)) {
        struct theory *rival = theory_create(kind, schema, kind->learn(examples, options, NULL));
        bool whole = !reasoner_must_stop(options);
        theory_destroy(whole ? theory : rival);
        theory = whole ? rival : theory;
    }
    theory->chosen = true;
    return theory;
}

struct theory *theory_learn_within(const char *reasoner, struct examples examples,
                                   const json_t *settings, uint64_t seed, int threads,
                                   struct reasoner_limits limits, GError **error)
{
    struct reasoner_options options = {.seed = seed, .threads = MAX(threads, 1), .limits = limits};
    if (!read_options(reasoner, settings, &options, error) || !check_labels(examples, error))
        return NULL;
    if (strcmp(reasoner, "auto") == 0)
        return learn_automatically(examples, &options);
    const struct reasoner_kind *kind = &reasoner_external;
    for (size_t i = 0; reasoner_kinds[i]; i++)
        if (strcmp(reasoner_kinds[i]->name, reasoner) == 0)
            kind = reasoner_kinds[i];
    return theory_create(kind, examples.facts->schema, kind->learn(examples, &options, error));
}

struct theory *theory_learn(const char *reasoner, struct examples examples, const json_t *settings,
                            uint64_t seed, int threads, GError **error)
{
    return theory_learn_within(reasoner, examples, settings, seed, threads,
                               (struct reasoner_limits){0}, error);
}

struct theory *theory_create(const struct reasoner_kind *kind, const struct schema *schema,
                             void *model)
{
    if (!model)
        return NULL;
    struct theory theory = {kind, schema_ref(schema), model, false};
    return g_memdup2(&theory, sizeof theory);
}

void theory_destroy(struct theory *theory)
{
    if (!theory)
        return;
    theory->kind->destroy(theory->model);
    schema_unref(theory->schema);
    g_free(theory);
}

const struct schema *theory_schema(const struct theory *theory)
{
    return theory->schema;
}

const char *theory_reasoner(const struct theory *theory)
{
    return theory->kind->name;
}

void theory_mark_concepts(const struct theory *theory, bool *used)
{
    if (theory->kind->rule)
        rule_mark_concepts(theory->kind->rule(theory->model), used);
    else
        theory->kind->mark_concepts(theory->model, used);
}

struct judgement theory_judge(const struct theory *theory, const struct facts *facts, size_t scene)
{
    return theory->kind->judge(theory->model, facts, scene);
}

bool theory_predict(const struct theory *theory, const struct facts *facts, bool *verdicts,
                    GError **error)
{
    if (facts->schema != theory->schema && !schema_equal(facts->schema, theory->schema))
        return error_input(error, "the facts have other concepts than the theory was learned from");
    if (theory->kind->predict)
        return theory->kind->predict(theory->model, facts, verdicts, error);
    for (size_t scene = 0; scene < facts->scene_count; scene++)
        verdicts[scene] = theory_judge(theory, facts, scene).verdict;
    return true;
}

void theory_append_prolog(const struct theory *theory, GString *out,
                          const struct prolog_dialect *dialect)
{
    if (theory->kind->rule)
        rule_append_prolog(out, theory->kind->rule(theory->model), dialect);
    else
        theory->kind->prolog(theory->model, out, dialect);
}

char *theory_write(const struct theory *theory, enum theory_form form)
{
    const struct reasoner_kind *kind = theory->kind;
    if (form == THEORY_SUMMARY) {
        g_autofree char *summary = g_strdelimit(kind->summary(theory->model), "\r\n", ' ');
        return theory->chosen ? g_strdup_printf("%s: %s", kind->name, summary) : g_strdup(summary);
    }
    if (form == THEORY_RULE)
        return kind->rule ? rule_to_text(kind->rule(theory->model)) : NULL;
    if (form == THEORY_SAVED)
        return kind->save ? theory_to_saved(theory) : NULL;
    if (form == THEORY_GRAPHVIZ ? !kind->graphviz : !kind->rule && !kind->prolog)
        return NULL;
    GString *out = g_string_new(NULL);
    struct prolog_dialect dialect = prolog_dialect_of_scenes(theory->schema);
    if (form == THEORY_GRAPHVIZ)
        kind->graphviz(theory->model, out);
    else
        theory_append_prolog(theory, out, &dialect);
    return g_string_free(out, false);
}
