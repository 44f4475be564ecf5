/* Shading: the light that leaves a surface, apart from what a mirror shows. */
#ifndef WORKERS_DATA_RENDER_KERNEL_LIGHT_H
#define WORKERS_DATA_RENDER_KERNEL_LIGHT_H

#include "workers/data/render/kernel/solids.h"

LANE_INLINE wide rightward(struct triple a)
{
    return CLEVR_RIGHT_X * a.x + CLEVR_RIGHT_Y * a.y;
}

LANE_INLINE wide backward(struct triple a)
{
    return CLEVR_RIGHT_X * a.y - CLEVR_RIGHT_Y * a.x;
}

/* The backdrop is a wall behind the scene, under a dark sky. */
LANE_INLINE wide backdrop(const struct look *look, struct triple along, float blur)
{
    wide top = look->wall_height + look->wall_behind * backward(along) +
               look->wall_right * rightward(along);
    return look->sky + look->wall * ease((top - along.z) * (1 / blur));
}

/* The backdrop and an evenly lit ground: what a rough or distant mirror shows. */
LANE_INLINE wide surroundings(const struct look *look, struct triple along, float blur)
{
    wide above = backdrop(look, along, blur), ground = all(look->ambient - look->ambient_lean.z);
    return above + (ground - above) * ease(along.z * (-1 / blur));
}

LANE_INLINE struct triple reflect(struct triple along, struct triple normal)
{
    return plus_times(along, normal, -2 * dot(along, normal));
}

LANE_INLINE wide ambient_light(const struct look *look, const struct hit *hit)
{
    wide behind = within(backward(hit->at), -8, 20), right = within(rightward(hit->at), -14, 14);
    wide on_ground = look->ground_glow + behind * (look->glow_behind + look->glow_far * behind) +
                     look->glow_right * right;
    wide on_solid = (look->ambient + dot(hit->normal, spread(look->ambient_lean))) *
                    (1 - look->ambient_far * behind) * (1 - look->ambient_high * hit->at.z);
    return choose(hit->solid == HIT_GROUND, on_ground, on_solid);
}

/* Each neighbour hides some of the surroundings, much as a sphere would, and shows its colour. */
LANE_INLINE struct triple indirect_light(const struct stage *stage, const struct hit *hit)
{
    const struct look *look = stage->look;
    struct triple light = gray(ambient_light(look, hit));
    for (int i = 0; i < stage->count; i++) {
        const struct solid *solid = &stage->solids[i];
        struct triple center = minus(spread(solid->center), hit->at);
        float bulk =
            solid->radius * solid->radius * (solid->shape == CLEVR_SPHERE ? 1 : look->prism_bulk);
        wide square = dot(center, center);
        whole near = (square < 64 * bulk) & (hit->solid != i);
        if (!any(near))
            continue;
        wide inverse = 1 / root(square + TINY);
        wide cover = least(bulk * inverse * inverse - 1 / 64.0f, all(1)) *
                     positive(dot(center, hit->normal)) * inverse;
        struct vector change =
            vector_times(solid->color, solid->metal ? look->bleed_metal : look->bleed);
        light = plus_times(light, minus(spread(change), gray(all(look->occlusion))),
                           choose(near, cover, all(0)));
    }
    return light;
}

/* A GGX lobe, given the squared parts of the half vector along and across the grain and the normal.
 */
LANE_INLINE wide lobe(wide along, wide across, wide up, wide width_along, wide width_across)
{
    wide sum = along / (width_along * width_along) + across / (width_across * width_across) + up;
    return 1 / (width_along * width_across * sum * sum);
}

/* The highlight of a lamp, relative to the light that falls square on the surface. */
LANE_INLINE wide highlight(const struct look *look, const struct lamp *lamp, const struct hit *hit,
                           struct triple sight, const struct beam *beam, wide facing)
{
    struct triple half = unit(minus(beam->toward, sight));
    struct triple grain = {-hit->radial.y, hit->radial.x, all(0)};
    grain = plus_times(grain, hit->normal, -dot(grain, hit->normal));
    wide up = dot(half, hit->normal), along = dot(half, grain);
    up *= up;
    along *= along / (dot(grain, grain) + TINY);
    wide tilt = positive(1 - up), across = positive(tilt - along);
    /* The sharp lobe has almost no tail. It is as wide as the lamp looks, and wider on a tight
     * curve, where it would otherwise slip between the rays. */
    wide smear = look->glint_smear * hit->curvature;
    wide sharp = look->glint_roughness * look->glint_roughness +
                 0.2f * beam->softness * beam->softness + smear * smear;
    wide core = positive(1 - tilt / (3 * sharp));
    wide metal =
        lamp->glint * core * core / sharp +
        look->brush * lobe(along, across, up, all(look->brush_along), all(look->brush_across));
    wide rubber = look->rubber_gloss *
                  lobe(tilt, all(0), up, all(look->rubber_roughness), all(look->rubber_roughness));
    wide seen = most(-dot(sight, hit->normal), all(0.25f));
    return choose(hit->metal, metal, rubber) * least(4 * facing, all(1)) * 0.25f / seen;
}

/* Aims a beam at a lamp, and returns the strength with which the lamp's light arrives. */
LANE_INLINE wide aim(const struct stage *stage, int index, const struct hit *hit, struct beam *beam)
{
    const struct lamp *lamp = &stage->lamps[index];
    wide strength = all(1);
    beam->toward = spread(lamp->at);
    beam->softness = all(lamp->softness);
    if (index != LAMP_SUN) {
        struct triple offset = minus(beam->toward, hit->at);
        wide inverse = 1 / root(dot(offset, offset) + TINY);
        beam->toward = times(offset, inverse);
        beam->softness *= inverse;
        strength = positive(dot(beam->toward, spread(lamp->toward))) * inverse * inverse;
    }
    struct triple toward = beam->toward;
    beam->level = root(toward.x * toward.x + toward.y * toward.y + TINY);
    wide per_level = 1 / beam->level;
    beam->x = toward.x * per_level;
    beam->y = toward.y * per_level;
    beam->run = beam->level / most(toward.z, all(0.01f));
    return strength;
}

/* The colour of the `live` hits, seen along `sight`. */
static inline struct triple shade_surface(const struct stage *stage, const struct hit *hit,
                                          struct triple sight, whole live)
{
    const struct look *look = stage->look;
    whole on_solid = hit->solid != HIT_GROUND;
    bool any_solid = any(on_solid & live);
    struct triple diffuse = indirect_light(stage, hit), gloss = {0};
    for (int index = 0; index < LAMPS; index++) {
        const struct lamp *lamp = &stage->lamps[index];
        struct beam beam;
        wide strength = aim(stage, index, hit, &beam);
        wide facing = positive(dot(beam.toward, hit->normal));
        whole lit = live & (facing * strength > 0);
        for (int i = 0; i < stage->count; i++)
            strength *= unshadowed(&stage->solids[i], hit, &beam, lit & (hit->solid != i));
        diffuse = plus_times(diffuse, spread(lamp->light), strength * facing);
        if (any_solid)
            gloss = plus_times(gloss, spread(lamp->light),
                               strength * highlight(look, lamp, hit, sight, &beam, facing));
    }
    diffuse = (struct triple){positive(diffuse.x), positive(diffuse.y), positive(diffuse.z)};
    struct triple matte = product(hit->color, diffuse);
    if (!any_solid)
        return matte;

    wide blurred = surroundings(look, reflect(sight, hit->normal), look->haze_blur);
    wide grazing = 1 + dot(sight, hit->normal);
    struct triple metal = product(hit->color, plus(gloss, gray(look->haze * blurred)));
    struct triple rubber = times(matte, all(look->rubber));
    rubber = plus(plus(rubber, gloss), gray(look->rubber_rim * grazing * grazing * blurred));
    return choose_triple(on_solid, choose_triple(hit->metal, metal, rubber), matte);
}

#endif
