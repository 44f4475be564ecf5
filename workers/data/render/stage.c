#include "workers/data/render/stage.h"

const struct vector stage_colors[CLEVR_COLORS] = {{87, 87, 87},   {173, 35, 35}, {42, 75, 215},
                                                  {29, 105, 20},  {129, 74, 25}, {129, 38, 192},
                                                  {41, 208, 208}, {255, 238, 51}};
static const struct vector lamp_colors[LAMPS] = {
    {1, 0.932f, 0.817f}, {0.762f, 0.818f, 1}, {1, 1, 1}, {1, 1, 1}};
static const struct vector toward_sun = {0.415f, -0.195f, 0.889f};

const struct kernel *const *stage_kernels(void)
{
#ifdef __x86_64__
    static const struct kernel *const all[] = {&kernel_avx512, &kernel_avx2, &kernel_portable,
                                               NULL};
    return all + (__builtin_cpu_supports("avx512dq") ? 0 : __builtin_cpu_supports("avx2") ? 1 : 2);
#else
    static const struct kernel *const all[] = {&kernel_portable, NULL};
    return all;
#endif
}

static struct solid make_solid(const struct clevr_object *object, const struct look *look)
{
    const float bevels[CLEVR_SHAPES] = {look->cube_bevel, 1, look->cylinder_bevel};
    static const float corners[CLEVR_SHAPES] = {1.7321f, 0, 1.4143f};
    enum clevr_shape shape = object->values[CLEVR_SHAPE];
    float radius = scene_radius(object), bevel = bevels[shape] * radius;
    return (struct solid){
        .shape = shape,
        .metal = object->values[CLEVR_MATERIAL] == CLEVR_METAL,
        .center = scene_center(object),
        .color = vector_times(stage_colors[object->values[CLEVR_COLOR]], 1 / 255.0f),
        .radius = radius,
        .bevel = bevel,
        .bound = (radius - bevel) * corners[shape] + bevel,
        .cosine = shape == CLEVR_CUBE ? cosf(object->rotation) : 1,
        .sine = shape == CLEVR_CUBE ? sinf(object->rotation) : 0,
    };
}

void stage_set(struct stage *stage, const struct scene *scene)
{
    stage->camera = camera_facing_origin(scene->camera);
    stage->look = &scene->look;
    stage->kernel = stage_kernels()[0];
    for (int i = 0; i < LAMPS; i++) {
        const struct lamp_look *look = &scene->look.lamps[i];
        struct vector at = i == LAMP_SUN ? vector_unit(toward_sun) : scene->lamps[i];
        stage->lamps[i] =
            (struct lamp){at, vector_unit(at), vector_times(lamp_colors[i], look->power),
                          look->softness, look->glint};
    }
    stage->count = scene->count;
    stage->patterns = NULL;
    for (int i = 0; i < scene->count; i++)
        stage->solids[i] = make_solid(&scene->objects[i], &scene->look);
}

/* Counts the points of a packet, `step` pixels apart, that show the solid. */
static int count_hits(const struct stage *stage, int solid, float column, float row, int step)
{
    struct packet packet;
    for (int i = 0; i < PACKET; i++) {
        int across = i % PACKET_SIDE * step, down = i / PACKET_SIDE * step;
        packet.columns[i] = column + (float)across;
        packet.rows[i] = row + (float)down;
    }
    uint32_t solids[PACKET];
    stage->kernel->identify(stage, &packet, solids);
    int hits = 0;
    for (int i = 0; i < PACKET; i++)
        hits += solids[i] == (uint32_t)solid;
    return hits;
}

bool stage_shows(const struct stage *stage, int solid, int pixels)
{
    enum { STEP = 4, TILE = STEP * PACKET_SIDE };
    struct vector center = camera_project(&stage->camera, stage->solids[solid].center);
    float reach = CAMERA_FOCAL_LENGTH * stage->solids[solid].bound / center.z;
    int rings = (int)(reach / TILE + 0.75f), shown = 0;
    /* Tiles from the centre outwards, as the first settles it for most objects. */
    for (int ring = 0; ring <= rings; ring++) {
        for (int y = -ring; y <= ring; y++) {
            for (int x = -ring; x <= ring; x += ABS(y) == ring ? 1 : 2 * ring) {
                const float inset = (TILE - STEP) * 0.5f;
                shown += STEP * STEP *
                         count_hits(stage, solid, center.x + (float)(x * TILE) - inset,
                                    center.y + (float)(y * TILE) - inset, STEP);
                if (shown >= pixels)
                    return true;
            }
        }
    }
    return false;
}
