#include "workers/runtime/tasks/transferring.h"

#include "base/tree.h"
#include "workers/perception/diagnostics/confusion.h"
#include "workers/perception/score.h"
#include "workers/runtime/tasks/pair.h"
#include "workers/runtime/tasks/projection.h"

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

json_t *transferring_run(struct errand *errand, GError **error)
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
