#include "workers/runtime/tasks/reasoning.h"

#include "base/tree.h"
#include "logic/facts_text.h"
#include "logic/proviso.h"
#include "workers/perception/diagnostics/swap.h"
#include "workers/reasoners/reasoner.h"
#include "workers/runtime/tasks/inputs.h"
#include "workers/runtime/tasks/kept_model.h"

/* What the folds add up to. */
struct outcome {
    struct confusion pipeline; /* on the kind of facts that were learned from */
    struct confusion rule;     /* on true facts */
    /* On predicted facts with one concept put right, and then with presence. */
    struct confusion swapped[SCHEMA_MAX_CONCEPTS + 1];
    bool swaps, has_objects;
    json_t *theories; /* each with its `summary`, `texts` and the `model` that it learned from */
};

static json_t *describe(const struct theory *theory)
{
    static const struct {
        enum theory_form form;
        const char *ending;
    } forms[] = {{THEORY_SUMMARY, "txt"},
                 {THEORY_RULE, "rule"},
                 {THEORY_PROLOG, "pl"},
                 {THEORY_GRAPHVIZ, "dot"},
                 {THEORY_SAVED, "json"}};
    json_t *texts = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *text = theory_write(theory, forms[i].form);
        g_autofree char *lines = text ? g_strconcat(g_strchomp(text), "\n", NULL) : NULL;
        if (lines)
            json_object_set_new(texts, forms[i].ending, tree_string(lines));
    }
    g_autofree char *summary = g_strchomp(g_strdup(tree_text(texts, "txt")));
    return json_pack("{ss so}", "summary", summary, "texts", texts);
}

/* With a study, leaves out the images that have an outcome and no concepts, which say nothing about
 * a rule on true facts. */
static bool tally(const struct theory *theory, const struct facts *facts,
                  const struct image_set *set, const struct study *study,
                  struct confusion *confusion, GError **error)
{
    g_autofree bool *verdicts = g_new0(bool, set->count);
    if (!theory_predict(theory, facts, verdicts, error))
        return false;
    for (size_t i = 0; i < set->count; i++)
        if (!study || study_is_described(study, set->keys[i]))
            confusion_add(confusion, &set->labels[i], &verdicts[i], 1);
    return true;
}

static bool tally_swaps(const struct theory *theory, const struct facts *truth,
                        const struct facts *predicted, const struct image_set *set,
                        struct outcome *outcome, GError **error)
{
    int concepts = truth->schema->concept_count;
    outcome->swaps = true;
    outcome->has_objects |= truth->object_count > 0;
    for (int c = 0; c <= concepts; c++) {
        g_autoptr(Facts) swapped =
            c < concepts ? swap_concept(truth, predicted, c) : swap_presence(truth, predicted);
        if (!tally(theory, swapped, set, NULL, &outcome->swapped[c], error))
            return false;
    }
    return true;
}

static void add_swaps(json_t *metrics, const struct outcome *outcome, const struct schema *schema)
{
    for (int c = 0; c < schema->concept_count; c++) {
        const char *name = schema->concepts[c].name;
        g_autofree char *key = g_strconcat("swapped_f1.", facts_text_key_prefix(name), name, NULL);
        json_object_set_new(metrics, key, json_real(confusion_f1(outcome->swapped[c])));
    }
    if (outcome->has_objects)
        json_object_set_new(metrics, "swapped_f1.presence",
                            json_real(confusion_f1(outcome->swapped[schema->concept_count])));
}

/* `gathering` is NULL when reasoning on true facts. */
static bool learn_and_test(const struct errand *errand, const struct study *study,
                           const struct image_set *train, const struct image_set *test,
                           const struct gathering *gathering, struct outcome *outcome,
                           GError **error)
{
    g_autoptr(Facts) lessons =
        gathering ? gathering_select(gathering, train) : inputs_true_facts(study, train, error);
    g_autoptr(Facts) truth = lessons ? inputs_true_facts(study, test, error) : NULL;
    if (!truth)
        return false;
    g_autoptr(Theory) theory =
        theory_learn(tree_text(errand->spec, "reasoner"), (struct examples){lessons, train->labels},
                     json_object_get(errand->spec, "settings"),
                     (uint64_t)tree_int(errand->spec, "seed"), 1, error);
    if (!theory || !tally(theory, truth, test, study, &outcome->rule, error))
        return false;
    json_t *description = describe(theory);
    errand_log(errand, "learned from %zu images: %s", train->count,
               tree_text(description, "summary"));
    json_array_append_new(outcome->theories, description);
    if (!gathering) {
        outcome->pipeline = outcome->rule;
        return true;
    }
    g_autoptr(Facts) predicted = gathering_select(gathering, test);
    return tally(theory, predicted, test, NULL, &outcome->pipeline, error) &&
           tally_swaps(theory, truth, predicted, test, outcome, error);
}

static bool run_fold(struct errand *errand, const struct study *study, const json_t *fold,
                     struct outcome *outcome, GError **error)
{
    g_autoptr(ImageSet) train = inputs_unpack_set(study, json_object_get(fold, "train"), error);
    g_autoptr(ImageSet) test =
        train ? inputs_unpack_set(study, json_object_get(fold, "test"), error) : NULL;
    if (!test)
        return false;
    const json_t *shards = json_object_get(fold, "shards");
    g_autoptr(ImageSet) wanted =
        shards ? study_union(study, (const struct image_set *[]){train, test}, 2) : NULL;
    g_autoptr(Gathering) gathering = NULL;
    if (shards && !(gathering = inputs_gather(errand, study_schema(study), shards, wanted, error)))
        return false;
    if (!learn_and_test(errand, study, train, test, gathering, outcome, error))
        return false;
    if (*tree_text(fold, "model"))
        json_object_set_new(
            json_array_get(outcome->theories, json_array_size(outcome->theories) - 1), "model",
            json_sprintf("%s/" KEPT_MODEL_FILE, tree_text(fold, "model")));
    return true;
}

static bool say_the_same(const json_t *theory, const json_t *other)
{
    g_autofree char *first = proviso_gist(tree_text(theory, "summary"));
    g_autofree char *second = proviso_gist(tree_text(other, "summary"));
    return g_str_equal(first, second);
}

/* Of the folds' theories, the first that says what most of them say. */
static json_t *commonest(const json_t *theories)
{
    json_t *best = NULL, *theory, *other;
    size_t most = 0, i, j;
    json_array_foreach (theories, i, theory) {
        size_t alike = 0;
        json_array_foreach (theories, j, other)
            alike += say_the_same(theory, other);
        if (alike > most) {
            most = alike;
            best = theory;
        }
    }
    return best;
}

static double share(size_t part, size_t rest)
{
    return part > 0 ? (double)part / (double)(part + rest) : 0;
}

json_t *reasoning_run(struct errand *errand, GError **error)
{
    const struct study *study = inputs_study(errand->inputs, error);
    if (!study)
        return NULL;
    g_autoptr(json_t) theories = json_array();
    struct outcome outcome = {.theories = theories};
    size_t index;
    json_t *fold;
    json_array_foreach (json_object_get(errand->inputs, "folds"), index, fold)
        if (!run_fold(errand, study, fold, &outcome, error))
            return NULL;
    struct confusion pipeline = outcome.pipeline;
    json_t *result =
        json_pack("{s{sf sf sf sf}}", "metrics", "f1", confusion_f1(pipeline), "rule_f1",
                  confusion_f1(outcome.rule), "precision", share(pipeline.tp, pipeline.fp),
                  "recall", share(pipeline.tp, pipeline.fn));
    if (outcome.swaps)
        add_swaps(json_object_get(result, "metrics"), &outcome, study_schema(study));
    json_object_update(result, commonest(theories));
    return result;
}
