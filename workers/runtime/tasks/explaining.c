#include "workers/runtime/tasks/explaining.h"

#include "base/tree.h"
#include "workers/data/splits/study.h"
#include "workers/explain/experiment.h"

struct intake *explaining_open(const json_t *inputs, struct explain_request *request,
                               GError **error)
{
    struct study_options study;
    if (!settings_load(study_settings, json_object_get(inputs, "study"), &study, error) ||
        !settings_load(explain_settings, json_object_get(inputs, "explain"), &request->options,
                       error))
        return NULL;
    request->data = study.data;
    request->target = study.target;
    request->concepts = study.concepts;
    request->data_seed = study.data_seed;
    return intake_open(request, error);
}

json_t *explaining_identity(const struct intake *intake, GError **error)
{
    const struct explain_request *request = intake->request;
    json_t *eyes = experiment_eyes(intake, error);
    if (!eyes)
        return NULL;
    json_t *settings = settings_dump(explain_settings, &request->options);
    json_object_del(settings, "vision"); /* the eyes stand for these two */
    json_object_del(settings, "perception");
    return json_pack("{si ss ss? ss so so}", "version", EXPLAIN_VERSION, "cases",
                     intake_hash(intake).text, "target", intake->labels.target, "concepts",
                     request->concepts, "settings", settings, "eyes", eyes);
}

static json_t *test_lines(const struct explain_outcome *outcome)
{
    json_t *lines = json_array(), *line;
    size_t index;
    json_array_foreach (outcome->card.lines, index, line)
        if (g_str_equal(tree_text(line, "split"), "test"))
            json_array_append_new(lines, json_pack("{s{ss ss} sO}", "cells", "reasoner",
                                                   tree_text(line, "method"), "facts",
                                                   tree_text(line, "facts"), "metrics",
                                                   json_object_get(line, "metrics")));
    return lines;
}

json_t *explaining_run(struct errand *errand, GError **error)
{
    struct explain_request request = {
        .seed = tree_int(errand->spec, "seed"),
        .threads = 1,
        .cache = json_string_value(json_object_get(errand->places, "pixels"))};
    if (!nn_device_choose(tree_text(errand->spec, "device"), &request.device, error))
        return NULL;
    g_autoptr(Intake) intake = explaining_open(errand->inputs, &request, error);
    g_autoptr(json_t) identity = intake ? explaining_identity(intake, error) : NULL;
    if (!identity)
        return NULL;
    if (!g_str_equal(hash_json(identity).text, tree_text(errand->spec, "experiment"))) {
        error_input(error, "%s, or the model that sees it, has changed since the run began",
                    request.data);
        return NULL;
    }
    g_autoptr(Outcome) outcome = experiment_run(intake, error);
    if (!outcome || !outcome_write(outcome, errand->work, request.options.perception, error))
        return NULL;
    errand_log(errand, "explained %zu cases by %d rules", outcome->casebook->cases->count,
               outcome->explainer->rules->count);
    return json_pack("{ss so}", "folder", "explanations", "lines", test_lines(outcome));
}
