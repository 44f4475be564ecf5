#include "workers/runtime/tasks/importing.h"

#include <string.h>

#include "base/tree.h"
#include "logic/facts_text.h"
#include "workers/runtime/tasks/inputs.h"

/* The path may have been written on any system. */
static const char *name_in(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}

static bool index_names(struct predictions *predictions, const GPtrArray *images, GError **error)
{
    for (guint i = 0; i < images->len; i++) {
        const char *name = name_in(images->pdata[i]);
        if (!g_hash_table_insert(predictions->by_name, g_strdup(name), GUINT_TO_POINTER(i + 1)))
            return error_input(error, "%s: two lines are about an image called %s",
                               predictions->path, name);
    }
    return true;
}

struct predictions *predictions_read(const char *path, const struct schema *schema, GError **error)
{
    struct predictions *predictions = g_new0(struct predictions, 1);
    predictions->path = g_strdup(path);
    predictions->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func(g_free);
    if (!(predictions->facts = facts_text_read(path, schema, NULL, 1, images, error)) ||
        !hash_file(path, &predictions->hash, error) || !index_names(predictions, images, error))
        g_clear_pointer(&predictions, predictions_destroy);
    return predictions;
}

void predictions_destroy(struct predictions *predictions)
{
    if (!predictions)
        return;
    facts_destroy(predictions->facts);
    g_hash_table_unref(predictions->by_name);
    g_free(predictions->path);
    g_free(predictions);
}

struct facts *predictions_select(const struct predictions *predictions, const struct study *study,
                                 const struct image_set *set, GError **error)
{
    g_autoptr(Dataset) dataset = study_dataset(study, set->keys, set->count, error);
    if (!dataset)
        return NULL;
    g_autoptr(Facts) facts = facts_create(study_schema(study));
    for (size_t i = 0; i < set->count; i++) {
        const char *file = dataset_file(dataset, i);
        guint scene =
            file ? GPOINTER_TO_UINT(g_hash_table_lookup(predictions->by_name, name_in(file))) : 0;
        if (!scene) {
            error_input(error, "%s: no line is about %s", predictions->path,
                        file ? file : "the job's data, which has no image files");
            return NULL;
        }
        facts_copy_scene(facts, predictions->facts, scene - 1);
    }
    struct image_size size = dataset_image_size(dataset);
    for (size_t i = 0; i < facts->object_count; i++) {
        float *row = facts->objects + i * facts->schema->object_width;
        row[OBJECT_X] /= (float)size.width;
        row[OBJECT_Y] /= (float)size.height;
    }
    return g_steal_pointer(&facts);
}

/* A large file serves many pieces, so the last one stays loaded. */
static const struct predictions *load(const struct errand *errand, const struct schema *schema,
                                      GError **error)
{
    static struct predictions *loaded;
    const char *hash = tree_text(errand->spec, "model"), *path = tree_text(errand->inputs, "file");
    if (!loaded || strcmp(loaded->hash.text, hash) != 0 ||
        !schema_equal(loaded->facts->schema, schema)) {
        predictions_destroy(loaded);
        loaded = predictions_read(path, schema, error);
    }
    if (!loaded || strcmp(loaded->hash.text, hash) == 0)
        return loaded;
    error_input(error, "%s has changed since the run began", path);
    return NULL;
}

json_t *importing_run(struct errand *errand, GError **error)
{
    const struct study *study = inputs_study(errand->inputs, error);
    const struct predictions *predictions = study ? load(errand, study_schema(study), error) : NULL;
    if (!predictions)
        return NULL;
    g_autoptr(ImageSet) set =
        inputs_unpack_set(study, json_object_get(errand->inputs, "images"), error);
    g_autoptr(Facts) facts = set ? predictions_select(predictions, study, set, error) : NULL;
    if (!facts || !errand_stream(errand, facts, set->keys, error))
        return NULL;
    return json_pack("{ss}", "file", SHARD_FILE);
}
