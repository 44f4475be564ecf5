/* CLEVR's scenes seen from above as flat shapes: a square for a cube, a disc for a sphere and a
 * triangle for a cylinder. Metal has a pale rim. */
#include <string.h>

#include "workers/data/render/render.h"
#include "workers/data/render/style.h"

enum { FLAT_VERSION = 2 << 16 | RENDER_VERSION, BACKGROUND = 128, RIM = 235 };

/* In CLEVR's pixels for each unit of the ground. */
static const float across_scale = 48, down_scale = 32, size_scale = 32;

static void sample(struct scene *scene, uint64_t seed, uint64_t key)
{
    scene_sample(scene, seed, key);
    for (int i = 0; i < scene->count; i++) {
        struct clevr_object *object = &scene->objects[i];
        object->column = CLEVR_WIDTH * 0.5f +
                         across_scale * (CLEVR_RIGHT_X * object->x + CLEVR_RIGHT_Y * object->y);
        object->row = CLEVR_HEIGHT * 0.5f -
                      down_scale * (CLEVR_RIGHT_X * object->y - CLEVR_RIGHT_Y * object->x);
    }
}

static void annotate(uint64_t seed, uint64_t key, struct facts *facts)
{
    struct scene scene;
    sample(&scene, seed, key);
    scene_annotate(&scene, facts);
}

/* The distance outside the outline, from a point in the shape's own axes. */
static float outside(enum clevr_shape shape, float radius, float x, float y)
{
    if (shape == CLEVR_SPHERE)
        return sqrtf(x * x + y * y) - radius;
    if (shape == CLEVR_CUBE)
        return MAX(fabsf(x), fabsf(y)) - 0.85f * radius;
    return MAX(y, 0.8660254f * fabsf(x) - 0.5f * y) - 0.62f * radius;
}

static void blend(uint8_t *pixel, struct vector color, float cover)
{
    const float channels[] = {color.x, color.y, color.z};
    cover = CLAMP(cover, 0, 1);
    for (int i = 0; i < 3; i++)
        pixel[i] = (uint8_t)((float)pixel[i] + cover * (channels[i] - (float)pixel[i]) + 0.5f);
}

static void draw_object(const struct clevr_object *object, struct image_size size, uint8_t *rgb)
{
    float step_x = CLEVR_WIDTH / (float)size.width, step_y = CLEVR_HEIGHT / (float)size.height;
    float step = MAX(step_x, step_y), radius = size_scale * scene_radius(object);
    float reach = 1.25f * radius + step, cosine = cosf(object->rotation),
          sine = sinf(object->rotation);
    float rim = object->values[CLEVR_MATERIAL] == CLEVR_METAL ? 2.5f : 0;
    int left = MAX((int)((object->column - reach) / step_x), 0);
    int right = MIN((int)((object->column + reach) / step_x), size.width - 1);
    int bottom = MIN((int)((object->row + reach) / step_y), size.height - 1);
    for (int y = MAX((int)((object->row - reach) / step_y), 0); y <= bottom; y++) {
        for (int x = left; x <= right; x++) {
            float u = ((float)x + 0.5f) * step_x - object->column;
            float v = ((float)y + 0.5f) * step_y - object->row;
            float distance = outside(object->values[CLEVR_SHAPE], radius, cosine * u + sine * v,
                                     cosine * v - sine * u);
            uint8_t *pixel = rgb + 3 * ((size_t)y * size.width + x);
            if (rim > 0)
                blend(pixel, (struct vector){RIM, RIM, RIM}, 0.5f - distance / step);
            blend(pixel, stage_colors[object->values[CLEVR_COLOR]], 0.5f - (distance + rim) / step);
        }
    }
}

static void draw(uint64_t seed, uint64_t key, struct image_size size, uint8_t *rgb)
{
    struct scene scene;
    sample(&scene, seed, key);
    memset(rgb, BACKGROUND, image_bytes(size));
    for (int i = 0; i < scene.count; i++)
        draw_object(&scene.objects[i], size, rgb);
}

const struct style style_flat = {
    .name = "rendered-2d",
    .layout = "rendered stand-in for 2D CLEVR",
    .version = FLAT_VERSION,
    .size = {CLEVR_WIDTH, CLEVR_HEIGHT},
    .schema = clevr_schema,
    .annotate = annotate,
    .draw = draw,
};
