#include "workers/data/render/scene.h"

#include "workers/data/render/stage.h"

enum { PLACING_TRIES = 50, MIN_VISIBLE_PIXELS = 200 };

static const struct vector usual_camera = {7.4811f, -6.5076f, 5.3437f};
static const struct vector usual_lamps[LAMP_SUN] = {
    {6.447f, -2.905f, 4.258f}, {-4.671f, -4.014f, 3.011f}, {-1.169f, 2.646f, 5.816f}};
static const float camera_jitter = 0.5f, lamp_jitter = 1;
static const float field_radius = 3, min_gap = 0.25f, min_offset = 0.4f;

struct vector scene_jitter(struct vector point, struct rng *rng, float reach)
{
    point.x += rng_between(rng, -reach, reach);
    point.y += rng_between(rng, -reach, reach);
    point.z += rng_between(rng, -reach, reach);
    return point;
}

/* Objects neither touch nor stand so nearly in line that a relation would be in doubt. */
static bool stands_clear(const struct clevr_object *object, const struct clevr_object *others,
                         int count)
{
    for (int i = 0; i < count; i++) {
        float x = object->x - others[i].x, y = object->y - others[i].y;
        float reach = scene_radius(object) + scene_radius(&others[i]) + min_gap;
        if ((x * x + y * y < reach * reach) |
            (fabsf(x * CLEVR_RIGHT_X + y * CLEVR_RIGHT_Y) < min_offset) |
            (fabsf(y * CLEVR_RIGHT_X - x * CLEVR_RIGHT_Y) < min_offset))
            return false;
    }
    return true;
}

static bool place(struct scene *scene, int index, struct rng *rng)
{
    struct clevr_object *object = &scene->objects[index];
    object->values[CLEVR_SIZE] = (int)rng_below(rng, CLEVR_SIZES);
    for (int try = 0; try < PLACING_TRIES; try++) {
        object->x = rng_between(rng, -field_radius, field_radius);
        object->y = rng_between(rng, -field_radius, field_radius);
        if (stands_clear(object, scene->objects, index))
            return true;
    }
    return false;
}

static void dress(struct clevr_object *object, const struct camera *camera, struct rng *rng)
{
    object->values[CLEVR_SHAPE] = (int)rng_below(rng, CLEVR_SHAPES);
    object->values[CLEVR_COLOR] = (int)rng_below(rng, CLEVR_COLORS);
    object->values[CLEVR_MATERIAL] = (int)rng_below(rng, CLEVR_MATERIALS);
    object->rotation = rng_between(rng, 0, 2 * (float)G_PI);
    struct vector pixel = camera_project(camera, scene_center(object));
    object->column = rintf(pixel.x);
    object->row = rintf(pixel.y);
}

static bool arrange(struct scene *scene, struct rng *rng)
{
    for (int i = 0; i < scene->count; i++)
        if (!place(scene, i, rng))
            return false;
    struct camera camera = camera_facing_origin(scene->camera);
    for (int i = 0; i < scene->count; i++)
        dress(&scene->objects[i], &camera, rng);
    struct stage stage;
    stage_set(&stage, scene);
    for (int i = 0; i < scene->count; i++)
        if (!stage_shows(&stage, i, MIN_VISIBLE_PIXELS))
            return false;
    return true;
}

void scene_sample(struct scene *scene, uint64_t seed, uint64_t key)
{
    struct rng rng = rng_keyed(seed, key, 0), look_rng = rng_keyed(seed, key, 1);
    scene->look = look_vary(&look_rng);
    scene->camera = scene_jitter(usual_camera, &rng, camera_jitter);
    for (int i = 0; i < LAMP_SUN; i++)
        scene->lamps[i] = scene_jitter(usual_lamps[i], &rng, lamp_jitter);
    scene->count =
        SCENE_MIN_OBJECTS + (int)rng_below(&rng, SCENE_MAX_OBJECTS - SCENE_MIN_OBJECTS + 1);
    while (!arrange(scene, &rng))
        continue;
}

void scene_annotate(const struct scene *scene, struct facts *facts)
{
    clevr_add_scene(facts, scene->objects, scene->count, CLEVR_WIDTH, CLEVR_HEIGHT);
}
