/* Random scenes that follow the rules of CLEVR's generator. */
#ifndef WORKERS_DATA_RENDER_SCENE_H
#define WORKERS_DATA_RENDER_SCENE_H

#include "workers/data/clevr.h"
#include "workers/data/render/look.h"

enum { SCENE_MIN_OBJECTS = 3, SCENE_MAX_OBJECTS = 10 };

struct scene {
    struct vector camera;          /* which looks at the origin */
    struct vector lamps[LAMP_SUN]; /* and so do these */
    struct look look;
    int count;
    struct clevr_object objects[SCENE_MAX_OBJECTS];
};

/* A pure function of the seed and the key, which takes a few microseconds. */
void scene_sample(struct scene *scene, uint64_t seed, uint64_t key);

/* A point up to `reach` away on each axis. */
struct vector scene_jitter(struct vector point, struct rng *rng, float reach);

/* Appends the scene to a table with CLEVR's schema. */
void scene_annotate(const struct scene *scene, struct facts *facts);

static inline float scene_radius(const struct clevr_object *object)
{
    return object->values[CLEVR_SIZE] == CLEVR_LARGE ? 0.7f : 0.35f;
}

static inline struct vector scene_center(const struct clevr_object *object)
{
    return (struct vector){object->x, object->y, scene_radius(object)};
}

#endif
