#include "workers/runtime/tasks/scoring.h"

#include <string.h>

#include "base/file.h"
#include "proto/tree.h"
#include "workers/perception/score.h"
#include "workers/runtime/tasks/inputs.h"
#include "workers/runtime/tasks/projection.h"
#include "workers/runtime/tasks/training.h"

#define MAX_MODEL_BYTES ((size_t)8 << 30)

/* Annotations and predictions of the same images, pooled over folds. */
struct pair {
    struct facts *truth, *predicted;
};

static void pair_clear(struct pair *pair)
{
    facts_destroy(pair->truth);
    facts_destroy(pair->predicted);
}

typedef struct pair Pair;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)

static void append_all(struct facts **all, struct facts *more)
{
    if (!*all)
        *all = facts_create(more->schema);
    for (size_t scene = 0; scene < more->scene_count; scene++)
        facts_copy_scene(*all, more, scene);
    facts_destroy(more);
}

/* `schema` is that of the model, which may not be the study's. */
static bool add_fold(struct errand *errand, const struct study *study, const struct schema *schema,
                     const json_t *fold, struct pair *pair, GError **error)
{
    g_autoptr(ImageSet) set = inputs_unpack_set(study, json_object_get(fold, "test"), error);
    if (!set)
        return false;
    g_autoptr(ImageSet) wanted = study_union(study, (const struct image_set *[]){set}, 1);
    g_autoptr(Gathering) gathering =
        inputs_gather(errand, schema, json_object_get(fold, "shards"), wanted, error);
    struct facts *annotations = gathering ? inputs_true_facts(study, set, error) : NULL;
    if (!annotations)
        return false;
    append_all(&pair->truth, annotations);
    append_all(&pair->predicted, gathering_select(gathering, set));
    return true;
}

/* Reads inputs["folds"] of inputs["study"]. A NULL `schema` stands for that study's. */
static bool read_pair(struct errand *errand, const json_t *inputs, const struct schema *schema,
                      struct pair *pair, GError **error)
{
    const struct study *study = inputs_study(inputs, error);
    const json_t *folds = json_object_get(inputs, "folds");
    for (size_t i = 0; study && i < json_array_size(folds); i++)
        if (!add_fold(errand, study, schema ? schema : study_schema(study),
                      json_array_get(folds, i), pair, error))
            return false;
    if (study && !pair->truth)
        error_input(error, "the task names no images");
    return pair->truth != NULL;
}

json_t *scoring_score(struct errand *errand, GError **error)
{
    g_auto(Pair) pair = {0};
    if (!read_pair(errand, errand->inputs, NULL, &pair, error))
        return NULL;
    return json_pack("{so}", "metrics", score_perception(pair.truth, pair.predicted));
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
    if (!read_pair(errand, errand->inputs, NULL, &source, error) ||
        !read_pair(errand, json_object_get(errand->inputs, "target"), source.truth->schema, &target,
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
    return json_pack("{so}", "metrics", compare(&home, &away));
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

static bool copy_model(const struct errand *errand, const char *id, GError **error)
{
    g_autofree char *from = training_model_path(errand->places, id);
    g_autofree char *to = g_build_filename(errand->work, TRAINING_MODEL_FILE, NULL);
    size_t size;
    g_autofree char *bytes = file_read(from, MAX_MODEL_BYTES, &size, error);
    return bytes && file_write(to, bytes, size, error);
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
        if (!read_pair(errand, candidate, NULL, &pair, error))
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
    if (!copy_model(errand, tree_text(best, "model"), error))
        return NULL;
    return json_pack("{ss sO}", "file", TRAINING_MODEL_FILE, "metrics", metrics);
}
