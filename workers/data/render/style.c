/* The table of styles, and the two that the ray tracer draws. */
#include "workers/data/render/style.h"

#include "workers/data/render/render.h"

enum { TEXTURED_VERSION = 1 << 16 | RENDER_VERSION };

const struct style *style_find(const char *name)
{
    static const struct style *const styles[] = {&style_clevr, &style_flat, &style_textured,
                                                 &style_room};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++)
        if (g_str_equal(styles[i]->name, name))
            return styles[i];
    return NULL;
}

static void annotate(uint64_t seed, uint64_t key, struct facts *facts)
{
    struct scene scene;
    scene_sample(&scene, seed, key);
    scene_annotate(&scene, facts);
}

static void draw_plain(uint64_t seed, uint64_t key, struct image_size size, uint8_t *rgb)
{
    struct scene scene;
    scene_sample(&scene, seed, key);
    render_scene(&scene, size, rgb);
}

static struct vector muted_color(struct rng *rng)
{
    float level = rng_between(rng, 0.15f, 0.85f);
    return vector_times(scene_jitter((struct vector){1, 1, 1}, rng, 0.35f), level);
}

/* `fineness` is roughly the number of periods for each unit of distance. */
static struct pattern random_pattern(struct rng *rng, float fineness, float most)
{
    const struct vector origin = {0};
    struct pattern pattern;
    pattern.wave = scene_jitter(origin, rng, fineness);
    pattern.cross = scene_jitter(origin, rng, fineness);
    pattern.accent = muted_color(rng);
    pattern.amount = most * rng_between(rng, 0.5f, 1);
    pattern.sharpness = rng_between(rng, 1, 6);
    pattern.warp = (float)rng_below(rng, 2);
    pattern.warp *= rng_uniform(rng);
    pattern.checks = (float)rng_below(rng, 3) / 2;
    return pattern;
}

static void draw_textured(uint64_t seed, uint64_t key, struct image_size size, uint8_t *rgb)
{
    struct scene scene;
    scene_sample(&scene, seed, key);
    struct rng rng = rng_keyed(seed, key, TEXTURED_VERSION);
    scene.look.ground = muted_color(&rng);
    struct pattern patterns[SCENE_MAX_OBJECTS + 1];
    for (int i = 0; i < scene.count; i++)
        patterns[i] = random_pattern(&rng, 4, 0.8f);
    patterns[scene.count] = random_pattern(&rng, 1.5f, 1);
    struct stage stage;
    stage_set(&stage, &scene);
    stage.patterns = patterns;
    render_stage(&stage, size, rgb);
}

const struct style style_clevr = {
    .name = "rendered",
    .layout = "rendered CLEVR",
    .version = RENDER_VERSION,
    .size = {CLEVR_WIDTH, CLEVR_HEIGHT},
    .schema = clevr_schema,
    .annotate = annotate,
    .draw = draw_plain,
};

const struct style style_textured = {
    .name = "rendered-textured",
    .layout = "rendered stand-in for ClevrTex",
    .version = TEXTURED_VERSION,
    .size = {CLEVR_WIDTH, CLEVR_HEIGHT},
    .schema = clevr_schema,
    .annotate = annotate,
    .draw = draw_textured,
};
