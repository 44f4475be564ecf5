/* The ray tracer, compiled once for each instruction set under the name KERNEL. */
#include <string.h>

#include "workers/data/render/kernel/light.h"

LANE_INLINE struct ray camera_rays(const struct camera *camera, const struct packet *packet,
                                   int first)
{
    wide column, row;
    memcpy(&column, packet->columns + first, sizeof column);
    memcpy(&row, packet->rows + first, sizeof row);
    struct triple along = spread(vector_times(camera->forward, CAMERA_FOCAL_LENGTH));
    along = plus_times(along, spread(camera->right), column - CLEVR_WIDTH * 0.5f);
    along = plus_times(along, spread(camera->up), CLEVR_HEIGHT * 0.5f - row);
    return (struct ray){spread(camera->at), unit(along)};
}

/* A triangle wave from -1 to 1 with period 1. */
LANE_INLINE wide zigzag(wide phase)
{
    phase = magnitude(phase);
    wide fraction = phase - __builtin_convertvector(__builtin_convertvector(phase, whole), wide);
    return 4 * magnitude(fraction - 0.5f) - 1;
}

static void paint(const struct stage *stage, struct hit *hit)
{
    for (int i = 0; stage->patterns && i <= stage->count; i++) {
        const struct pattern *pattern = &stage->patterns[i];
        whole on = hit->solid == (i < stage->count ? i : HIT_GROUND);
        if (!any(on))
            continue;
        wide u = dot(hit->at, spread(pattern->wave)), v = dot(hit->at, spread(pattern->cross));
        wide first = zigzag(u + pattern->warp * zigzag(0.37f * v + 0.5f * zigzag(0.23f * u)));
        wide second = zigzag(v + pattern->warp * zigzag(0.41f * u));
        wide level = first * (1 + pattern->checks * (second - 1));
        struct triple mixed = plus_times(hit->color, minus(spread(pattern->accent), hit->color),
                                         pattern->amount * ease(level * pattern->sharpness));
        hit->color = choose_triple(on, mixed, hit->color);
    }
}

/* What the metal among `hit` mirrors. Metal seen in a mirror shows only the surroundings. */
static struct triple mirror_image(const struct stage *stage, const struct hit *hit,
                                  struct triple sight)
{
    const struct look *look = stage->look;
    struct ray ray = {hit->at, reflect(sight, hit->normal)};
    struct hit next;
    trace(stage, &ray, hit->metal, hit->solid, &next);
    paint(stage, &next);
    struct triple color = shade_surface(stage, &next, ray.along, hit->metal);
    wide beyond =
        look->mirror * surroundings(look, reflect(ray.along, next.normal), look->wall_blur);
    color = choose_triple(next.metal, plus_times(color, next.color, beyond), color);
    wide low = ease(ray.along.z * (-2 / look->horizon_blur) - 1);
    struct triple open =
        plus_times(gray(backdrop(look, ray.along, look->wall_blur) * (1 - low)), color, low);
    return choose_triple(next.solid == HIT_GROUND, open, color);
}

/* The sRGB byte. The curve is a cubic in the fourth root, right to within a tenth of a level. */
LANE_INLINE whole encode(wide linear)
{
    linear = within(linear, 0, 1);
    wide fourth = root(root(linear));
    wide curve = ((-33.930f * fourth + 240.711f) * fourth + 66.748f) * fourth - 18.609f;
    return __builtin_convertvector(choose(linear < 0.0031308f, 12.92f * 255 * linear, curve) + 0.5f,
                                   whole);
}

static void identify(const struct stage *stage, const struct packet *packet,
                     uint32_t solids[PACKET])
{
    const whole every = ~(whole){0};
    for (int first = 0; first < PACKET; first += LANES) {
        struct ray ray = camera_rays(&stage->camera, packet, first);
        struct hit hit;
        trace(stage, &ray, every, every, &hit);
        memcpy(solids + first, &hit.solid, sizeof hit.solid);
    }
}

static void shade(const struct stage *stage, const struct packet *packet, uint32_t samples[PACKET])
{
    const whole every = ~(whole){0};
    for (int first = 0; first < PACKET; first += LANES) {
        struct ray ray = camera_rays(&stage->camera, packet, first);
        struct hit hit;
        trace(stage, &ray, every, every, &hit);
        paint(stage, &hit);
        struct triple color = shade_surface(stage, &hit, ray.along, every);
        if (any(hit.metal)) {
            struct triple image = product(hit.color, mirror_image(stage, &hit, ray.along));
            color =
                choose_triple(hit.metal, plus_times(color, image, all(stage->look->mirror)), color);
        }
        whole packed = encode(color.x) | encode(color.y) << 8 | encode(color.z) << 16 |
                       hit.solid << SAMPLE_SOLID_SHIFT;
        memcpy(samples + first, &packed, sizeof packed);
    }
}

const struct kernel KERNEL = {G_STRINGIFY(KERNEL), identify, shade};
