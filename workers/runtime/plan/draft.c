#include "workers/runtime/plan/draft.h"

#include <string.h>

/* Raised whenever a change in the planner or the tasks alters what is reported. */
enum { METRICS_VERSION = 3 };

bool draft_blame(const struct draft *draft, const json_t *holder, const char *key)
{
    *draft->culprit = json_object_get(holder, key);
    return false;
}

bool draft_blame_named(const struct draft *draft, const char *section, const GError *error)
{
    const char *name, *first = NULL;
    json_t *value;
    json_object_foreach (json_object_get(draft->point, section), name, value) {
        const char *mention = strstr(error->message, name);
        if (mention && (!first || mention < first)) {
            first = mention;
            *draft->culprit = value;
        }
    }
    return false;
}

void draft_add_swept_cells(const struct draft *draft, const char *section, const json_t *values)
{
    const char *name;
    json_t *column;
    json_object_foreach (json_object_get(draft->planner->swept, section), name, column)
        if (json_object_get(values, name))
            json_object_set(draft->cells, json_string_value(column), json_object_get(values, name));
}

bool draft_is_new(const struct draft *draft, const void *subject)
{
    g_autofree char *cells = json_dumps(draft->cells, JSON_COMPACT);
    return g_hash_table_add(draft->planner->reported, g_strdup_printf("%p %s", subject, cells));
}

struct folds folds_create(struct source *source)
{
    return (struct folds){json_array(),
                          json_pack("{sO s[]}", "study", source->settings, "folds"),
                          g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                          source,
                          0,
                          0};
}

void folds_clear(struct folds *folds)
{
    json_decref(folds->hashes);
    json_decref(folds->inputs);
    g_array_unref(folds->parents);
}

bool folds_add(struct folds *folds, const struct observer *observer, int fold,
               const struct sample *train, const struct sample *test, GError **error)
{
    g_autoptr(json_t) shards = observer ? json_array() : NULL;
    g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (observer &&
        (!observer_cover(observer, folds->source, test, fold, parents, error) ||
         (train && !observer_cover(observer, folds->source, train, fold, parents, error))))
        return false;
    for (guint i = 0; observer && i < parents->len; i++)
        json_array_append_new(
            shards,
            json_string(observer->graph->tasks[g_array_index(parents, uint32_t, i)]->id.text));
    g_array_append_vals(folds->parents, parents->data, parents->len);
    json_array_append_new(
        folds->hashes, json_pack("[sss]", train ? train->set->hash.text : "", test->set->hash.text,
                                 observer ? observer_identity(observer, fold) : "truth"));
    const char *model =
        train && observer && !observer->predictions ? observer_identity(observer, fold) : NULL;
    json_array_append_new(json_object_get(folds->inputs, "folds"),
                          json_pack("{sO* sO sO* ss*}", "train", train ? train->packed : NULL,
                                    "test", test->packed, "shards", shards, "model", model));
    if (train && folds->images == 0)
        folds->train_images = train->set->count;
    folds->images += test->set->count + (train ? train->set->count : 0);
    return true;
}

bool folds_add_held_out(struct folds *folds, const struct observer *observer, GError **error)
{
    for (int fold = 0; fold < study_folds(folds->source->study); fold++)
        if (!folds_add(folds, observer, fold, NULL, source_held_out(folds->source, fold), error))
            return false;
    return true;
}

uint32_t draft_report(const struct draft *draft, struct task task, const struct folds *folds)
{
    struct graph *graph = draft->planner->graph;
    g_autoptr(json_t) cells = json_copy(draft->cells);
    json_object_set(task.spec, "folds", folds->hashes);
    json_object_set_new(task.spec, "metrics", json_integer(METRICS_VERSION));
    task.inputs = folds->inputs;
    task.parents = (uint32_t *)(void *)folds->parents->data;
    task.parent_count = folds->parents->len;
    uint32_t index = graph_add(graph, &task);
    graph_add_row(graph, index, cells);
    return index;
}
