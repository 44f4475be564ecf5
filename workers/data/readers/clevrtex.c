/* ClevrTex: a JSON file beside each image, in numbered folders. Its shapes, sizes and materials
 * differ between variants and versions, so the vocabulary is taken from the files. */
#include <string.h>

#include "workers/data/clevr.h"
#include "workers/data/readers/inference.h"
#include "workers/data/words.h"

struct placement {
    size_t image;
    double x, y, column, row;
};

struct loading {
    struct dataset *dataset;
    struct tabular *objects;
    GArray *placements; /* one for each row of `objects` */
    float right[2];     /* the first scene's direction */
};

static bool named_as_scene(const char *path)
{
    const char *name = strrchr(path, '/');
    return name && g_str_has_prefix(name, "/CLEVRTEX") && words_end_in(name, WORDS(".json"));
}

static bool recognises(const char *path)
{
    g_autoptr(GPtrArray) files = reader_files(path, 2, named_as_scene);
    return files->len;
}

/* The name without its number and ending, such as CLEVRTEX_full. */
static char *variant_of(const char *path)
{
    const char *name = strrchr(path, '/') + 1, *end = strrchr(name, '_');
    return g_strndup(name, end ? (size_t)(end - name) : 0);
}

static bool add_object(struct loading *loading, const char *path, size_t index, json_t *object,
                       GError **error)
{
    struct placement placement = {.image = loading->dataset->entries->len - 1};
    g_autofree char *place = g_strdup_printf("%s: object %zu", path, index + 1);
    size_t row = tabular_add_row(loading->objects, place);
    json_error_t fault;
    if (json_unpack_ex(object, &fault, 0, "{s[FF] s[FF]}", "3d_coords", &placement.x, &placement.y,
                       "pixel_coords", &placement.column, &placement.row) != 0)
        return error_input(error, "%s: %s", place, fault.text);
    g_array_append_val(loading->placements, placement);
    /* Only where the background alone varies do objects show the colour that they are given. */
    bool colored = strstr(strrchr(path, '/'), "_vbg_");
    for (const char *const *name = WORDS("color", "material", "shape", "size"); *name; name++)
        if ((colored || !g_str_equal(*name, "color")) &&
            !inference_set_json(loading->objects, row, *name, json_object_get(object, *name),
                                error))
            return false;
    return true;
}

static bool add_scene(struct loading *loading, const char *path, enum dataset_part part,
                      GError **error)
{
    g_autoptr(json_t) scene = reader_json(path, error);
    if (!scene)
        return false;
    json_t *objects = json_object_get(scene, "objects"), *object;
    if (!json_is_array(objects) || json_array_size(objects) > FACTS_MAX_OBJECTS)
        return error_input(error, "%s: expected a list of at most %d objects", path,
                           FACTS_MAX_OBJECTS);
    double x, y;
    if (!loading->dataset->entries->len &&
        json_unpack(scene, "{s{s[FF]}}", "directions", "right", &x, &y) == 0)
        memcpy(loading->right, (float[]){(float)x, (float)y}, sizeof loading->right);
    g_autofree char *image =
        g_strdup_printf("%.*s.png", (int)(strlen(path) - strlen(".json")), path);
    if (!dataset_add(loading->dataset,
                     (struct dataset_entry){image, .part = part, .has_objects = true}, error))
        return false;
    size_t index;
    json_array_foreach (objects, index, object)
        if (!add_object(loading, path, index, object, error))
            return false;
    return true;
}

static bool fill_truth(const struct loading *loading, GError **error)
{
    struct dataset *dataset = loading->dataset;
    g_autoptr(Schema) schema = schema_create();
    g_autoptr(Inference) columns =
        inference_read(loading->objects, CONCEPT_OF_OBJECT, schema, dataset, error);
    if (!columns)
        return false;
    int position = clevr_add_position(schema, loading->right);
    dataset->truth = facts_create(schema);
    const struct placement *placements = (const struct placement *)loading->placements->data;
    for (size_t image = 0, first = 0; image < dataset->entries->len; image++) {
        int count = 0;
        while (first + count < loading->placements->len && placements[first + count].image == image)
            count++;
        facts_add_scene(dataset->truth, count);
        for (int i = 0; i < count; i++, first++) {
            float *row = facts_object(dataset->truth, image, i);
            inference_fill(columns, first, row);
            row[OBJECT_PRESENCE] = 1;
            row[OBJECT_X] = (float)(placements[first].column / dataset->size.width);
            row[OBJECT_Y] = (float)(placements[first].row / dataset->size.height);
            row[schema->concepts[position].column + POSITION_X] = (float)placements[first].x;
            row[schema->concepts[position].column + POSITION_Y] = (float)placements[first].y;
        }
    }
    return true;
}

static int by_file_name(const void *a, const void *b)
{
    return strcmp(strrchr(*(const char *const *)a, '/'), strrchr(*(const char *const *)b, '/'));
}

static bool load(struct dataset *dataset, GError **error)
{
    g_autoptr(GPtrArray) files = reader_files(dataset->path, 2, named_as_scene);
    g_ptr_array_sort(files, by_file_name);
    g_autofree char *variant = variant_of(files->pdata[0]),
                    *last = variant_of(files->pdata[files->len - 1]);
    if (!g_str_equal(variant, last))
        return error_input(error, "%s: holds both %s and %s; give the folder of one", dataset->path,
                           variant, last);
    g_autoptr(Tabular) objects = tabular_create(dataset->path);
    g_autoptr(GArray) placements = g_array_new(FALSE, FALSE, sizeof(struct placement));
    struct loading loading = {dataset, objects, placements, {CLEVR_RIGHT_X, CLEVR_RIGHT_Y}};
    /* The first tenth is for testing and the second for validation, except in one variant. */
    size_t total = g_str_has_suffix(variant, "_outd") ? 0 : files->len;
    for (size_t i = 0; i < files->len; i++) {
        enum dataset_part part = i < total / 10  ? DATASET_TEST
                                 : i < total / 5 ? DATASET_VAL
                                                 : DATASET_TRAIN;
        if (!add_scene(&loading, files->pdata[i], part, error))
            return false;
    }
    return fill_truth(&loading, error);
}

const struct reader reader_clevrtex = {
    .layout = "ClevrTex",
    .expected = "a folder with 0/CLEVRTEX_VARIANT_000000.json and .png",
    .recognises = recognises,
    .load = load,
};
