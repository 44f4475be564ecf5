#include "workers/perception/umap/umap.h"

#include "workers/perception/umap/stages.h"

static uint32_t list_finite(const float *rows, size_t count, int width, uint32_t *points)
{
    uint32_t kept = 0;
    for (size_t point = 0; point < count; point++) {
        bool finite = true;
        for (int column = 0; column < width; column++)
            finite &= isfinite(rows[point * width + column]) != 0;
        points[kept] = (uint32_t)point;
        kept += finite;
    }
    return kept;
}

/* Returns the listed rows, centred and scaled into -1 to 1, so that no square overflows. */
static float *normalise(const float *rows, int width, const uint32_t *points,
                        const struct cloud *cloud)
{
    g_autofree double *means = g_new0(double, width);
    double largest = G_MINDOUBLE;
    for (uint32_t i = 0; i < cloud->count; i++)
        for (int column = 0; column < width; column++)
            means[column] += (double)rows[(size_t)points[i] * width + column] / cloud->count;
    for (uint32_t i = 0; i < cloud->count; i++)
        for (int column = 0; column < width; column++)
            largest = MAX(largest, fabs(rows[(size_t)points[i] * width + column] - means[column]));
    float *copy = g_new0(float, (size_t)cloud->count * cloud->width);
    for (size_t i = 0; i < cloud->count; i++)
        for (int column = 0; column < width; column++)
            copy[i * cloud->width + column] =
                (float)((rows[(size_t)points[i] * width + column] - means[column]) / largest);
    return copy;
}

float *umap_embed(const float *rows, size_t count, int width, uint64_t seed, int threads)
{
    g_assert(count <= G_MAXINT32 && width > 0);
    g_autofree uint32_t *points = g_new(uint32_t, count + 1);
    struct cloud cloud = {.count = list_finite(rows, count, width, points),
                          .width = (width + UMAP_LANES - 1) / UMAP_LANES * UMAP_LANES,
                          .seed = seed,
                          .threads = threads};
    struct rng rng = rng_keyed(seed, UMAP_SHUFFLE, 0);
    rng_shuffle(&rng, points, cloud.count);
    g_autofree float *places = g_new0(float, 2 * count + 1);
    if (cloud.count > 1) {
        g_autofree float *copy = normalise(rows, width, points, &cloud);
        cloud.rows = copy;
        g_autofree struct neighbours *neighbours = neighbours_find(&cloud);
        g_autofree struct links *links = links_draw(&cloud, neighbours);
        start_places(&cloud, places);
        layout_settle(&cloud, links, places);
    }
    float *map = g_new(float, 2 * count + 1);
    for (size_t i = 0; i < 2 * count; i++)
        map[i] = NAN;
    for (size_t i = 0; i < 2 * (size_t)cloud.count; i++)
        map[2 * (size_t)points[i / 2] + i % 2] = places[i];
    return map;
}
