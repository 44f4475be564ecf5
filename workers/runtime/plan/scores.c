/* The score and diagnose tasks of a point's observer. */
#include "workers/perception/train.h"
#include "workers/runtime/plan/cost.h"
#include "workers/runtime/plan/draft.h"

/* Beside the streams that the score reads, it needs the models themselves. */
static void plan_diagnosis(const struct draft *draft, const json_t *score_spec, struct folds *folds)
{
    enum { IMAGES_LOOKED_AT = 300 };
    const struct observer *observer = draft->observer;
    bool gpu = false;
    if (!observer->predictions) {
        int count = study_folds(draft->source->study);
        json_t *models = json_array();
        for (int fold = 0; fold < count; fold++)
            json_array_append_new(models, json_string(observer_identity(observer, fold)));
        g_array_append_vals(folds->parents, observer->models, count);
        json_object_update_new(folds->inputs,
                               json_pack("{so ss}", "models", models, "device", observer->device));
        gpu = strcmp(observer->device, "cuda") == 0;
    }
    g_autofree char *label = g_strconcat("diagnose ", observer->label, NULL);
    g_autoptr(json_t) spec = json_copy((json_t *)score_spec);
    draft_report(draft,
                 (struct task){.kind = "diagnose",
                               .label = label,
                               .spec = spec,
                               .cost = cost_of_reasoning(folds->images) +
                                       IMAGES_LOOKED_AT * observer->image_cost,
                               .flags = TASK_KEEPS_FILES | (gpu ? TASK_NEEDS_GPU : 0)},
                 folds);
}

bool draft_score(const struct draft *draft, GError **error)
{
    const struct observer *observer = draft->observer;
    if (!draft_is_new(draft, observer))
        return true;
    g_auto(Folds) folds = folds_create(draft->source);
    if (!folds_add_held_out(&folds, observer, error))
        return draft_blame(draft, draft->point, "predictions");
    for (int fold = 0; observer->model && fold < study_folds(draft->source->study); fold++) {
        g_autoptr(json_t) cells = json_copy(draft->cells); /* the row names the model's link */
        graph_add_row(draft->planner->graph, observer->models[fold], cells);
    }
    g_autofree char *label = g_strconcat("score ", observer->label, NULL);
    g_autoptr(json_t) spec = json_pack("{si ss}", "version", PERCEPTION_VERSION, "schema",
                                       draft->source->schema_hash.text);
    draft_report(
        draft,
        (struct task){
            .kind = "score", .label = label, .spec = spec, .cost = cost_of_reasoning(folds.images)},
        &folds);
    plan_diagnosis(draft, spec, &folds);
    return true;
}
