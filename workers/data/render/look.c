#include "workers/data/render/look.h"

const struct look look_fitted = {
    .lamps =
        {
            [LAMP_KEY] = {.power = 8.9f, .softness = 0.486f, .glint = 0.264f},
            [LAMP_FILL] = {.power = 2.49f, .softness = 0.463f, .glint = 0.487f},
            [LAMP_BACK] = {.power = 4.23f, .softness = 0.794f, .glint = 0.638f},
            [LAMP_SUN] = {.power = 0.134f, .softness = 0.105f, .glint = 0.569f},
        },
    .cube_bevel = 0.19f,
    .cylinder_bevel = 0.0634f,
    .ground = {0.799f, 0.8f, 0.801f},
    .ground_glow = 0.017f,
    .glow_behind = 0.0031f,
    .glow_right = -0.000807f,
    .glow_far = -4.38e-05f,
    .ambient = 0.0939f,
    .ambient_lean = {-0.00116f, -0.00754f, -0.115f},
    .ambient_far = 0.0136f,
    .ambient_high = 0.282f,
    .occlusion = 0.0172f,
    .prism_bulk = 2.33f,
    .bleed = 0.118f,
    .bleed_metal = 0.102f,
    .wall = 0.0973f,
    .wall_height = -0.4f,
    .wall_behind = 1.39f,
    .wall_right = -0.455f,
    .wall_blur = 0.69f,
    .horizon_blur = 0.0465f,
    .sky = 0.00684f,
    .rubber = 0.968f,
    .rubber_gloss = 0.0149f,
    .rubber_roughness = 0.305f,
    .rubber_rim = 0.151f,
    .mirror = 0.775f,
    .haze = 0.135f,
    .haze_blur = 0.719f,
    .glint_roughness = 0.0268f,
    .glint_smear = 0.00416f,
    .brush = 0.408f,
    .brush_along = 0.143f,
    .brush_across = 0.242f,
};

static void scale(float *value, struct rng *rng, float spread)
{
    *value *= rng_between(rng, 1 - spread, 1 + spread);
}

struct look look_vary(struct rng *rng)
{
    struct look look = look_fitted;
    float exposure = rng_between(rng, 0.9f, 1.1f);
    for (int i = 0; i < LAMPS; i++) {
        look.lamps[i].power *= exposure;
        scale(&look.lamps[i].power, rng, 0.12f);
        scale(&look.lamps[i].softness, rng, 0.3f);
        /* A fit dims highlights that it cannot place exactly, so these lean to the bright side. */
        look.lamps[i].glint *= rng_between(rng, 0.7f, 2.2f);
    }
    scale(&look.cube_bevel, rng, 0.2f);
    scale(&look.cylinder_bevel, rng, 0.2f);
    scale(&look.ground.x, rng, 0.015f);
    scale(&look.ground.z, rng, 0.015f);
    scale(&look.ambient, rng, 0.15f);
    scale(&look.occlusion, rng, 0.25f);
    scale(&look.bleed, rng, 0.3f);
    scale(&look.bleed_metal, rng, 0.3f);
    scale(&look.wall, rng, 0.2f);
    scale(&look.wall_behind, rng, 0.2f);
    scale(&look.rubber, rng, 0.08f);
    scale(&look.rubber_rim, rng, 0.3f);
    scale(&look.rubber_gloss, rng, 0.4f);
    scale(&look.mirror, rng, 0.12f);
    scale(&look.haze, rng, 0.25f);
    scale(&look.glint_roughness, rng, 0.3f);
    scale(&look.brush, rng, 0.3f);
    scale(&look.brush_along, rng, 0.2f);
    scale(&look.brush_across, rng, 0.2f);
    return look;
}
