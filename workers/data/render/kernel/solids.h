/* Geometry: where rays meet the solids, and how much of a lamp a solid hides. */
#ifndef WORKERS_DATA_RENDER_KERNEL_SOLIDS_H
#define WORKERS_DATA_RENDER_KERNEL_SOLIDS_H

#include "workers/data/render/kernel/lanes.h"
#include "workers/data/render/stage.h"

enum { HIT_GROUND = SAMPLE_GROUND, MAX_STEPS = 8 };

#define FAR 40.0f /* where the ground ends */
#define TOUCHING 0.002f

struct ray {
    struct triple from, along; /* `along` has length 1 */
};

struct hit {
    whole solid; /* its index, or HIT_GROUND, also for a ray that meets nothing */
    wide distance;
    struct triple at, normal, color;
    struct triple radial; /* from the solid's centre */
    wide curvature;       /* of the sphere or bevel there; 0 on a face */
    whole metal;
};

/* Turns about the vertical. */
LANE_INLINE struct triple turn(struct triple a, float cosine, float sine)
{
    return (struct triple){cosine * a.x - sine * a.y, sine * a.x + cosine * a.y, a.z};
}

LANE_INLINE struct triple to_own_axes(const struct solid *solid, struct triple a)
{
    return solid->shape == CLEVR_CUBE ? turn(a, solid->cosine, -solid->sine) : a;
}

/* From the nearest point of the core to `point`, both in the solid's own axes. */
LANE_INLINE struct triple off_core(const struct solid *solid, struct triple point)
{
    float core = solid->radius - solid->bevel;
    if (solid->shape == CLEVR_SPHERE)
        return point;
    wide z = point.z - within(point.z, -core, core);
    if (solid->shape == CLEVR_CUBE)
        return (struct triple){point.x - within(point.x, -core, core),
                               point.y - within(point.y, -core, core), z};
    wide outside = positive(1 - core / root(point.x * point.x + point.y * point.y + TINY));
    return (struct triple){point.x * outside, point.y * outside, z};
}

LANE_INLINE wide curvature_at(const struct solid *solid, struct triple normal)
{
    if (solid->shape == CLEVR_SPHERE)
        return all(1 / solid->bevel);
    wide x = normal.x * normal.x, y = normal.y * normal.y, z = normal.z * normal.z;
    wide square_on = most(z, solid->shape == CLEVR_CUBE ? most(x, y) : x + y);
    return choose(square_on < 0.999f, all(1 / solid->bevel), all(0));
}

/* Newton's method on the distance to the solid, which is convex, so that no step overshoots. */
LANE_INLINE void meet_solid(const struct solid *solid, int index, const struct ray *ray, whole live,
                            struct hit *hit)
{
    struct triple from = minus(ray->from, spread(solid->center));
    wide nearest = -dot(from, ray->along);
    wide chord = solid->bound * solid->bound + nearest * nearest - dot(from, from);
    live &= (chord > 0) & (nearest > -solid->bound);
    if (!any(live))
        return;
    chord = root(positive(chord));
    wide distance = positive(nearest - chord), end = least(nearest + chord, hit->distance);
    struct triple start = to_own_axes(solid, from), along = to_own_axes(solid, ray->along);
    struct triple normal = {0};
    whole met = {0};
    live &= distance < end;
    for (int step = 0; step < MAX_STEPS && any(live); step++) {
        struct triple off = off_core(solid, plus_times(start, along, distance));
        wide length = root(dot(off, off)), gap = length - solid->bevel, approach = -dot(off, along);
        whole touching = live & (gap < TOUCHING);
        normal = choose_triple(touching, off, normal);
        met |= touching;
        live &= ~touching & (approach > 0);
        distance = choose(live, distance + gap * length / approach, distance);
        live &= distance < end;
    }
    if (!any(met))
        return;
    hit->solid = choose_whole(met, index + (whole){0}, hit->solid);
    hit->distance = choose(met, distance, hit->distance);
    normal = unit(normal);
    hit->normal = choose_triple(met, turn(normal, solid->cosine, solid->sine), hit->normal);
    hit->curvature = choose(met, curvature_at(solid, normal), hit->curvature);
    hit->color = choose_triple(met, spread(solid->color), hit->color);
    hit->radial = choose_triple(met, plus_times(from, ray->along, distance), hit->radial);
    hit->metal = solid->metal ? hit->metal | met : hit->metal & ~met;
}

/* Follows the `live` rays, which start on the solids `leaving`. */
static inline void trace(const struct stage *stage, const struct ray *ray, whole live,
                         whole leaving, struct hit *hit)
{
    hit->solid = HIT_GROUND + (whole){0};
    hit->distance = least(positive(ray->from.z) / most(-ray->along.z, all(TINY)), all(FAR));
    hit->normal = hit->radial = spread((struct vector){0, 0, 1});
    hit->color = spread(stage->look->ground);
    hit->curvature = all(0);
    hit->metal = (whole){0};
    for (int i = 0; i < stage->count; i++)
        meet_solid(&stage->solids[i], i, ray, live & (leaving != i), hit);
    hit->at = plus_times(ray->from, ray->along, hit->distance);
}

/* Rays towards a lamp, which is always above the solids. Seen from above, a ray runs along
 * (x, y), covering `run` for each unit that it rises. */
struct beam {
    struct triple toward;
    wide x, y, run, level; /* `level` is the length of toward's horizontal part */
    wide softness;         /* half the penumbra's width for each unit along the ray */
};

/* A cube or cylinder is in the way if the ray, until it has risen to the top, crosses the outline.
 * Returns the clearance, negative inside, given the centre's place `ahead` and `aside`. */
LANE_INLINE wide clear_of_prism(const struct solid *solid, const struct beam *beam, wide ahead,
                                wide aside, wide length)
{
    wide beyond = ahead - least(positive(ahead), length);
    if (solid->shape == CLEVR_CYLINDER)
        return root(beyond * beyond + aside * aside) - solid->radius;
    /* The largest gap along the square's two axes and across the ray. */
    wide u = beam->x * solid->cosine + beam->y * solid->sine;
    wide v = beam->y * solid->cosine - beam->x * solid->sine;
    wide half = 0.5f * length, middle = ahead - half;
    wide gap = most(magnitude(middle * u - aside * v) - half * magnitude(u),
                    magnitude(middle * v + aside * u) - half * magnitude(v));
    wide width = (solid->radius - solid->bevel) * (magnitude(u) + magnitude(v)) + solid->bevel;
    return most(gap - solid->radius, magnitude(aside) - width);
}

/* The share of the lamp that the solid leaves visible from the `live` hits. */
LANE_INLINE wide unshadowed(const struct solid *solid, const struct hit *hit,
                            const struct beam *beam, whole live)
{
    struct triple center = minus(spread(solid->center), hit->at);
    wide along = dot(center, beam->toward), miss = dot(center, center) - along * along;
    wide reach = solid->bound + beam->softness * (along + solid->bound);
    live &= (along > -solid->bound) & (miss < reach * reach);
    if (!any(live))
        return all(1);
    wide clearance, distance;
    if (solid->shape == CLEVR_SPHERE) {
        distance = positive(along);
        clearance = root(positive(dot(center, center) - distance * distance)) - solid->radius;
    } else {
        /* The bevels let light pass a little above the base and below the top. */
        float inset = 0.4f * solid->bevel;
        wide rise = center.z + (solid->radius - inset);
        wide start = positive(2 * inset - hit->at.z) * beam->run,
             end = most(rise * beam->run, start);
        wide ahead = center.x * beam->x + center.y * beam->y;
        wide aside = center.y * beam->x - center.x * beam->y;
        live &= rise > 0;
        clearance = clear_of_prism(solid, beam, ahead - start, aside, end - start);
        distance = least(most(ahead - 0.5f * solid->radius, start), end) / beam->level;
    }
    return choose(live, ease(clearance / (distance * beam->softness + 0.01f)), all(1));
}

#endif
