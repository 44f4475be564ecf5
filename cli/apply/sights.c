#include "cli/apply/sights.h"

#include "base/cores.h"

struct sights {
    const GPtrArray *files;
    GHashTable *by_model; /* of struct viewing */
};

struct viewing {
    struct facts *facts;
    GArray *sizes;
    perceiver_sink *sink; /* the first one, with its context */
    void *context;
};

static void free_viewing(void *data)
{
    struct viewing *viewing = data;
    facts_destroy(viewing->facts);
    g_array_unref(viewing->sizes);
    g_free(viewing);
}

struct sights *sights_create(const GPtrArray *files)
{
    struct sights *sights = g_new(struct sights, 1);
    *sights = (struct sights){files,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_viewing)};
    return sights;
}

void sights_destroy(struct sights *sights)
{
    g_hash_table_unref(sights->by_model);
    g_free(sights);
}

static bool keep_and_show(void *context, char *const *paths, const struct image_size *sizes,
                          const struct facts *facts, GError **error)
{
    struct viewing *viewing = context;
    for (size_t scene = 0; scene < facts->scene_count; scene++)
        facts_copy_scene(viewing->facts, facts, scene);
    g_array_append_vals(viewing->sizes, sizes, (guint)facts->scene_count);
    return viewing->sink(viewing->context, paths, sizes, facts, error);
}

bool sights_show(struct sights *sights, const char *model_path, perceiver_sink *sink, void *context,
                 GError **error)
{
    char *const *paths = (char *const *)sights->files->pdata;
    struct viewing *viewing = g_hash_table_lookup(sights->by_model, model_path);
    if (viewing)
        return sink(context, paths, (const struct image_size *)(void *)viewing->sizes->data,
                    viewing->facts, error);
    g_autoptr(Perceiver) perceiver =
        perceiver_open(model_path, NN_DEVICE_CPU, cores_available(), error);
    if (!perceiver)
        return false;
    viewing = g_new(struct viewing, 1);
    *viewing =
        (struct viewing){facts_create(perceiver_schema(perceiver)),
                         g_array_new(FALSE, FALSE, sizeof(struct image_size)), sink, context};
    g_hash_table_insert(sights->by_model, g_strdup(model_path), viewing);
    return perceiver_run_files(perceiver, paths, sights->files->len, keep_and_show, viewing, error);
}
