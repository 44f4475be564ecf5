/* The official CLEVR layout: scenes/CLEVR_PART_scenes.json beside images/PART/. Without the
 * images, or given a scene file alone, the annotations are still read. */
#include <string.h>

#include "workers/data/readers/reader.h"
#include "workers/data/readers/scene_file.h"
#include "workers/data/words.h"

struct loading {
    struct dataset *dataset;
    enum dataset_part part;
    const char *images; /* the part's folder, or NULL */
    GHashTable *listed; /* the images that the part's scenes name */
};

static char *scene_path(const char *root, enum dataset_part part)
{
    g_autofree char *name = g_strdup_printf("CLEVR_%s_scenes.json", dataset_part_names[part]);
    return g_build_filename(root, "scenes", name, NULL);
}

static char *image_folder(const char *root, enum dataset_part part)
{
    return g_build_filename(root, "images", dataset_part_names[part], NULL);
}

static bool named_as_clevr(const char *path)
{
    return g_str_has_prefix(strrchr(path, '/'), "/CLEVR_");
}

/* Its images alone suffice, so that a lost scene file is named. */
static bool has_part(const char *root, enum dataset_part part)
{
    g_autofree char *scenes = scene_path(root, part), *folder = image_folder(root, part);
    if (g_file_test(scenes, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GPtrArray) images = reader_files(folder, 0, named_as_clevr);
    return images->len;
}

/* The folder itself, or the one that the official archive unpacks to. */
static char *find_root(const char *path)
{
    char *inner = g_build_filename(path, "CLEVR_v1.0", NULL);
    if (g_file_test(inner, G_FILE_TEST_IS_DIR))
        return inner;
    g_free(inner);
    return g_strdup(path);
}

/* Any JSON file that does not look like COCO's, so that a damaged one is explained. */
static bool is_scene_file(const char *path)
{
    return words_end_in(path, WORDS(".json")) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           (reader_starts_with_any(path, WORDS("\"image_filename\"")) ||
            !reader_coco.recognises(path));
}

static bool recognises(const char *path)
{
    g_autofree char *root = find_root(path);
    return is_scene_file(path) || has_part(root, DATASET_TRAIN) || has_part(root, DATASET_VAL);
}

static bool add_image(struct loading *loading, const char *file, const struct scene_record *record,
                      GError **error)
{
    struct dataset *dataset = loading->dataset;
    struct dataset_entry entry = {file, .part = loading->part, .has_objects = record->annotated};
    if (!dataset_add(dataset, entry, error))
        return false;
    struct image_size size = file ? dataset->size : (struct image_size){CLEVR_WIDTH, CLEVR_HEIGHT};
    clevr_add_scene(dataset->truth, record->objects, record->count, size.width, size.height);
    return true;
}

static bool add_scene(void *context, const struct scene_record *record, GError **error)
{
    struct loading *loading = context;
    if (!g_hash_table_add(loading->listed, g_strdup(record->image)))
        return error_input(error, "an earlier scene also describes %s", record->image);
    g_autofree char *file =
        loading->images ? g_build_filename(loading->images, record->image, NULL) : NULL;
    return add_image(loading, file, record, error);
}

/* Images that no scene describes can still be trained on without labels. */
static bool add_unlisted(struct loading *loading, GError **error)
{
    static const struct scene_record nothing;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!image_find(loading->images, files, error))
        return false;
    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *name = g_path_get_basename(files->pdata[i]);
        if (!g_hash_table_contains(loading->listed, name) &&
            !add_image(loading, files->pdata[i], &nothing, error))
            return false;
    }
    return true;
}

static bool load_part(struct dataset *dataset, enum dataset_part part, const char *scenes,
                      const char *images, GError **error)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct loading loading = {dataset, part, images, listed};
    return scene_file_read(scenes, false, add_scene, &loading, error) &&
           (!images || add_unlisted(&loading, error));
}

static bool load_folder(struct dataset *dataset, GError **error)
{
    g_autofree char *root = find_root(dataset->path);
    g_autofree char *all_images = g_build_filename(root, "images", NULL);
    g_autofree char *test_images = g_build_filename(all_images, "test", NULL);
    bool with_images = g_file_test(all_images, G_FILE_TEST_EXISTS);
    for (enum dataset_part part = 0; part < DATASET_TEST; part++) {
        g_autofree char *scenes = scene_path(root, part), *images = image_folder(root, part);
        if (has_part(root, part) &&
            !load_part(dataset, part, scenes, with_images ? images : NULL, error))
            return false;
    }
    if (g_file_test(test_images, G_FILE_TEST_IS_DIR))
        dataset_note(dataset, "images/test has no annotations and is not used");
    return true;
}

static bool load(struct dataset *dataset, GError **error)
{
    g_autoptr(Schema) schema = clevr_schema();
    dataset->truth = facts_create(schema);
    if (!(is_scene_file(dataset->path)
              ? load_part(dataset, DATASET_TRAIN, dataset->path, NULL, error)
              : load_folder(dataset, error)))
        return false;
    return dataset->entries->len || error_input(error, "%s: holds no scenes", dataset->path);
}

const struct reader reader_clevr = {
    .layout = "CLEVR",
    .expected = "a folder with scenes/CLEVR_train_scenes.json and images/train/, or a scene file",
    .recognises = recognises,
    .load = load,
};
