/* CLEVR-Hans3 and CLEVR-Hans7: CLEVR's scenes, each with a class, in
 * PART/CLEVR_HANS_scenes_PART.json beside PART/images/. Objects that the list lacks are looked for
 * in PART/scenes/. */
#include <string.h>

#include "workers/data/readers/reader.h"
#include "workers/data/readers/scene_file.h"
#include "workers/data/recast.h"

struct loading {
    struct dataset *dataset;
    enum dataset_part part;
    const char *folder; /* the part's */
    GArray *classes;    /* of int: one for each image */
};

static char *scene_path(const char *root, enum dataset_part part)
{
    const char *name = dataset_part_names[part];
    return g_strdup_printf("%s/%s/CLEVR_HANS_scenes_%s.json", root, name, name);
}

static bool recognises(const char *path)
{
    bool found = false;
    for (enum dataset_part part = 0; part < DATASET_PARTS; part++) {
        g_autofree char *scenes = scene_path(path, part);
        found |= g_file_test(scenes, G_FILE_TEST_EXISTS);
    }
    return found;
}

static bool copy_record(void *copy, const struct scene_record *record, G_GNUC_UNUSED GError **error)
{
    *(struct scene_record *)copy = *record;
    return true;
}

static bool add_scene(void *context, const struct scene_record *record, GError **error)
{
    const struct loading *loading = context;
    struct dataset *dataset = loading->dataset;
    const char *ending = strrchr(record->image, '.');
    int stem = (int)(ending ? (size_t)(ending - record->image) : strlen(record->image));
    g_autofree char *file = g_build_filename(loading->folder, "images", record->image, NULL);
    g_autofree char *single =
        g_strdup_printf("%s/scenes/%.*s.json", loading->folder, stem, record->image);
    struct scene_record full = *record;
    if (!record->annotated && g_file_test(single, G_FILE_TEST_EXISTS) &&
        !scene_file_read(single, true, copy_record, &full, error))
        return false;
    struct dataset_entry entry = {file, .part = loading->part, .has_objects = full.annotated};
    if (!dataset_add(dataset, entry, error))
        return false;
    clevr_add_scene(dataset->truth, full.objects, full.count, dataset->size.width,
                    dataset->size.height);
    g_array_append_vals(loading->classes, &record->class, 1);
    return true;
}

static void add_classes(struct dataset *dataset, const GArray *classes)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (unsigned i = 0; i < classes->len; i++)
        while ((int)names->len <= MAX(g_array_index(classes, int, i), 0))
            g_ptr_array_add(names, g_strdup_printf("%u", names->len));
    g_autoptr(Schema) schema = clevr_schema();
    schema_add_concept(schema, "class", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       (const char *const *)names->pdata);
    g_autoptr(Facts) objects = dataset->truth;
    dataset->truth = recast_facts(objects, schema);
    for (unsigned i = 0; i < classes->len; i++)
        if (g_array_index(classes, int, i) >= 0)
            facts_image(dataset->truth, i)[g_array_index(classes, int, i)] = 1;
    dataset->usual_target = "class";
}

static bool load(struct dataset *dataset, GError **error)
{
    g_autoptr(Schema) schema = clevr_schema();
    g_autoptr(GArray) classes = g_array_new(FALSE, FALSE, sizeof(int));
    dataset->truth = facts_create(schema);
    for (enum dataset_part part = 0; part < DATASET_PARTS; part++) {
        g_autofree char *folder = g_build_filename(dataset->path, dataset_part_names[part], NULL);
        g_autofree char *scenes = scene_path(dataset->path, part);
        struct loading loading = {dataset, part, folder, classes};
        if (g_file_test(folder, G_FILE_TEST_IS_DIR) &&
            !scene_file_read(scenes, false, add_scene, &loading, error))
            return false;
    }
    if (!classes->len)
        return error_input(error, "%s: holds no scenes", dataset->path);
    add_classes(dataset, classes);
    return true;
}

const struct reader reader_clevr_hans = {
    .layout = "CLEVR-Hans",
    .expected = "a folder with train/CLEVR_HANS_scenes_train.json and train/images/",
    .recognises = recognises,
    .load = load,
};
