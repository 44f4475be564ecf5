#include "workers/perception/diagnostics/arrays.h"

#include "base/tree.h"
#include "workers/perception/diagnostics/describe.h"
#include "workers/perception/diagnostics/matching.h"
#include "workers/perception/diagnostics/names.h"
#include "workers/perception/diagnostics/npy.h"
#include "workers/perception/diagnostics/scatter.h"
#include "workers/perception/umap/umap.h"

enum { FORMAT = 1, UMAP_SEED = 0 };

/* The arrays of one concept. Each is NULL if it is not wanted, or is another concept's. */
struct column {
    struct npy *predicted, *truth, *latent, *umap;
    int latent_width;
    GArray *latents, *values; /* of the rows that have a latent, for the map */
    float *places;
    const struct column *owner; /* of its latent and map */
    json_t *entry;              /* in the index */
};

struct arrays {
    char *folder;
    struct schema *schema;
    struct arrays_options options;
    json_t *index;
    GHashTable *stems;
    GPtrArray *files;
    struct npy *image, *presence, *centre;
    struct column *columns;
};

/* Starts STEM.ROLE.npy, and names it in `entry`. */
static struct npy *start_file(struct arrays *arrays, json_t *entry, const char *stem,
                              const char *role, enum npy_type type, int width)
{
    g_autofree char *name = g_strjoin(".", stem, role, "npy", NULL);
    g_autofree char *path = g_build_filename(arrays->folder, name, NULL);
    struct npy *file = npy_create(path, type, width);
    json_object_set_new(entry, role, json_string(name));
    g_ptr_array_add(arrays->files, file);
    return file;
}

static void start_latent(struct arrays *arrays, int concept, const char *own_stem,
                         const struct insides *insides)
{
    const struct schema_concept *concepts = arrays->schema->concepts;
    struct column *column = &arrays->columns[concept];
    bool shared = insides_share_latents(insides);
    int owner = shared ? 0 : concept;
    while (concepts[owner].scope != concepts[concept].scope)
        owner++;
    column->owner = &arrays->columns[owner];
    column->values = g_array_new(FALSE, FALSE, sizeof(float));
    if (owner != concept) {
        json_object_update_missing(column->entry, column->owner->entry);
        return;
    }
    const char *stem = !shared                                       ? own_stem
                       : concepts[concept].scope == CONCEPT_OF_IMAGE ? "images"
                                                                     : "objects";
    column->latent_width = insides_latent_width(insides, concept);
    column->latent =
        start_file(arrays, column->entry, stem, "latent", NPY_FLOAT, column->latent_width);
    if (!arrays->options.mapped || (!shared && concepts[concept].kind == CONCEPT_POSITION))
        return;
    column->umap = start_file(arrays, column->entry, stem, "umap", NPY_FLOAT, 2);
    column->latents = g_array_new(FALSE, FALSE, (guint)sizeof(float) * column->latent_width);
}

static json_t *start_column(struct arrays *arrays, int concept, const struct insides *insides)
{
    const struct schema_concept *entry = &arrays->schema->concepts[concept];
    struct column *column = &arrays->columns[concept];
    const char *stem = names_claim(arrays->stems, entry->name);
    column->entry = describe_concept(arrays->schema, concept);
    column->predicted =
        start_file(arrays, column->entry, stem, "predicted", NPY_FLOAT, entry->width);
    if (arrays->options.annotated)
        column->truth = start_file(arrays, column->entry, stem, "truth", NPY_FLOAT, entry->width);
    if (insides)
        start_latent(arrays, concept, stem, insides);
    return column->entry;
}

struct arrays *arrays_create(const char *folder, const struct schema *schema,
                             const struct insides *insides, struct arrays_options options)
{
    json_t *objects = json_object(), *concepts = json_array();
    struct arrays *arrays = g_new(struct arrays, 1);
    *arrays = (struct arrays){.folder = g_strdup(folder),
                              .schema = schema_ref(schema),
                              .options = options,
                              .index = json_pack("{si s[] so so}", "format", FORMAT, "images",
                                                 "objects", objects, "concepts", concepts),
                              .stems = names_create(),
                              .files = g_ptr_array_new_with_free_func((GDestroyNotify)npy_destroy),
                              .columns = g_new0(struct column, schema->concept_count)};
    arrays->image = start_file(arrays, objects, "objects", "image", NPY_INT, 0);
    arrays->presence = start_file(arrays, objects, "objects", "presence", NPY_FLOAT, 0);
    arrays->centre = start_file(arrays, objects, "objects", "centre", NPY_FLOAT, 2);
    for (int c = 0; c < schema->concept_count; c++)
        json_array_append_new(concepts, start_column(arrays, c, insides));
    return arrays;
}

void arrays_destroy(struct arrays *arrays)
{
    if (!arrays)
        return;
    for (int c = 0; c < arrays->schema->concept_count; c++) {
        g_clear_pointer(&arrays->columns[c].latents, g_array_unref);
        g_clear_pointer(&arrays->columns[c].values, g_array_unref);
        g_free(arrays->columns[c].places);
    }
    g_free(arrays->columns);
    g_ptr_array_unref(arrays->files);
    g_hash_table_unref(arrays->stems);
    json_decref(arrays->index);
    schema_unref(arrays->schema);
    g_free(arrays->folder);
    g_free(arrays);
}

static void add_latent(struct column *column, const float *latent)
{
    npy_add(column->latent, latent);
    if (!column->latents)
        return;
    g_array_set_size(column->latents, column->latents->len + 1);
    float *kept = (float *)(void *)column->latents->data +
                  (size_t)(column->latents->len - 1) * column->latent_width;
    for (int i = 0; i < column->latent_width; i++)
        kept[i] = latent ? latent[i] : NAN;
}

static void add_row(struct arrays *arrays, struct arrays_scene scene, enum concept_scope scope,
                    int object, struct match match)
{
    for (int c = 0; c < arrays->schema->concept_count; c++) {
        const struct schema_concept *entry = &arrays->schema->concepts[c];
        struct column *column = &arrays->columns[c];
        if (entry->scope != scope)
            continue;
        bool known = matching_knows(entry, match.actual);
        npy_add(column->predicted, match.row + entry->column);
        if (column->truth)
            npy_add(column->truth, known ? match.actual + entry->column : NULL);
        if (!scene.insides)
            continue;
        if (column->latent)
            add_latent(column, insides_latent(scene.insides, c, scene.scene, object));
        float value = !known                               ? NAN
                      : entry->kind == CONCEPT_CATEGORICAL ? (float)facts_value(entry, match.actual)
                                                           : match.actual[entry->column];
        if (column->truth)
            g_array_append_val(column->values, value);
    }
}

void arrays_add(struct arrays *arrays, struct arrays_scene scene)
{
    json_t *images = json_object_get(arrays->index, "images");
    int32_t image = (int32_t)json_array_size(images);
    json_array_append_new(images, tree_string(scene.name));
    struct matching matching = {0};
    if (scene.truth)
        matching_find(&matching, scene.truth, scene.predicted, scene.scene, FACTS_PRESENT);
    matching.whole.row = facts_image(scene.predicted, scene.scene);
    add_row(arrays, scene, CONCEPT_OF_IMAGE, 0, matching.whole);
    for (int i = 0; i < facts_objects_in(scene.predicted, scene.scene); i++) {
        struct match match = {matching.objects[i].actual,
                              facts_object(scene.predicted, scene.scene, i)};
        if (!match_is_present(match) && !arrays->options.doubtful)
            continue;
        npy_add(arrays->image, &image);
        npy_add(arrays->presence, match.row + OBJECT_PRESENCE);
        npy_add(arrays->centre, match.row + OBJECT_X);
        add_row(arrays, scene, CONCEPT_OF_OBJECT, i, match);
    }
}

static void map_column(struct column *column, int threads)
{
    column->places = umap_embed((const float *)(void *)column->latents->data, column->latents->len,
                                column->latent_width, UMAP_SEED, threads);
    for (size_t row = 0; row < column->latents->len; row++)
        npy_add(column->umap, column->places + 2 * row);
}

json_t *arrays_finish(struct arrays *arrays, GError **error)
{
    g_autoptr(json_t) maps = json_array();
    for (int c = 0; c < arrays->schema->concept_count; c++) {
        struct column *column = &arrays->columns[c];
        if (column->umap)
            map_column(column, arrays->options.threads);
        if (column->owner && column->owner->places && column->values->len > 0 &&
            arrays->schema->concepts[c].kind != CONCEPT_POSITION)
            json_array_append_new(maps, scatter_describe(arrays->schema, c, column->owner->places,
                                                         (float *)(void *)column->values->data,
                                                         column->values->len));
    }
    for (guint i = 0; i < arrays->files->len; i++)
        if (!npy_finish(arrays->files->pdata[i], error))
            return NULL;
    if (json_array_size(maps) > 0)
        json_object_set(arrays->index, "maps", maps);
    return json_incref(arrays->index);
}
