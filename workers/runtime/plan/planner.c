#include "workers/runtime/plan/planner.h"

#include <string.h>

#include "base/tree.h"
#include "workers/nn/device.h"
#include "workers/reasoners/reasoner.h"
#include "workers/runtime/plan/draft.h"

const struct setting planner_axes[] = {
    {"models", SETTING_TEXT, 0, "", .help = "an architecture, or auto"},
    {"choose_by", SETTING_TEXT, 0, "", .help = "the metric on validation images that auto goes by"},
    {"from", SETTING_TEXT, 0, "", .help = "a model file that training starts from"},
    {"predictions", SETTING_TEXT, 0, "", .help = "JSON Lines of facts, in place of training"},
    {"device", SETTING_CHOICE, 0, "auto", "where networks run", .choices = nn_device_names},
    {"seeds", SETTING_INT, 0, "[0]", "each repeats the whole experiment", .high = G_MAXINT},
    {"supervision", SETTING_TEXT, 0, "[1%]", .help = "the labelled images, as a share or a count"},
    {"rules", SETTING_TEXT, 0, "", .help = "the rules that label images, by name"},
    {"facts", SETTING_CHOICE, 0, "[truth, predicted]", "what the reasoners learn from",
     .choices = (const char *const[]){"truth", "predicted", NULL}},
    {"reasoners", SETTING_CHOICE, 0, "[ilp, tree, bayes]", "what learns the rules",
     .choices = reasoner_names},
    {"data_hint", SETTING_TEXT, 0, "", .help = "where to get the data, shown when it is missing"},
    {0},
};

const struct setting planner_lists[] = {
    {"candidates", SETTING_TEXT, 0, "", .help = "the architectures among which auto chooses"},
    {0},
};

const struct setting planner_transfer_lists[] = {
    {"mapping", SETTING_TEXT, 0, "", .help = "which concepts and values correspond"},
    {0},
};

static void free_observer(void *observer)
{
    observer_destroy(observer);
}

static void free_folds(void *folds)
{
    folds_clear(folds);
    g_free(folds);
}

struct planner *planner_create(struct graph *graph, json_t *swept, bool runs_here)
{
    struct planner *planner = g_new(struct planner, 1);
    *planner =
        (struct planner){graph,
                         json_incref(swept),
                         choices_create(runs_here),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_observer),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_folds),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         json_object()};
    return planner;
}

void planner_destroy(struct planner *planner)
{
    if (!planner)
        return;
    g_hash_table_unref(planner->observers);
    g_hash_table_unref(planner->lessons);
    g_hash_table_unref(planner->reported);
    choices_destroy(planner->choices);
    json_decref(planner->swept);
    json_decref(planner->explained);
    g_free(planner);
}

json_t *planner_describe_data(const struct planner *planner)
{
    json_t *all = choices_describe(planner->choices), *data;
    const char *key;
    json_object_foreach (planner->explained, key, data)
        json_array_append(all, data);
    return all;
}

static bool choose_source(struct draft *draft, GError **error)
{
    json_t *given = json_object_get(draft->point, SECTION_STUDY);
    /* Sizes are asked for one by one, so that they share their images and their models. */
    g_autoptr(json_t) settings = json_copy(given);
    json_object_del(settings, "train_size");
    draft->source = choices_source(draft->planner->choices, settings,
                                   tree_text(draft->point, "data_hint"), error);
    if (!draft->source)
        return draft_blame(draft, given, "data") ||
               (!strstr((*error)->message, tree_text(given, "data")) &&
                draft_blame_named(draft, SECTION_STUDY, *error));
    json_object_set_new(draft->cells, "dataset", json_string(draft->source->name));
    if (json_object_get(draft->planner->swept, SECTION_STUDY)) {
        g_autoptr(json_t) all = settings_dump(study_settings, study_options(draft->source->study));
        json_object_del(all, "train_size"); /* these two apply only to rules */
        json_object_del(all, "test_size");
        draft_add_swept_cells(draft, SECTION_STUDY, all);
    }
    return true;
}

bool planner_add(void *planner, const json_t *point, const json_t **culprit, GError **error)
{
    g_autoptr(json_t) cells = json_pack("{sO}", "seed", json_object_get(point, "seeds"));
    struct draft draft = {planner, point, culprit, .seed = tree_int(point, "seeds"),
                          .cells = cells};
    if (json_object_size(json_object_get(point, SECTION_EXPLAIN)))
        return draft_explain(&draft, error);
    bool predicted = strcmp(tree_text(point, "facts"), "predicted") == 0;
    return choose_source(&draft, error) &&
           (!predicted || (draft_observe(&draft, error) && draft_transfer(&draft, error))) &&
           (!json_object_get(point, "rules") || draft_reason(&draft, error));
}
