/* One object in a room with a coloured floor and walls under a pale sky, after 3D Shapes. Its
 * factors are those of that data set, but the camera's angle is continuous, so no two are alike. */
#include "base/rng.h"
#include "workers/data/codecs/raster.h"
#include "workers/data/render/camera.h"
#include "workers/data/render/style.h"
#include "workers/data/shapes3d.h"

enum { ROOM_VERSION = 3 << 16 | 1, RAYS_A_SIDE = 2, MAX_STEPS = 24 };

static const float focal_length = 1.25f; /* in widths of the image */
static const float wall_distance = 6, wall_height = 2.6f, touching = 0.004f;
static const struct vector toward_light = {0.36f, -0.48f, 0.8f}, sky = {0.6f, 0.85f, 0.98f};

struct room {
    struct shapes3d_scene scene;
    struct camera camera;
    struct vector center, floor, wall, color;
    float radius;
};

static struct vector hue_color(int hue)
{
    float sixths = 6.0f * (float)hue / SHAPES3D_HUES;
    float red = fabsf(sixths - 3) - 1, green = 2 - fabsf(sixths - 2), blue = 2 - fabsf(sixths - 4);
    return (struct vector){CLAMP(red, 0, 1), CLAMP(green, 0, 1), CLAMP(blue, 0, 1)};
}

static struct room sample(uint64_t seed, uint64_t key)
{
    struct rng rng = rng_keyed(seed, key, ROOM_VERSION);
    struct room room;
    struct shapes3d_scene *scene = &room.scene;
    room.floor = hue_color(scene->floor = (int)rng_below(&rng, SHAPES3D_HUES));
    room.wall = hue_color(scene->wall = (int)rng_below(&rng, SHAPES3D_HUES));
    room.color = hue_color(scene->color = (int)rng_below(&rng, SHAPES3D_HUES));
    scene->shape = rng_below(&rng, SHAPES3D_SHAPES);
    scene->scale = 0.75f + 0.5f * (float)rng_below(&rng, SHAPES3D_SCALES) / (SHAPES3D_SCALES - 1);
    room.radius = 0.72f * scene->scale;
    room.center =
        (struct vector){0, 0, room.radius * (scene->shape == SHAPES3D_CAPSULE ? 1.4f : 1)};

    float angle = rng_between(&rng, -1, 1) * (float)G_PI / 6;
    room.camera = camera_facing_origin((struct vector){5 * sinf(angle), -5 * cosf(angle), 1.2f});
    room.camera.at.z += 1.2f;
    struct vector offset = vector_minus(room.center, room.camera.at);
    scene->x = 0.5f;
    scene->y = 0.5f - focal_length * vector_dot(offset, room.camera.up) /
                          vector_dot(offset, room.camera.forward);
    return room;
}

static void annotate(uint64_t seed, uint64_t key, struct facts *facts)
{
    struct room room = sample(seed, key);
    shapes3d_add_scene(facts, &room.scene);
}

/* The object is all points within *bevel of a core. Returns the way from the core to `point`. */
static struct vector off_core(const struct room *room, struct vector point, float *bevel)
{
    enum shapes3d_shape shape = room->scene.shape;
    *bevel = room->radius * (shape == SHAPES3D_SPHERE    ? 1
                             : shape == SHAPES3D_CAPSULE ? 0.8f
                                                         : 0.03f);
    float width = shape == SHAPES3D_CAPSULE ? 0 : room->radius - *bevel,
          height = room->center.z - *bevel;
    struct vector p = vector_minus(point, room->center);
    float z = p.z - CLAMP(p.z, -height, height);
    if (shape == SHAPES3D_CUBE)
        return (struct vector){p.x - CLAMP(p.x, -width, width), p.y - CLAMP(p.y, -width, width), z};
    float beyond = MAX(1 - width / sqrtf(p.x * p.x + p.y * p.y + 1e-12f), 0);
    return (struct vector){p.x * beyond, p.y * beyond, z};
}

static struct vector advance(struct vector point, struct vector along, float distance)
{
    return vector_minus(point, vector_times(along, -distance));
}

/* Steps to the tangent plane of the convex object, again and again, until the ray meets or passes.
 */
static bool meets_object(const struct room *room, struct vector point, struct vector along,
                         struct vector *normal)
{
    struct vector center = vector_minus(room->center, point);
    float nearest = vector_dot(center, along);
    if (vector_dot(center, center) - nearest * nearest > 3 * room->radius * room->radius)
        return false;
    for (int step = 0; step < MAX_STEPS; step++) {
        float bevel;
        struct vector off = off_core(room, point, &bevel);
        float length = sqrtf(vector_dot(off, off) + 1e-12f), approach = -vector_dot(off, along);
        *normal = vector_times(off, 1 / length);
        if (length - bevel < touching)
            return true;
        if (approach <= 1e-6f)
            return false;
        point = advance(point, along, (length - bevel) * length / approach);
    }
    return false;
}

static struct vector lit(struct vector color, float facing)
{
    return vector_times(color, 0.55f + 0.45f * MAX(facing, 0));
}

static struct vector shade(const struct room *room, struct vector along)
{
    struct vector from = room->camera.at, normal;
    if (meets_object(room, from, along, &normal))
        return lit(room->color, vector_dot(normal, toward_light));
    float to_back = (wall_distance - from.y) / along.y;
    float to_side = (copysignf(wall_distance, along.x) - from.x) / along.x;
    float to_wall = MIN(to_back, to_side), height = from.z + to_wall * along.z;
    if (height > wall_height)
        return sky;
    if (height > 0)
        return lit(room->wall, to_back < to_side ? -toward_light.y
                               : along.x < 0     ? toward_light.x
                                                 : 0);
    bool shadowed =
        meets_object(room, advance(from, along, -from.z / along.z), toward_light, &normal);
    return lit(room->floor, shadowed ? 0 : toward_light.z);
}

static void shade_pixel(const struct room *room, int x, int y, uint8_t *pixel)
{
    struct vector sum = {0};
    for (int row = RAYS_A_SIDE * y; row < RAYS_A_SIDE * (y + 1); row++) {
        for (int column = RAYS_A_SIDE * x; column < RAYS_A_SIDE * (x + 1); column++) {
            const float step = 1.0f / (SHAPES3D_SIDE * RAYS_A_SIDE);
            struct vector along = vector_times(room->camera.forward, focal_length);
            along = advance(along, room->camera.right, ((float)column + 0.5f) * step - 0.5f);
            along = advance(along, room->camera.up, 0.5f - ((float)row + 0.5f) * step);
            sum =
                advance(sum, shade(room, vector_unit(along)), 255.0f / (RAYS_A_SIDE * RAYS_A_SIDE));
        }
    }
    pixel[0] = (uint8_t)(sum.x + 0.5f);
    pixel[1] = (uint8_t)(sum.y + 0.5f);
    pixel[2] = (uint8_t)(sum.z + 0.5f);
}

static void draw(uint64_t seed, uint64_t key, struct image_size size, uint8_t *rgb)
{
    struct room room = sample(seed, key);
    g_auto(Raster) raster = raster_square(SHAPES3D_SIDE);
    for (int y = 0; y < SHAPES3D_SIDE; y++)
        for (int x = 0; x < SHAPES3D_SIDE; x++)
            shade_pixel(&room, x, y, raster.pixels + raster.stride * y + 3 * x);
    raster_scale(&raster, size, rgb);
}

const struct style style_room = {
    .name = "rendered-shapes3d",
    .layout = "rendered stand-in for 3D Shapes",
    .version = ROOM_VERSION,
    .size = {SHAPES3D_SIDE, SHAPES3D_SIDE},
    .schema = shapes3d_schema,
    .annotate = annotate,
    .draw = draw,
};
