/* Points and directions in a scene: z is up and the ground is z = 0. */
#ifndef WORKERS_DATA_RENDER_VECTOR_H
#define WORKERS_DATA_RENDER_VECTOR_H

#include <math.h>

struct vector {
    float x, y, z;
};

static inline struct vector vector_minus(struct vector a, struct vector b)
{
    return (struct vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline struct vector vector_times(struct vector a, float factor)
{
    return (struct vector){a.x * factor, a.y * factor, a.z * factor};
}

static inline float vector_dot(struct vector a, struct vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vector vector_cross(struct vector a, struct vector b)
{
    return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline struct vector vector_unit(struct vector a)
{
    return vector_times(a, 1 / sqrtf(vector_dot(a, a)));
}

#endif
