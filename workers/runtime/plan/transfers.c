/* The transfer of a point's model to another data set: as it is, with new heads, or fine-tuned.
 * A model trained on that data alone is the control, which shows what the source was worth. */
#include <string.h>

#include "base/tree.h"
#include "workers/perception/train.h"
#include "workers/runtime/plan/cost.h"
#include "workers/runtime/plan/draft.h"
#include "workers/runtime/tasks/projection.h"

enum stage { STAGE_ZERO_SHOT, STAGE_PROBE, STAGE_FINE_TUNE, STAGE_SCRATCH };

static const char *const stage_names[] = {"zero_shot", "probe", "fine_tune", "scratch", NULL};

struct transfer_options {
    const char *to, *labels;
    enum stage stage;
    int probe_steps, tuning_steps, target_pool, target_held_out, target_folds;
};

#define OPTION(field, type) #field, type, offsetof(struct transfer_options, field)

const struct setting planner_transfer_settings[] = {
    {OPTION(to, SETTING_TEXT), "", .help = "the target data"},
    {OPTION(stage, SETTING_CHOICE), "zero_shot", "what is trained on it", .choices = stage_names},
    {OPTION(labels, SETTING_TEXT), "1%", .help = "the supervision level on the target"},
    {OPTION(probe_steps, SETTING_INT), "1000", "training steps of `probe`", 1, 1e9, NULL},
    {OPTION(tuning_steps, SETTING_INT), "2000", "those of `fine_tune` and `scratch`", 1, 1e9, NULL},
    {OPTION(target_pool, SETTING_INT), "0", "the target's `pool`", 0, 1e6, NULL},
    {OPTION(target_held_out, SETTING_INT), "0", "its `held_out`", 0, 1e6, NULL},
    {OPTION(target_folds, SETTING_INT), "0", "its `folds`", 0, 100, NULL},
    {0},
};

static bool plan_zero_shot(const struct draft *draft, struct source *target, GError **error)
{
    json_t *mapping = json_object_get(draft->point, SECTION_TRANSFER ".mapping");
    if (!draft_is_new(draft, draft->observer))
        return true;
    g_autoptr(Projection) projection =
        projection_create(study_schema(draft->source->study), study_schema(target->study), mapping,
                          draft->culprit, error);
    if (!projection)
        return false;
    if (projection->shared->concept_count == 0) {
        error_input(error, "the two data sets share no concept by name; say what corresponds under "
                           "transfer.mapping");
        return draft_blame(draft, json_object_get(draft->point, SECTION_TRANSFER), "to");
    }
    g_auto(Folds) home = folds_create(draft->source), away = folds_create(target);
    if (!folds_add_held_out(&home, draft->observer, error) ||
        !folds_add_held_out(&away, draft->observer, error))
        return false;
    json_object_set(home.inputs, "target", away.inputs);
    g_array_append_vals(home.parents, away.parents->data, away.parents->len);
    g_autofree char *label = g_strconcat("transfer ", draft->observer->label, NULL);
    g_autoptr(json_t) spec =
        json_pack("{si ss sO sO*}", "version", PERCEPTION_VERSION, "schema",
                  target->schema_hash.text, "target", away.hashes, "mapping", mapping);
    draft_report(draft,
                 (struct task){.kind = "transfer",
                               .label = label,
                               .spec = spec,
                               .cost = cost_of_reasoning(home.images + away.images)},
                 &home);
    return true;
}

/* How a stage's recipe differs from the source model's. A probe measures the frozen features, so
 * it gets no help from unlabelled images. */
static json_t *recipe_changes(const struct transfer_options *options)
{
    if (options->stage == STAGE_PROBE)
        return json_pack("{si ss si ss}", "steps", options->probe_steps, "train_layers", "heads",
                         "head_hidden", 0, "unlabelled", "ignore");
    return json_pack("{si ss}", "steps", options->tuning_steps, "train_layers", "all");
}

static bool plan_tuning(const struct draft *draft, struct source *target,
                        const struct transfer_options *options, GError **error)
{
    const json_t *given = json_object_get(draft->point, SECTION_TRANSFER);
    const struct observer *base = draft->observer;
    if (!base->model) {
        error_input(error, "only a named model can be trained on the target, not 'auto'");
        return draft_blame(draft, given, "stage");
    }
    g_autoptr(json_t) changes = recipe_changes(options);
    const struct model_choice *model =
        choices_model(draft->planner->choices, base->model->settings, changes, "", error);
    g_autofree char *label =
        g_strdup_printf("%s, %s on %s", base->label, stage_names[options->stage],
                        tree_text(draft->cells, "target"));
    struct draft tuned = *draft;
    tuned.source = target;
    struct model_request request = {model, options->stage == STAGE_SCRATCH ? NULL : base,
                                    options->labels, base->device, label};
    if (!model || !(tuned.observer = draft_train(&tuned, &request, error)))
        return draft_blame(draft, given, model ? "labels" : "stage");
    return draft_score(&tuned, error);
}

static struct source *open_target(const struct draft *draft, const struct transfer_options *options,
                                  GError **error)
{
    g_autoptr(json_t) settings =
        json_pack("{ss si si si si}", "data", options->to, "data_seed",
                  study_options(draft->source->study)->data_seed, "pool", options->target_pool,
                  "held_out", options->target_held_out, "folds", options->target_folds);
    struct source *target = choices_source(draft->planner->choices, settings,
                                           tree_text(draft->point, "data_hint"), error);
    if (!target || study_has_images(target->study))
        return target;
    error_input(error, "%s: has no images", options->to);
    return NULL;
}

bool draft_transfer(const struct draft *draft, GError **error)
{
    const json_t *given = json_object_get(draft->point, SECTION_TRANSFER);
    struct transfer_options options;
    if (json_object_size(given) == 0)
        return true;
    if (!settings_load(planner_transfer_settings, given, &options, error))
        return false;
    if (!*options.to || draft->observer->predictions)
        return error_input(error, "transfer needs 'to', and a model in place of predictions");
    struct source *target = open_target(draft, &options, error);
    if (!target)
        return draft_blame(draft, given, "to");

    struct draft own = *draft;
    g_autoptr(json_t) cells = own.cells = json_copy(draft->cells);
    g_autoptr(json_t) values = settings_dump(planner_transfer_settings, &options);
    json_object_set_new(cells, "target", json_string(target->name));
    json_object_set(cells, "stage", json_object_get(values, "stage"));
    if (options.stage == STAGE_ZERO_SHOT)
        json_object_del(values, "labels");
    if (options.stage != STAGE_PROBE)
        json_object_del(values, "probe_steps");
    if (options.stage == STAGE_ZERO_SHOT || options.stage == STAGE_PROBE)
        json_object_del(values, "tuning_steps");
    draft_add_swept_cells(&own, SECTION_TRANSFER, values);
    return options.stage == STAGE_ZERO_SHOT ? plan_zero_shot(&own, target, error)
                                            : plan_tuning(&own, target, &options, error);
}
