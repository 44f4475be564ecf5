#include "workers/runtime/plan/planner.h"

#include <string.h>

#include "proto/tree.h"
#include "workers/nn/device.h"
#include "workers/perception/train.h"
#include "workers/reasoners/reasoner.h"
#include "workers/runtime/plan/choices.h"
#include "workers/runtime/plan/cost.h"

/* Raised whenever a change here or in the tasks alters what is reported. */
enum { METRICS_VERSION = 1 };

const struct setting planner_axes[] = {
    {"seeds", SETTING_INT, 0, "[0]", "each repeats the whole experiment", .high = G_MAXINT},
    {"device", SETTING_CHOICE, 0, "auto", "where networks run", .choices = nn_device_names},
    {"predictions", SETTING_TEXT, 0, "", .help = "JSON Lines of facts, in place of training"},
    {"supervision", SETTING_TEXT, 0, "[1%]", .help = "the labelled images, as a share or a count"},
    {"rules", SETTING_TEXT, 0, "", .help = "the rules that label images, by name"},
    {"facts", SETTING_CHOICE, 0, "[truth, predicted]", "what the reasoners learn from",
     .choices = (const char *const[]){"truth", "predicted", NULL}},
    {"reasoners", SETTING_CHOICE, 0, "[ilp, tree, bayes]", "what learns the rules",
     .choices = reasoner_names},
    {"data_hint", SETTING_TEXT, 0, "", .help = "where to get the data, shown when it is missing"},
    {0},
};

struct planner {
    struct graph *graph;
    json_t *swept;
    struct choices *choices;
    GHashTable *observers;
};

/* One point on its way to becoming tasks. */
struct draft {
    struct planner *planner;
    const json_t *point;
    const json_t **culprit;
    struct source *source;
    const struct observer *observer; /* NULL for true facts */
    int seed;
    json_t *cells; /* those that are known so far */
};

/* The folds of a score or reason task, as its spec, its inputs and its parents. */
struct folds {
    json_t *hashes, *inputs;
    GArray *parents;
    size_t images;
};

static void free_observer(void *observer)
{
    observer_destroy(observer);
}

struct planner *planner_create(struct graph *graph, json_t *swept, bool runs_here)
{
    struct planner *planner = g_new(struct planner, 1);
    *planner =
        (struct planner){graph, json_incref(swept), choices_create(runs_here),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_observer)};
    return planner;
}

void planner_destroy(struct planner *planner)
{
    if (!planner)
        return;
    g_hash_table_unref(planner->observers);
    choices_destroy(planner->choices);
    json_decref(planner->swept);
    g_free(planner);
}

json_t *planner_describe_data(const struct planner *planner)
{
    return choices_describe(planner->choices);
}

static bool blame(const struct draft *draft, const json_t *holder, const char *key)
{
    *draft->culprit = json_object_get(holder, key);
    return false;
}

/* For an error about a whole section: blames the given setting that the message names first. */
static bool blame_named(const struct draft *draft, const char *section, const GError *error)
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

static bool is_about_rules(const char *setting)
{
    return strcmp(setting, "train_size") == 0 || strcmp(setting, "test_size") == 0;
}

static void add_swept_cells(const struct draft *draft, const char *section, const json_t *values,
                            bool about_rules)
{
    const char *name;
    json_t *column;
    json_object_foreach (json_object_get(draft->planner->swept, section), name, column)
        if (is_about_rules(name) == about_rules && json_object_get(values, name))
            json_object_set(draft->cells, json_string_value(column), json_object_get(values, name));
}

static struct folds folds_create(void)
{
    return (struct folds){json_array(), json_array(), g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                          0};
}

static void folds_clear(struct folds *folds)
{
    json_decref(folds->hashes);
    json_decref(folds->inputs);
    g_array_unref(folds->parents);
}

typedef struct folds Folds;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folds, folds_clear)

/* `train` is NULL for a score task. */
static bool add_fold(const struct draft *draft, struct folds *folds, const struct sample *train,
                     const struct sample *test, GError **error)
{
    const struct observer *observer = draft->observer;
    int fold = (int)json_array_size(folds->hashes);
    g_autoptr(json_t) shards = observer ? json_array() : NULL;
    g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (observer && !(observer_cover(observer, test, fold, shards, parents, error) &&
                      (!train || observer_cover(observer, train, fold, shards, parents, error))))
        return blame(draft, draft->point, "predictions");
    g_array_append_vals(folds->parents, parents->data, parents->len);
    json_array_append_new(
        folds->hashes, json_pack("[sss]", train ? train->set->hash.text : "", test->set->hash.text,
                                 observer ? observer_identity(observer, fold) : "truth"));
    json_array_append_new(folds->inputs,
                          json_pack("{sO* sO sO*}", "train", train ? train->packed : NULL, "test",
                                    test->packed, "shards", shards));
    folds->images += test->set->count + (train ? train->set->count : 0);
    return true;
}

/* Completes `task` from the folds, and reports it under the draft's present cells. */
static void add_reported(const struct draft *draft, struct task task, const struct folds *folds)
{
    struct graph *graph = draft->planner->graph;
    g_autoptr(json_t) inputs =
        json_pack("{sO sO}", "study", draft->source->settings, "folds", folds->inputs);
    g_autoptr(json_t) cells = json_copy(draft->cells);
    json_object_set(task.spec, "folds", folds->hashes);
    json_object_set_new(task.spec, "metrics", json_integer(METRICS_VERSION));
    task.inputs = inputs;
    task.parents = (uint32_t *)(void *)folds->parents->data;
    task.parent_count = folds->parents->len;
    graph_add_row(graph, graph_add(graph, &task), cells);
}

static void add_model_rows(const struct draft *draft)
{
    for (int fold = 0; draft->observer->models && fold < study_folds(draft->source->study);
         fold++) {
        g_autoptr(json_t) cells = json_copy(draft->cells);
        graph_add_row(draft->planner->graph, draft->observer->models[fold], cells);
    }
}

static bool plan_score(const struct draft *draft, GError **error)
{
    g_auto(Folds) folds = folds_create();
    for (int fold = 0; fold < study_folds(draft->source->study); fold++)
        if (!add_fold(draft, &folds, NULL, source_held_out(draft->source, fold), error))
            return false;
    g_autofree char *label = g_strconcat("score ", draft->observer->label, NULL);
    g_autoptr(json_t) spec = json_pack("{si}", "version", PERCEPTION_VERSION);
    add_model_rows(draft);
    add_reported(
        draft,
        (struct task){
            .kind = "score", .label = label, .spec = spec, .cost = cost_of_reasoning(folds.images)},
        &folds);
    return true;
}

static struct observer *import_observer(const struct draft *draft, const char *path, GError **error)
{
    const struct predictions *file =
        choices_predictions(draft->planner->choices, draft->source, path, error);
    if (file)
        return observer_import(draft->planner->graph, draft->source, draft->seed, file,
                               tree_text(draft->cells, "model"));
    blame(draft, draft->point, "predictions");
    return NULL;
}

static struct observer *train_observer(const struct draft *draft, const struct model_choice *model,
                                       const char *device, GError **error)
{
    const char *level = tree_text(draft->point, "supervision"), *name;
    g_autoptr(GString) label = g_string_new(NULL);
    g_string_printf(label, "%s, seed %d", level, draft->seed);
    json_t *column;
    json_object_foreach (json_object_get(draft->planner->swept, SECTION_MODEL), name, column) {
        g_autofree char *value = json_dumps(json_object_get(model->settings, name),
                                            JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        g_string_append_printf(label, ", %s %s", name, value);
    }
    struct model_request request = {&model->recipe, model->settings, level, device, label->str};
    struct observer *observer =
        observer_train(draft->planner->graph, draft->source, draft->seed, &request, error);
    if (!observer && study_has_images(draft->source->study))
        blame(draft, draft->point, "supervision");
    else if (!observer)
        g_prefix_error(error, "this data allows only 'facts: truth': ");
    return observer;
}

/* Finds or plans the point's observer with its score, and adds the cells that describe it. */
static bool choose_observer(struct draft *draft, const struct model_choice *model, GError **error)
{
    struct planner *planner = draft->planner;
    const char *path = tree_text(draft->point, "predictions"), *device = "";
    if (!*path &&
        !(device = choices_device(planner->choices, tree_text(draft->point, "device"), error)))
        return blame(draft, draft->point, "device");
    g_autofree char *file = g_path_get_basename(path);
    json_object_set_new(draft->cells, "model", json_string(*path ? file : "slotvae"));
    if (!*path) {
        json_object_set(draft->cells, "supervision", json_object_get(draft->point, "supervision"));
        add_swept_cells(draft, SECTION_MODEL, model->settings, false);
    }
    const char *axis = *path ? "predictions" : "device";
    if (json_object_get(json_object_get(planner->swept, SECTION_GRID), axis))
        json_object_set_new(draft->cells, axis, json_string(*path ? path : device));

    g_autofree char *name =
        g_strdup_printf("%p %p %d %s %s", (void *)draft->source, *path ? NULL : (const void *)model,
                        draft->seed, device, *path ? path : tree_text(draft->point, "supervision"));
    if ((draft->observer = g_hash_table_lookup(planner->observers, name)))
        return true;
    struct observer *observer =
        *path ? import_observer(draft, path, error) : train_observer(draft, model, device, error);
    if (observer)
        g_hash_table_insert(planner->observers, g_steal_pointer(&name), observer);
    return (draft->observer = observer) && plan_score(draft, error);
}

static bool plan_examples(const struct draft *draft, struct folds *folds, GError **error)
{
    const json_t *named = json_object_get(draft->point, "rules");
    int size = tree_int(json_object_get(draft->point, SECTION_STUDY), "train_size");
    const struct rule *rule = source_rule(draft->source, tree_text(named, "text"), error);
    for (int fold = 0; fold < study_folds(draft->source->study); fold++) {
        const struct sample *train =
            rule ? source_train(draft->source, rule, draft->seed, fold, size, error) : NULL;
        const struct sample *test = train ? source_test(draft->source, rule, fold, error) : NULL;
        if (!test) {
            g_prefix_error(error, "rule '%s': ", tree_text(named, "name"));
            return blame(draft, draft->point, "rules");
        }
        if (fold == 0)
            json_object_set_new(draft->cells, "train_size",
                                json_integer((json_int_t)train->set->count));
        if (!add_fold(draft, folds, train, test, error))
            return false;
    }
    return true;
}

static bool plan_reasoning(const struct draft *draft, GError **error)
{
    const json_t *point = draft->point;
    const char *reasoner = tree_text(point, "reasoners");
    json_t *rule = json_object_get(json_object_get(point, "rules"), "name");
    json_t *settings = choices_reasoning(draft->planner->choices,
                                         json_object_get(point, SECTION_REASONING), error);
    if (!settings || !reasoner_check(reasoner, json_object_get(point, SECTION_REASONING), error))
        return blame(draft, point, "reasoners") || blame_named(draft, SECTION_REASONING, *error);
    g_auto(Folds) folds = folds_create();
    if (!plan_examples(draft, &folds, error))
        return false;
    json_object_set(draft->cells, "rule", rule);
    json_object_set(draft->cells, "reasoner", json_object_get(point, "reasoners"));
    json_object_set(draft->cells, "facts", json_object_get(point, "facts"));
    add_swept_cells(draft, SECTION_STUDY, json_object_get(point, SECTION_STUDY), true);
    add_swept_cells(draft, SECTION_REASONING, settings, false);

    json_t *files =
        strcmp(reasoner, "external") == 0
            ? choices_command_files(draft->planner->choices, tree_text(settings, "command"))
            : NULL;
    g_autoptr(json_t) spec =
        json_pack("{si ss sO si sO*}", "version", REASONER_VERSION, "reasoner", reasoner,
                  "settings", settings, "seed", draft->seed, "files", files);
    g_autofree char *truth = g_strdup_printf("true facts, seed %d", draft->seed);
    g_autofree char *label = g_strdup_printf(
        "%s on %s, %d images, %s", reasoner, json_string_value(rule),
        tree_int(draft->cells, "train_size"), draft->observer ? draft->observer->label : truth);
    add_reported(draft,
                 (struct task){.kind = "reason",
                               .label = label,
                               .spec = spec,
                               .cost = cost_of_reasoning(folds.images)},
                 &folds);
    return true;
}

static bool choose_source(struct draft *draft, GError **error)
{
    const json_t *given = json_object_get(draft->point, SECTION_STUDY);
    const char *path = tree_text(given, "data"), *hint = tree_text(draft->point, "data_hint");
    g_autoptr(GError) cause = NULL;
    if (!(draft->source = choices_source(draft->planner->choices, given, &cause))) {
        bool missing = *hint && !g_file_test(path, G_FILE_TEST_EXISTS);
        error_input(error, "%s%s%s", cause->message, missing ? "\n" : "", missing ? hint : "");
        return blame(draft, given, "data") || blame_named(draft, SECTION_STUDY, cause);
    }
    const struct study_options *options = study_options(draft->source->study);
    g_autofree char *name = g_path_get_basename(options->data);
    json_object_set_new(draft->cells, "dataset", json_string(name));
    if (json_object_get(draft->planner->swept, SECTION_STUDY)) {
        g_autoptr(json_t) all = settings_dump(study_settings, options);
        add_swept_cells(draft, SECTION_STUDY, all, false);
    }
    return true;
}

bool planner_add(void *context, const json_t *point, const json_t **culprit, GError **error)
{
    struct planner *planner = context;
    g_autoptr(json_t) cells = json_pack("{sO}", "seed", json_object_get(point, "seeds"));
    struct draft draft = {planner, point, culprit, .seed = tree_int(point, "seeds"),
                          .cells = cells};
    const struct model_choice *model =
        choices_model(planner->choices, json_object_get(point, SECTION_MODEL), error);
    if (!model)
        return blame_named(&draft, SECTION_MODEL, *error);
    bool predicted = strcmp(tree_text(point, "facts"), "predicted") == 0;
    return choose_source(&draft, error) && (!predicted || choose_observer(&draft, model, error)) &&
           (!json_object_get(point, "rules") || plan_reasoning(&draft, error));
}
