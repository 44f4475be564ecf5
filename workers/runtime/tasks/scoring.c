#include "workers/runtime/tasks/scoring.h"

#include <string.h>

#include "base/tree.h"
#include "workers/perception/diagnostics/confusion.h"
#include "workers/perception/score.h"
#include "workers/runtime/tasks/pair.h"
#include "workers/runtime/tasks/projection.h"
#include "workers/runtime/tasks/training.h"

json_t *scoring_score(struct errand *errand, GError **error)
{
    g_auto(Pair) pair = {0};
    if (!pair_read(errand, errand->inputs, NULL, &pair, error))
        return NULL;
    return json_pack("{so so}", "metrics", score_perception(pair.truth, pair.predicted), "concepts",
                     confusion_of_concepts(pair.truth, pair.predicted));
}

/* Adds FAMILY.`name` to `out` for each family of metrics: its mean over the schema's concepts. */
static void add_means(json_t *out, const char *name, const json_t *metrics,
                      const struct schema *schema)
{
    static const char *const families[] = {"accuracy", "balanced_accuracy", "auroc", "majority"};
    for (size_t f = 0; f < G_N_ELEMENTS(families); f++) {
        double sum = 0, count = 0;
        for (int c = 0; c < schema->concept_count; c++) {
            g_autofree char *key = g_strjoin(".", families[f], schema->concepts[c].name, NULL);
            sum += tree_real(metrics, key);
            count += json_object_get(metrics, key) != NULL;
        }
        g_autofree char *key = g_strjoin(".", families[f], name, NULL);
        if (count > 0)
            json_object_set_new(out, key, json_real(sum / count));
    }
}

static json_t *compare(const struct pair *home, struct pair *away)
{
    const struct schema *schema = home->truth->schema;
    g_autoptr(json_t) in_domain = score_perception(home->truth, home->predicted);
    g_autoptr(json_t) with_priors = score_perception(away->truth, away->predicted);
    projection_remove_priors(away->predicted, home->predicted);
    g_autoptr(json_t) zero_shot = score_perception(away->truth, away->predicted);

    json_t *metrics = json_object();
    add_means(metrics, "in_domain", in_domain, schema);
    add_means(metrics, "zero_shot", zero_shot, schema);
    add_means(metrics, "zero_shot_with_priors", with_priors, schema);
    double a = tree_real(metrics, "accuracy.in_domain"),
           b = tree_real(metrics, "accuracy.zero_shot");
    if (json_object_get(metrics, "accuracy.zero_shot"))
        json_object_set_new(metrics, "h_mean", json_real(a + b > 0 ? 2 * a * b / (a + b) : 0));
    json_object_update_missing(metrics, zero_shot);
    return metrics;
}

json_t *scoring_transfer(struct errand *errand, GError **error)
{
    g_auto(Pair) source = {0}, target = {0};
    if (!pair_read(errand, errand->inputs, NULL, &source, error) ||
        !pair_read(errand, json_object_get(errand->inputs, "target"), source.truth->schema, &target,
                   error))
        return NULL;
    g_autoptr(Projection) across =
        projection_create(source.truth->schema, target.truth->schema,
                          json_object_get(errand->spec, "mapping"), NULL, error);
    g_autoptr(Projection) within =
        across ? projection_create(target.truth->schema, across->shared, NULL, NULL, error) : NULL;
    if (!within)
        return NULL;
    g_auto(Pair) home = {projection_apply(across, source.truth),
                         projection_apply(across, source.predicted)};
    g_auto(Pair) away = {projection_apply(within, target.truth),
                         projection_apply(across, target.predicted)};
    json_t *metrics = compare(&home, &away);
    return json_pack("{so so}", "metrics", metrics, "concepts",
                     confusion_of_concepts(away.truth, away.predicted));
}

bool scoring_criterion(const json_t *metrics, const char *name, double *value, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    double sum = 0, count = 0;
    const char *key;
    json_t *number;
    json_object_foreach ((json_t *)metrics, key, number) {
        if (g_str_has_prefix(key, "error.") || g_str_has_suffix(key, "_error"))
            continue; /* less is better */
        g_ptr_array_add(known, (void *)key);
        if (*name ? strcmp(key, name) == 0 : g_str_has_prefix(key, "balanced_accuracy.")) {
            sum += json_number_value(number);
            count++;
        }
    }
    *value = count > 0 ? sum / count : 0;
    return count > 0 ||
           error_unknown(error, "metric to choose by", name,
                         known->len ? (const char *const *)known->pdata : (const char *[]){NULL});
}

json_t *scoring_choose(struct errand *errand, GError **error)
{
    g_autoptr(json_t) metrics = json_object();
    const json_t *best = NULL;
    json_t *candidate;
    double best_value = 0, value;
    size_t index;
    json_array_foreach (json_object_get(errand->inputs, "candidates"), index, candidate) {
        g_auto(Pair) pair = {0};
        if (!pair_read(errand, candidate, NULL, &pair, error))
            return NULL;
        g_autoptr(json_t) scores = score_perception(pair.truth, pair.predicted);
        if (!scoring_criterion(scores, tree_text(errand->spec, "choose_by"), &value, error))
            return NULL;
        g_autofree char *key = g_strconcat("validation.", tree_text(candidate, "name"), NULL);
        json_object_set_new(metrics, key, json_real(value));
        if (!best || value > best_value) {
            best = candidate;
            best_value = value;
        }
    }
    errand_log(errand, "chose %s", tree_text(best, "name"));
    g_autofree char *key = g_strconcat("chosen.", tree_text(best, "name"), NULL);
    json_object_set_new(metrics, key, json_integer(1));
    const char *id = tree_text(best, "model");
    if (!training_copy(errand, id, TRAINING_MODEL_FILE, TRAINING_MODEL_FILE, error) ||
        (training_has_losses(errand, id) &&
         !training_copy(errand, id, TRAINING_LOSSES_FILE, TRAINING_LOSSES_FILE, error)))
        return NULL;
    return json_pack("{ss sO}", "file", TRAINING_MODEL_FILE, "metrics", metrics);
}
