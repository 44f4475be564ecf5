#include "workers/data/render/look.h"

const struct look look_fitted = {
    .lamps = {{10.0f, 0.3f, 1.0f}, {3.0f, 0.3f, 1.0f}, {5.0f, 0.6f, 1.0f}, {0.14f, 0.3f, 1.0f}},
    .cube_bevel = 0.16f,
    .cylinder_bevel = 0.07f,
    .ground = {0.8f, 0.8f, 0.8f},
    .ground_glow = 0.02f,
    .glow_behind = 0.0f,
    .glow_right = 0.0f,
    .glow_far = 0.0f,
    .ambient = 0.12f,
    .ambient_lean = {0.0f, 0.0f, -0.1f},
    .ambient_far = 0.02f,
    .contact = 0.7f,
    .occlusion = 0.1f,
    .prism_bulk = 1.3f,
    .bleed = 0.2f,
    .bleed_metal = 0.2f,
    .wall = 0.12f,
    .wall_height = 0.2f,
    .wall_behind = 0.3f,
    .wall_right = 0.0f,
    .wall_blur = 0.2f,
    .horizon_blur = 0.15f,
    .sky = 0.005f,
    .rubber = 0.8f,
    .rubber_white = 0.02f,
    .rubber_gloss = 0.02f,
    .rubber_roughness = 0.4f,
    .rubber_rim = 0.02f,
    .mirror = 0.7f,
    .haze = 0.3f,
    .haze_blur = 0.6f,
    .glint_roughness = 0.05f,
    .brush = 0.3f,
    .brush_along = 0.2f,
    .brush_across = 0.3f,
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
        scale(&look.lamps[i].glint, rng, 0.4f);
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
    scale(&look.rubber_white, rng, 0.4f);
    scale(&look.rubber_gloss, rng, 0.4f);
    scale(&look.mirror, rng, 0.12f);
    scale(&look.haze, rng, 0.25f);
    scale(&look.glint_roughness, rng, 0.3f);
    scale(&look.brush, rng, 0.3f);
    scale(&look.brush_along, rng, 0.2f);
    scale(&look.brush_across, rng, 0.2f);
    return look;
}
