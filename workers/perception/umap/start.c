/* Where the points start: along the two principal axes, found by power iteration on a sample. */
#include <string.h>

#include "workers/perception/umap/stages.h"

enum { SAMPLE_POINTS = 1000, ITERATIONS = 20 };

#define SIDE 10.0f
#define JITTER 1e-3f /* parts equal points */

static void add_scaled(const struct cloud *cloud, float *to, const float *from, float factor)
{
    for (int column = 0; column < cloud->width; column++)
        to[column] += factor * from[column];
}

/* `earlier` is a unit vector that the axis must be square to, or all zeros. */
static void find_axis(const struct cloud *cloud, const float *earlier, struct rng *rng, float *axis)
{
    size_t bytes = sizeof(float) * cloud->width;
    g_autofree float *next = g_malloc(bytes);
    for (int column = 0; column < cloud->width; column++)
        axis[column] = rng_between(rng, -1, 1);
    for (int i = 0; i < ITERATIONS; i++) {
        memset(next, 0, bytes);
        for (uint32_t point = 0; point < MIN(cloud->count, SAMPLE_POINTS); point++) {
            const float *row = cloud_row(cloud, point);
            add_scaled(cloud, next, row, cloud_dot(cloud, row, axis));
        }
        add_scaled(cloud, next, earlier, -cloud_dot(cloud, next, earlier));
        memset(axis, 0, bytes);
        add_scaled(cloud, axis, next, 1 / sqrtf(cloud_dot(cloud, next, next) + 1e-30f));
    }
}

void start_places(const struct cloud *cloud, float *places)
{
    struct rng rng = rng_keyed(cloud->seed, UMAP_START, 0);
    g_autofree float *axes = g_new0(float, 3 * cloud->width);
    for (int i = 0; i < 2; i++) {
        float *axis = axes + (i + 1) * cloud->width, low = INFINITY, high = -INFINITY;
        find_axis(cloud, axis - cloud->width, &rng, axis);
        for (uint32_t point = 0; point < cloud->count; point++) {
            float along = places[2 * point + i] = cloud_dot(cloud, cloud_row(cloud, point), axis);
            low = MIN(low, along);
            high = MAX(high, along);
        }
        for (uint32_t point = 0; point < cloud->count; point++)
            places[2 * point + i] = SIDE * (places[2 * point + i] - low) / (high - low + 1e-20f) +
                                    JITTER * rng_uniform(&rng);
    }
}
