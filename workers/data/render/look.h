/* The constants of the shading model, which stands in for CLEVR's path tracer with closed forms.
 * Colours are linear RGB held in vectors, and light is in units of the white of the image. */
#ifndef WORKERS_DATA_RENDER_LOOK_H
#define WORKERS_DATA_RENDER_LOOK_H

#include "base/rng.h"
#include "workers/data/render/vector.h"

enum { LAMP_KEY, LAMP_FILL, LAMP_BACK, LAMP_SUN, LAMPS };

struct lamp_look {
    float power;
    float softness; /* half the width of a penumbra: in all (the sun's: a unit of distance) */
    float glint;    /* how bright it is in a mirror, relative to its power */
};

struct look {
    struct lamp_look lamps[LAMPS];
    float cube_bevel, cylinder_bevel; /* radii, as shares of the object's */

    struct vector ground;                       /* reflectance */
    float ground_glow, glow_behind, glow_right; /* light from the backdrop, and its slopes */
    float glow_far;                             /* the curvature of that light with distance */

    float ambient;              /* indirect light on an object */
    struct vector ambient_lean; /* its change with the surface's normal */
    float ambient_far;          /* its loss with distance behind the origin */
    float ambient_high;         /* and with height above the ground */
    float occlusion;            /* the light that a neighbour takes away */
    float prism_bulk;           /* of a cube or cylinder, where a sphere's is 1 */
    float bleed, bleed_metal;   /* the light that a neighbour gives back in its colour */

    float wall, wall_height;            /* the backdrop's brightness and its top, as a sine */
    float wall_behind, wall_right;      /* the change of that top with direction */
    float wall_blur, horizon_blur, sky; /* the softness of its edges; the brightness above it */

    float rubber; /* diffuse reflectance, relative to the colour */
    float rubber_gloss, rubber_roughness, rubber_rim;

    float mirror;                           /* the share of metal that reflects sharply */
    float haze, haze_blur;                  /* the share that reflects the surroundings blurred */
    float glint_roughness;                  /* of the sharp highlights */
    float glint_smear;                      /* their widening with curvature */
    float brush, brush_along, brush_across; /* broad highlights, brushed around the vertical */
};

/* Fitted to 100 images of CLEVR's training split. */
extern const struct look look_fitted;

/* The fitted look with mild changes, so that real images fall within the range drawn. */
struct look look_vary(struct rng *rng);

#endif
