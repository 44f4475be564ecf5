#include "workers/data/synth.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/parallel.h"
#include "workers/data/readers/rendered.h"
#include "workers/data/render/render.h"

/* Nine digits bring every float back unchanged. */
#define JSON_STYLE (JSON_COMPACT | JSON_REAL_PRECISION(9))

struct writing {
    const struct synth_request *request;
    enum dataset_part part;
    const char *name; /* the part's */
};

static void sample(const struct writing *writing, size_t index, struct scene *scene)
{
    uint32_t stream = writing->part == DATASET_TRAIN ? RENDERED_TRAIN : RENDERED_TEST;
    scene_sample(scene, writing->request->seed, rendered_key(stream, (uint32_t)index));
}

static char *image_name(const struct writing *writing, size_t index)
{
    return g_strdup_printf("CLEVR_%s_%06zu.png", writing->name, index);
}

static bool write_image(void *context, size_t index, GError **error)
{
    const struct writing *writing = context;
    const struct image_size size = {CLEVR_WIDTH, CLEVR_HEIGHT};
    struct scene scene;
    sample(writing, index, &scene);
    g_autofree uint8_t *rgb = g_malloc(image_bytes(size));
    render_scene(&scene, size, rgb);
    g_autofree char *name = image_name(writing, index);
    g_autofree char *path =
        g_build_filename(writing->request->folder, "images", writing->name, name, NULL);
    return image_save(path, size, rgb, error);
}

static json_t *describe_objects(const struct scene *scene, const struct schema *schema)
{
    struct camera camera = camera_facing_origin(scene->camera);
    json_t *objects = json_array();
    for (int i = 0; i < scene->count; i++) {
        const struct clevr_object *object = &scene->objects[i];
        struct vector center = scene_center(object);
        json_t *tree = json_pack("{sf s[fff] s[iif]}", "rotation", object->rotation, "3d_coords",
                                 center.x, center.y, center.z, "pixel_coords", (int)object->column,
                                 (int)object->row, camera_project(&camera, center).z);
        for (int attribute = 0; attribute < CLEVR_ATTRIBUTES; attribute++) {
            const struct schema_concept *entry = &schema->concepts[attribute];
            json_object_set_new(tree, entry->name,
                                json_string(entry->values[object->values[attribute]]));
        }
        json_array_append_new(objects, tree);
    }
    return objects;
}

/* For each object of the table's one scene, the others that stand in the relation to it. */
static json_t *describe_relation(const struct facts *facts, const struct schema_relation *relation)
{
    json_t *lists = json_array();
    for (int i = 0; i < facts_objects_in(facts, 0); i++) {
        json_t *list = json_array();
        for (int j = 0; j < facts_objects_in(facts, 0); j++)
            if (facts_relation(facts->schema, relation, facts_object(facts, 0, j),
                               facts_object(facts, 0, i)) > 0)
                json_array_append_new(list, json_integer(j));
        json_array_append_new(lists, list);
    }
    return lists;
}

static json_t *describe_scene(const struct writing *writing, size_t index,
                              const struct schema *schema)
{
    struct scene scene;
    sample(writing, index, &scene);
    g_autoptr(Facts) facts = facts_create(schema);
    scene_annotate(&scene, facts);
    json_t *relationships = json_object();
    json_t *directions =
        json_pack("{s[fff] s[fff]}", "above", 0.0, 0.0, 1.0, "below", 0.0, 0.0, -1.0);
    for (int i = 0; i < schema->relation_count; i++) {
        const struct schema_relation *relation = &schema->relations[i];
        json_object_set_new(relationships, relation->name, describe_relation(facts, relation));
        json_object_set_new(
            directions, relation->name,
            json_pack("[fff]", relation->direction[0], relation->direction[1], 0.0));
    }
    g_autofree char *name = image_name(writing, index);
    return json_pack("{sI ss ss so so so}", "image_index", (json_int_t)index, "image_filename",
                     name, "split", writing->name, "objects", describe_objects(&scene, schema),
                     "relationships", relationships, "directions", directions);
}

static void print_scenes(const struct writing *writing, FILE *file)
{
    g_autoptr(Schema) schema = clevr_schema();
    fprintf(file,
            "{\"info\":{\"split\":\"%s\",\"version\":\"1.0\",\"generator\":\"groundwork synth\","
            "\"renderer\":%d,\"seed\":%" G_GUINT64_FORMAT "},\"scenes\":[",
            writing->name, RENDER_VERSION, writing->request->seed);
    for (size_t index = 0; index < writing->request->counts[writing->part]; index++) {
        g_autoptr(json_t) scene = describe_scene(writing, index, schema);
        g_autofree char *text = json_dumps(scene, JSON_STYLE);
        fprintf(file, "%s\n%s", index ? "," : "", text);
    }
    fputs("\n]}\n", file);
}

static bool write_scenes(const struct writing *writing, GError **error)
{
    g_autofree char *path =
        g_strdup_printf("%s/scenes/CLEVR_%s_scenes.json", writing->request->folder, writing->name);
    g_autofree char *draft = g_strconcat(path, ".part", NULL);
    FILE *file = fopen(draft, "wxe");
    if (!file)
        return error_errno(error, ERROR_FAILED, draft);
    print_scenes(writing, file);
    bool whole = !ferror(file);
    return (fclose(file) == 0 && whole && rename(draft, path) == 0) ||
           error_errno(error, ERROR_FAILED, path);
}

/* Fails if it is there already, which stops the second of two commands given the same folder. */
static bool make_inside(const char *folder, const char *name, const char *part, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, part, NULL);
    return mkdir(path, 0777) == 0 || error_errno(error, ERROR_INPUT, path);
}

static bool claim_folder(const struct synth_request *request, GError **error)
{
    const char *folder = request->folder;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_errno(error, ERROR_INPUT, folder);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return false;
    if (g_dir_read_name(entries))
        return error_input(error, "%s: is not empty; remove it or choose a new folder", folder);
    bool done =
        make_inside(folder, "images", NULL, error) && make_inside(folder, "scenes", NULL, error);
    for (int part = 0; done && part <= DATASET_VAL; part++)
        done = !request->counts[part] ||
               make_inside(folder, "images", dataset_part_names[part], error);
    return done;
}

bool synth_write(const struct synth_request *request, GError **error)
{
    if (!claim_folder(request, error))
        return false;
    for (int part = DATASET_VAL; part >= 0; part--) {
        struct writing writing = {request, part, dataset_part_names[part]};
        size_t count = request->counts[part];
        if (count &&
            !(parallel_each(count, request->threads, "rendering", write_image, &writing, error) &&
              write_scenes(&writing, error)))
            return false;
    }
    return true;
}
