/* Models, and the scenes that they perceive. */
#include <string.h>

#include "base/cores.h"
#include "library/private.h"
#include "logic/facts_text.h"
#include "workers/data/codecs/raster.h"

enum { MAX_THREADS = 1024 };

struct groundwork_model *groundwork_model_open(const char *path, int threads,
                                               struct groundwork_error **error)
{
    g_auto(Call) call = call_begin(error);
    if (threads < 0 || threads > MAX_THREADS) {
        error_input(&call.fault, "threads must be from 0 to %d, not %d", MAX_THREADS, threads);
        return NULL;
    }
    struct groundwork_model model = {
        perceiver_open(path, NN_DEVICE_CPU, threads ? threads : cores_available(), &call.fault)};
    return model.perceiver ? g_memdup2(&model, sizeof model) : NULL;
}

void groundwork_model_free(struct groundwork_model *model)
{
    if (model)
        perceiver_destroy(model->perceiver);
    g_free(model);
}

/* `rgb` has the model's size, and `size` is that of the image that it was scaled from. */
static struct groundwork_scene *perceive(struct groundwork_model *model, const uint8_t *rgb,
                                         const char *path, struct image_size size, GError **error)
{
    g_autoptr(Facts) facts = facts_create(perceiver_schema(model->perceiver));
    if (!perceiver_run(model->perceiver, rgb, 1, facts, error))
        return NULL;
    struct groundwork_scene *scene = g_new0(struct groundwork_scene, 1);
    for (int i = 0; i < facts_objects_in(facts, 0); i++) {
        const float *row = facts_object(facts, 0, i);
        if (row[OBJECT_PRESENCE] < FACTS_PRESENT)
            continue;
        scene->rows[scene->object_count] = i;
        scene->objects[scene->object_count++] =
            (struct groundwork_object){row[OBJECT_PRESENCE], (double)row[OBJECT_X] * size.width,
                                       (double)row[OBJECT_Y] * size.height};
    }
    scene->facts = g_steal_pointer(&facts);
    scene->path = g_strdup(path);
    scene->size = size;
    return scene;
}

struct groundwork_scene *groundwork_perceive_file(struct groundwork_model *model, const char *path,
                                                  struct groundwork_error **error)
{
    g_auto(Call) call = call_begin(error);
    struct image_size size = perceiver_size(model->perceiver), original;
    g_autofree uint8_t *rgb = g_malloc(image_bytes(size));
    return image_load(path, size, rgb, &original, &call.fault)
               ? perceive(model, rgb, path, original, &call.fault)
               : NULL;
}

struct groundwork_scene *groundwork_perceive_pixels(struct groundwork_model *model,
                                                    const uint8_t *rgb, int width, int height,
                                                    size_t stride, struct groundwork_error **error)
{
    g_auto(Call) call = call_begin(error);
    if (width < 1 || height < 1 || stride < 3 * (size_t)width) {
        error_input(&call.fault, "no image has %dx%d pixels in rows of %zu bytes", width, height,
                    stride);
        return NULL;
    }
    /* A copy, since scaling reads a few bytes beyond the last row. */
    g_auto(Raster) raster = {0};
    if (!raster_allocate(&raster, width, height, 3, 0, &call.fault))
        return NULL;
    for (size_t y = 0; y < (size_t)height; y++)
        memcpy(raster.pixels + y * raster.stride, rgb + y * stride, 3 * (size_t)width);
    struct image_size size = perceiver_size(model->perceiver);
    g_autofree uint8_t *scaled = g_malloc(image_bytes(size));
    raster_scale(&raster, size, scaled);
    return perceive(model, scaled, "", (struct image_size){width, height}, &call.fault);
}

void groundwork_scene_free(struct groundwork_scene *scene)
{
    if (!scene)
        return;
    facts_destroy(scene->facts);
    g_free(scene->path);
    g_free(scene);
}

const struct groundwork_object *groundwork_scene_objects(const struct groundwork_scene *scene,
                                                         int *count)
{
    *count = scene->object_count;
    return scene->objects;
}

bool groundwork_scene_value(const struct groundwork_scene *scene, int object,
                            const char *concept_name, struct groundwork_value *value,
                            struct groundwork_error **error)
{
    g_auto(Call) call = call_begin(error);
    int index = schema_need(scene->facts->schema, concept_name, "concept", &call.fault);
    if (index < 0)
        return false;
    const struct schema_concept *entry = &scene->facts->schema->concepts[index];
    bool of_image = entry->scope == CONCEPT_OF_IMAGE;
    if (of_image != (object == GROUNDWORK_WHOLE_IMAGE))
        return error_input(&call.fault, "%s is a concept of %s", entry->name,
                           of_image ? "the whole image" : "an object");
    if (!of_image && (object < 0 || object >= scene->object_count))
        return error_input(&call.fault, "there is no object %d among the scene's %d", object,
                           scene->object_count);
    if (entry->kind == CONCEPT_POSITION)
        return error_input(&call.fault, "%s is a position, which only the scene's JSON gives",
                           entry->name);
    const float *row = of_image ? facts_image(scene->facts, 0)
                                : facts_object(scene->facts, 0, scene->rows[object]);
    int likeliest = entry->kind == CONCEPT_CATEGORICAL ? MAX(facts_value(entry, row), 0) : 0;
    *value = (struct groundwork_value){entry->values[likeliest], row[entry->column + likeliest]};
    return true;
}

char *groundwork_scene_json(const struct groundwork_scene *scene)
{
    g_auto(Call) call G_GNUC_UNUSED = call_begin(NULL);
    GString *line = g_string_new(NULL);
    facts_text_append(line, (struct facts_style){FACTS_JSONL, false}, scene->facts, 0,
                      (struct facts_origin){scene->path, scene->size.width, scene->size.height, 0});
    return g_string_free(line, FALSE);
}
