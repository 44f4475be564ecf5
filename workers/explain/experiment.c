#include "workers/explain/experiment.h"

#include "workers/explain/intake/sight.h"
#include "workers/explain/methods.h"
#include "workers/explain/rules/induction.h"

/* Also gives the backbone, if there is one. */
static json_t *open_eyes(const struct intake *intake, struct backbone **backbone, GError **error)
{
    const char *model = intake->request->options.perception;
    g_autofree char *name = NULL;
    struct hash hash;
    if (!sight_choose_backbone(intake, &name, error))
        return NULL;
    if (*model)
        return hash_file(model, &hash, error) ? json_pack("{ss}", "perception", hash.text) : NULL;
    if (!name)
        return json_object();
    *backbone = backbone_open(name, (struct backbone_options){0}, error);
    return *backbone ? json_pack("{ss ss}", "backbone", name, "hash", backbone_hash(*backbone).text)
                     : NULL;
}

json_t *experiment_eyes(const struct intake *intake, GError **error)
{
    g_autoptr(Backbone) backbone = NULL;
    return open_eyes(intake, &backbone, error);
}

static json_t *describe(const struct intake *intake, const json_t *eyes)
{
    const struct explain_request *request = intake->request;
    return json_pack("{ss ss? si so sO}", "dataset", dataset_layout(intake->dataset), "target",
                     intake->labels.target, "seed", request->seed, "settings",
                     settings_dump(explain_settings, &request->options), "eyes", eyes);
}

struct explain_outcome *experiment_run(const struct intake *intake, GError **error)
{
    const struct explain_options *options = &intake->request->options;
    uint64_t seed = (uint64_t)intake->request->seed;
    g_autoptr(Backbone) backbone = NULL;
    g_autoptr(Explainer) explainer = g_new0(struct explainer, 1);
    explainer->eyes = open_eyes(intake, &backbone, error);
    g_autoptr(Cases) cases =
        explainer->eyes ? intake_cases(intake, &explainer->meanings, error) : NULL;
    g_autofree float *features = NULL;
    if (!cases || (backbone && !(features = sight_of_images(intake, backbone, error))))
        return NULL;
    if (!backbone && options->corrupt > 0)
        features = sight_of_corruption(cases, options->corrupt, seed);

    g_autoptr(Lesson) lesson =
        lesson_create(cases, false, options->aim == EXPLAIN_FOR_F1, options->refit);
    g_autofree float *beliefs = lesson_beliefs(lesson);
    explainer->rules = induce_rules(lesson, beliefs, INDUCE_NERD);
    explainer->budget = (struct budget){options->statements, options->certainty};
    struct casebook *casebook =
        casebook_create(g_steal_pointer(&cases), describe(intake, explainer->eyes));
    struct explain_outcome *outcome =
        outcome_create(casebook, g_steal_pointer(&explainer), MAX(intake->request->threads, 1));
    methods_on_concepts(outcome, lesson, *options->perception ? CHAIN_PREDICTED : CHAIN_TRUTH,
                        seed);
    if (!features)
        return outcome;
    g_autoptr(Lesson) seen = lesson_create(casebook->cases, true, lesson->for_f1, lesson->refit);
    methods_on_features(outcome, seen, features,
                        backbone ? sight_width(backbone) : (size_t)lesson->lexicon->count, seed);
    return outcome;
}
