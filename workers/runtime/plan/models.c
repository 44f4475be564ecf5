/* The observer of a point: a trained model, the best of several, or a user's file. */
#include <string.h>

#include "base/tree.h"
#include "workers/perception/score.h"
#include "workers/runtime/plan/cost.h"
#include "workers/runtime/plan/draft.h"
#include "workers/runtime/tasks/choosing.h"
#include "workers/runtime/tasks/inputs.h"

#define AUTOMATIC "auto"

static const struct observer *remember(const struct draft *draft, const char *name,
                                       struct observer *observer)
{
    if (observer)
        g_hash_table_insert(draft->planner->observers, g_strdup(name), observer);
    return observer;
}

const struct observer *draft_train(const struct draft *draft, const struct model_request *request,
                                   GError **error)
{
    g_autofree char *name =
        g_strdup_printf("%p %p %p %d %s %s", (void *)draft->source, (const void *)request->model,
                        (const void *)request->base, draft->seed, request->device, request->level);
    const struct observer *known = g_hash_table_lookup(draft->planner->observers, name);
    return known ? known
                 : remember(draft, name,
                            observer_train(draft->planner->graph, draft->source, draft->seed,
                                           request, error));
}

static char *label_of(const struct draft *draft, const char *model, const json_t *settings)
{
    GString *label = g_string_new(NULL);
    g_string_printf(label, "%s %s, seed %d", model, tree_text(draft->point, "supervision"),
                    draft->seed);
    const char *name;
    json_t *column;
    json_object_foreach (json_object_get(draft->planner->swept, SECTION_MODEL), name, column) {
        g_autofree char *value =
            json_dumps(json_object_get(settings, name), JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        if (value)
            g_string_append_printf(label, ", %s %s", name, value);
    }
    return g_string_free(label, FALSE);
}

/* `architecture` is one of the point's values, or NULL for the recipe's own. */
static const struct observer *train(const struct draft *draft, const json_t *architecture,
                                    const char *device, GError **error)
{
    const char *from = tree_text(draft->point, "from");
    g_autoptr(json_t) changes = json_pack("{sO*}", "architecture", architecture);
    const struct model_choice *model =
        choices_model(draft->planner->choices, json_object_get(draft->point, SECTION_MODEL),
                      changes, from, error);
    if (!model) {
        *draft->culprit = *from ? json_object_get(draft->point, "from") : architecture;
        draft_blame_named(draft, SECTION_MODEL, *error);
        return NULL;
    }
    g_autofree char *label =
        label_of(draft, tree_text(model->settings, "architecture"), model->settings);
    struct model_request request = {model, NULL, tree_text(draft->point, "supervision"), device,
                                    label};
    const struct observer *observer = draft_train(draft, &request, error);
    if (!observer && study_has_images(draft->source->study))
        draft_blame(draft, draft->point, "supervision");
    else if (!observer)
        g_prefix_error(error, "this data allows only 'facts: truth': ");
    return observer;
}

/* Scoring annotations against themselves shows which metrics there will be. */
static bool check_criterion(const struct draft *draft, const struct sample *validation,
                            GError **error)
{
    g_autoptr(Facts) truth = inputs_true_facts(draft->source->study, validation->set, error);
    g_autoptr(json_t) metrics = truth ? score_perception(truth, truth) : NULL;
    double unused;
    return (metrics &&
            choosing_criterion(metrics, tree_text(draft->point, "choose_by"), &unused, error)) ||
           draft_blame(draft, draft->point, "choose_by");
}

static bool plan_choice(const struct draft *draft, const GPtrArray *candidates, int fold,
                        struct observer *chooser, GError **error)
{
    const struct sample *validation = source_validation(draft->source, fold, error);
    if (!validation || !check_criterion(draft, validation, error))
        return false;
    g_auto(Folds) all = folds_create(draft->source);
    json_t *entries = json_array();
    json_object_set_new(all.inputs, "candidates", entries);
    for (guint i = 0; i < candidates->len; i++) {
        const struct observer *candidate = candidates->pdata[i];
        g_auto(Folds) own = folds_create(draft->source);
        folds_add(&own, candidate, fold, NULL, validation, NULL);
        json_object_update_new(own.inputs,
                               json_pack("{ss ss}", "name",
                                         tree_text(candidate->model->settings, "architecture"),
                                         "model", observer_identity(candidate, fold)));
        json_array_append(entries, own.inputs);
        json_array_extend(all.hashes, own.hashes);
        g_array_append_vals(all.parents, own.parents->data, own.parents->len);
        g_array_append_val(all.parents, candidate->models[fold]);
        chooser->image_cost = MAX(chooser->image_cost, candidate->image_cost);
    }
    struct draft row = *draft;
    g_autoptr(json_t) cells = row.cells = json_copy(draft->cells);
    if (study_folds(draft->source->study) > 1)
        json_object_set_new(cells, "fold", json_integer(fold + 1));
    g_autofree char *label = g_strconcat("choose ", chooser->label, NULL);
    g_autoptr(json_t) spec = json_pack("{ss}", "choose_by", tree_text(draft->point, "choose_by"));
    chooser->models[fold] =
        draft_report(&row,
                     (struct task){.kind = "choose",
                                   .label = label,
                                   .spec = spec,
                                   .cost = cost_of_reasoning(validation->set->count),
                                   .flags = TASK_KEEPS_FILES},
                     &all);
    return true;
}

static const struct observer *choose(const struct draft *draft, const char *device, GError **error)
{
    g_autoptr(json_t) usual = json_pack("[ss]", "slotvae", "dinov2");
    json_t *names = json_object_get(draft->point, "candidates"), *architecture;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    g_autoptr(GString) name = g_string_new(tree_text(draft->point, "choose_by"));
    size_t index;
    json_array_foreach (json_array_size(names) > 0 ? names : usual, index, architecture) {
        const struct observer *candidate = train(draft, architecture, device, error);
        if (!candidate)
            return NULL;
        g_ptr_array_add(candidates, (void *)candidate);
        g_string_append_printf(name, " %p", (const void *)candidate);
    }
    const struct observer *known = g_hash_table_lookup(draft->planner->observers, name->str);
    if (known)
        return known;
    g_autofree char *label =
        label_of(draft, AUTOMATIC, json_object_get(draft->point, SECTION_MODEL));
    struct observer *chooser =
        observer_create(draft->planner->graph, draft->source, draft->seed, device, label);
    remember(draft, name->str, chooser);
    for (int fold = 0; fold < study_folds(draft->source->study); fold++)
        if (!plan_choice(draft, candidates, fold, chooser, error))
            return NULL;
    return chooser;
}

static bool observe_with_model(struct draft *draft, GError **error)
{
    const json_t *architecture = json_object_get(draft->point, "models");
    const char *device =
        choices_device(draft->planner->choices, tree_text(draft->point, "device"), error);
    if (!device)
        return draft_blame(draft, draft->point, "device");
    g_autoptr(json_t) axes =
        json_pack("{ss sO* sO*}", "device", device, "from", json_object_get(draft->point, "from"),
                  "choose_by", json_object_get(draft->point, "choose_by"));
    json_object_set(draft->cells, "supervision", json_object_get(draft->point, "supervision"));
    draft_add_swept_cells(draft, SECTION_GRID, axes);
    if (g_ascii_strcasecmp(tree_text(draft->point, "models"), AUTOMATIC) == 0) {
        json_object_set_new(draft->cells, "model", json_string(AUTOMATIC));
        draft_add_swept_cells(draft, SECTION_MODEL, json_object_get(draft->point, SECTION_MODEL));
        return (draft->observer = choose(draft, device, error)) != NULL;
    }
    if (!(draft->observer = train(draft, architecture, device, error)))
        return false;
    json_t *settings = draft->observer->model->settings;
    json_object_set(draft->cells, "model", json_object_get(settings, "architecture"));
    draft_add_swept_cells(draft, SECTION_MODEL, settings);
    return true;
}

static bool observe_with_file(struct draft *draft, const char *path, GError **error)
{
    const struct predictions *file =
        choices_predictions(draft->planner->choices, draft->source, path, error);
    if (!file)
        return draft_blame(draft, draft->point, "predictions");
    g_autofree char *label = g_path_get_basename(path);
    g_autofree char *name = g_strdup_printf("%p %d", (const void *)file, draft->seed);
    g_autoptr(json_t) axes = json_pack("{ss}", "predictions", path);
    json_object_set_new(draft->cells, "model", json_string(label));
    draft_add_swept_cells(draft, SECTION_GRID, axes);
    if (!(draft->observer = g_hash_table_lookup(draft->planner->observers, name)))
        draft->observer = remember(
            draft, name,
            observer_import(draft->planner->graph, draft->source, draft->seed, file, label));
    return true;
}

bool draft_observe(struct draft *draft, GError **error)
{
    const char *path = tree_text(draft->point, "predictions");
    return (*path ? observe_with_file(draft, path, error) : observe_with_model(draft, error)) &&
           draft_score(draft, error);
}
