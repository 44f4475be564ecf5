#include "workers/runtime/plan/choices.h"

#include <string.h>

#include "proto/tree.h"
#include "workers/nn/device.h"
#include "workers/reasoners/reasoner.h"

struct choices {
    bool runs_here;
    GPtrArray *sources;
    GHashTable *source_of, *models, *reasonings; /* by the address of a section's object */
    GHashTable *predictions;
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

static void release_tree(void *tree)
{
    json_decref(tree);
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
        .source_of = g_hash_table_new(NULL, NULL),
        .models = g_hash_table_new_full(NULL, NULL, NULL, free_model),
        .reasonings = g_hash_table_new_full(NULL, NULL, NULL, release_tree),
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
    g_hash_table_unref(choices->source_of);
    g_hash_table_unref(choices->models);
    g_hash_table_unref(choices->reasonings);
    g_hash_table_unref(choices->predictions);
    json_decref(choices->command_files);
    g_free(choices);
}

static struct source *find_or_open(struct choices *choices, json_t *settings, GError **error)
{
    for (guint i = 0; i < choices->sources->len; i++)
        if (json_equal(((struct source *)choices->sources->pdata[i])->settings, settings))
            return choices->sources->pdata[i];
    if (*tree_text(settings, "data") == '$') {
        error_input(error, "%s: set GROUNDWORK_DATA to the folder that holds your data sets",
                    tree_text(settings, "data"));
        return NULL;
    }
    struct source *source = source_open(settings, error);
    if (source)
        g_ptr_array_add(choices->sources, source);
    return source;
}

struct source *choices_source(struct choices *choices, const json_t *given, GError **error)
{
    struct source *source = g_hash_table_lookup(choices->source_of, given);
    if (source)
        return source;
    /* Sizes are asked for one by one, so that they share their images and their models. */
    g_autoptr(json_t) settings = json_copy((json_t *)given);
    json_object_del(settings, "train_size");
    if ((source = find_or_open(choices, settings, error)))
        g_hash_table_insert(choices->source_of, (void *)given, source);
    return source;
}

const struct model_choice *choices_model(struct choices *choices, const json_t *given,
                                         GError **error)
{
    struct model_choice *model = g_hash_table_lookup(choices->models, given);
    struct recipe recipe;
    if (model || !recipe_load(given, &recipe, error))
        return model;
    model = g_new(struct model_choice, 1);
    *model = (struct model_choice){recipe, settings_dump(recipe_settings, &recipe)};
    g_hash_table_insert(choices->models, (void *)given, model);
    return model;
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

json_t *choices_describe(const struct choices *choices)
{
    json_t *all = json_array();
    for (guint i = 0; i < choices->sources->len; i++) {
        const struct source *source = choices->sources->pdata[i];
        json_array_append_new(all, json_pack("{ss sO si ss}", "path",
                                             study_options(source->study)->data, "settings",
                                             source->settings, "folds", study_folds(source->study),
                                             "hash", source_digest(source).text));
    }
    g_autoptr(GList) files = g_hash_table_get_values(choices->predictions);
    for (GList *each = files; each; each = each->next) {
        const struct predictions *file = each->data;
        json_array_append_new(all,
                              json_pack("{ss ss}", "path", file->path, "hash", file->hash.text));
    }
    return all;
}
