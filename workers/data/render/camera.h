/* CLEVR's pinhole camera, in the pixels of its 480 by 320 images. */
#ifndef WORKERS_DATA_RENDER_CAMERA_H
#define WORKERS_DATA_RENDER_CAMERA_H

#include "workers/data/clevr.h"
#include "workers/data/render/vector.h"

#define CAMERA_FOCAL_LENGTH 525.0f

struct camera {
    struct vector at, forward, right, up;
};

static inline struct camera camera_facing_origin(struct vector at)
{
    struct vector forward = vector_unit(vector_times(at, -1));
    struct vector right = vector_unit(vector_cross(forward, (struct vector){0, 0, 1}));
    return (struct camera){at, forward, right, vector_cross(right, forward)};
}

/* Returns the column, the row and the depth along the line of sight. */
static inline struct vector camera_project(const struct camera *camera, struct vector point)
{
    struct vector offset = vector_minus(point, camera->at);
    float depth = vector_dot(offset, camera->forward), scale = CAMERA_FOCAL_LENGTH / depth;
    return (struct vector){CLEVR_WIDTH * 0.5f + scale * vector_dot(offset, camera->right),
                           CLEVR_HEIGHT * 0.5f - scale * vector_dot(offset, camera->up), depth};
}

#endif
