#include "workers/runtime/plan/choices.h"

#include <string.h>

#include "base/tree.h"
#include "workers/nn/device.h"
#include "workers/perception/model.h"
#include "workers/reasoners/reasoner.h"
#include "workers/runtime/tasks/decoding.h"

struct choices {
    bool runs_here;
    GPtrArray *sources;
    GHashTable *reasonings;           /* by the address of a section's object */
    GHashTable *models, *predictions; /* by a text of all that they depend on */
    json_t *command_files;
    const char *devices[NN_DEVICE_CUDA + 1]; /* what each name has turned out to mean */
};

static void free_source(void *source)
{
    source_destroy(source);
}

static void free_model(void *model)
{
    json_decref(((struct model_choice *)model)->settings);
    g_free(model);
}

static void free_predictions(void *predictions)
{
    predictions_destroy(predictions);
}

struct choices *choices_create(bool runs_here)
{
    struct choices *choices = g_new(struct choices, 1);
    *choices = (struct choices){
        .runs_here = runs_here,
        .sources = g_ptr_array_new_with_free_func(free_source),

        .models = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_model),
        .reasonings = g_hash_table_new_full(NULL, NULL, NULL, tree_release),
        .predictions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_predictions),
        .command_files = json_object(),
    };
    return choices;
}

void choices_destroy(struct choices *choices)
{
    if (!choices)
        return;
    g_ptr_array_unref(choices->sources);

    g_hash_table_unref(choices->models);
    g_hash_table_unref(choices->reasonings);
    g_hash_table_unref(choices->predictions);
    json_decref(choices->command_files);
    g_free(choices);
}

static struct source *open_source(json_t *settings, GError **error)
{
    if (*tree_text(settings, "data") != '$')
        return source_open(settings, error);
    error_input(error, "%s: set GROUNDWORK_DATA to the folder that holds your data sets",
                tree_text(settings, "data"));
    return NULL;
}

void choices_explain_missing(const GError *cause, const char *data, const char *hint,
                             GError **error)
{
    bool missing = *hint && !g_file_test(data, G_FILE_TEST_EXISTS);
    error_input(error, "%s%s%s", cause->message, missing ? "\n" : "", missing ? hint : "");
}

struct source *choices_source(struct choices *choices, json_t *settings, const char *hint,
                              GError **error)
{
    for (guint i = choices->sources->len; i-- > 0;)
        if (json_equal(((struct source *)choices->sources->pdata[i])->settings, settings))
            return choices->sources->pdata[i];
    g_autoptr(GError) cause = NULL;
    struct source *source = open_source(settings, &cause);
    if (source)
        g_ptr_array_add(choices->sources, source);
    else
        choices_explain_missing(cause, tree_text(settings, "data"), hint, error);
    return source;
}

static bool load_model(struct model_choice *model, json_t *settings, const char *from,
                       GError **error)
{
    g_autoptr(Model) start = *from ? model_load(from, error) : NULL;
    if (*from && !(start && hash_file(from, &model->from_hash, error)))
        return false;
    if (start)
        recipe_inherit_network(settings, &start->recipe);
    if (!recipe_load(settings, &model->recipe, error))
        return false;
    if (*model->recipe.backbone) { /* downloaded now, so that compute nodes need no network */
        g_autoptr(Backbone) backbone = decoding_open_backbone(&model->recipe, error);
        if (!backbone)
            return false;
        model->backbone_hash = backbone_hash(backbone);
    }
    model->settings = settings_dump(recipe_settings, &model->recipe);
    model->from = start ? g_intern_string(from) : NULL;
    return true;
}

const struct model_choice *choices_model(struct choices *choices, const json_t *given,
                                         json_t *changes, const char *from, GError **error)
{
    g_autofree char *changed = json_dumps(changes, JSON_COMPACT);
    g_autofree char *name = g_strdup_printf("%p %s %s", (const void *)given, changed, from);
    const struct model_choice *known = g_hash_table_lookup(choices->models, name);
    if (known)
        return known;
    g_autoptr(json_t) settings = json_copy((json_t *)given);
    json_object_update(settings, changes);
    g_autofree struct model_choice *model = g_new0(struct model_choice, 1);
    if (!load_model(model, settings, from, error))
        return NULL;
    g_hash_table_insert(choices->models, g_steal_pointer(&name), model);
    return g_steal_pointer(&model);
}

json_t *choices_reasoning(struct choices *choices, const json_t *given, GError **error)
{
    json_t *known = g_hash_table_lookup(choices->reasonings, given);
    if (known)
        return known;
    g_autoptr(json_t) all = json_copy((json_t *)given);
    for (const struct setting *setting = reasoner_settings; setting->name; setting++) {
        g_autoptr(json_t) fallback = json_string(setting->fallback);
        if (!json_object_get(all, setting->name) &&
            json_object_set_new(all, setting->name, setting_check(setting, fallback, error)) != 0)
            return NULL;
    }
    g_hash_table_insert(choices->reasonings, (void *)given, all);
    return g_steal_pointer(&all);
}

json_t *choices_command_files(struct choices *choices, const char *command)
{
    json_t *hashes = json_object_get(choices->command_files, command);
    if (hashes)
        return hashes;
    json_object_set_new(choices->command_files, command, hashes = json_array());
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(command, NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        g_autofree char *path = word == words ? g_find_program_in_path(*word) : g_strdup(*word);
        struct hash hash;
        if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR) && hash_file(path, &hash, NULL))
            json_array_append_new(hashes, json_string(hash.text));
    }
    return hashes;
}

const char *choices_device(struct choices *choices, const char *name, GError **error)
{
    enum nn_device asked = NN_DEVICE_AUTO, chosen;
    while (strcmp(nn_device_names[asked], name) != 0)
        asked++;
    if (asked != NN_DEVICE_AUTO && !choices->runs_here)
        return nn_device_names[asked];
    if (!choices->devices[asked] && nn_device_choose(name, &chosen, error))
        choices->devices[asked] = nn_device_names[chosen];
    return choices->devices[asked];
}

const struct predictions *choices_predictions(struct choices *choices, const struct source *source,
                                              const char *path, GError **error)
{
    g_autofree char *name = g_strdup_printf("%p %s", (const void *)source, path);
    struct predictions *predictions = g_hash_table_lookup(choices->predictions, name);
    if (!predictions && (predictions = predictions_read(path, study_schema(source->study), error)))
        g_hash_table_insert(choices->predictions, g_steal_pointer(&name), predictions);
    return predictions;
}

/* `hash` depends on the seeds, while `contents` and `tests` tell whether two runs had the same
 * data. */
static json_t *describe_source(struct source *source)
{
    const struct dataset *base = study_base(source->study);
    json_t *entry =
        json_pack("{ss ss sO si ss s{}}", "path", study_options(source->study)->data, "layout",
                  study_layout(source->study), "settings", source->settings, "folds",
                  study_folds(source->study), "hash", source_digest(source).text, "tests");
    if (base)
        json_object_update_new(entry, json_pack("{sI ss}", "images",
                                                (json_int_t)dataset_truth(base)->scene_count,
                                                "contents", dataset_hash(base).text));
    GHashTableIter each;
    void *text, *rule;
    for (g_hash_table_iter_init(&each, source->rules);
         g_hash_table_iter_next(&each, &text, &rule);) {
        const struct sample *test = source_test(source, rule, 0, NULL);
        if (test)
            json_object_set_new(json_object_get(entry, "tests"), text,
                                json_string(test->set->hash.text));
    }
    return entry;
}

json_t *choices_describe(const struct choices *choices)
{
    json_t *all = json_array();
    for (guint i = 0; i < choices->sources->len; i++)
        json_array_append_new(all, describe_source(choices->sources->pdata[i]));
    g_autoptr(GList) files = g_hash_table_get_values(choices->predictions);
    for (GList *each = files; each; each = each->next) {
        const struct predictions *file = each->data;
        json_array_append_new(all,
                              json_pack("{ss ss}", "path", file->path, "hash", file->hash.text));
    }
    return all;
}
