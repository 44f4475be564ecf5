#include "workers/runtime/tasks/choosing.h"

#include "base/tree.h"
#include "workers/perception/score.h"
#include "workers/runtime/tasks/kept_model.h"
#include "workers/runtime/tasks/pair.h"

bool choosing_criterion(const json_t *metrics, const char *name, double *value, GError **error)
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

json_t *choosing_run(struct errand *errand, GError **error)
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
        if (!choosing_criterion(scores, tree_text(errand->spec, "choose_by"), &value, error))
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
    if (!kept_model_copy(errand, id, KEPT_MODEL_FILE, KEPT_MODEL_FILE, error) ||
        (kept_model_has_losses(errand, id) &&
         !kept_model_copy(errand, id, KEPT_LOSSES_FILE, KEPT_LOSSES_FILE, error)))
        return NULL;
    return json_pack("{ss sO}", "file", KEPT_MODEL_FILE, "metrics", metrics);
}
