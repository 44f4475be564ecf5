/* The stages of UMAP, private to this folder. In each, a point writes only its own results and
 * reads only those of the round before, which is why threads change nothing. */
#ifndef WORKERS_PERCEPTION_UMAP_STAGES_H
#define WORKERS_PERCEPTION_UMAP_STAGES_H

#include "base/parallel.h"
#include "base/rng.h"

enum {
    UMAP_LANES = 8,       /* rows are padded with zeros to a multiple of this */
    UMAP_NEIGHBOURS = 14, /* the method counts a point as its own fifteenth */
    UMAP_BLOCK = 64,      /* points that are moved side by side */
    UMAP_LINKS = 64,      /* that are drawn for each point, in proportion to their weights */
};

enum umap_stream { UMAP_SHUFFLE, UMAP_TREE, UMAP_DRAW, UMAP_START, UMAP_EPOCH };

/* At least two points, centred and in random order. */
struct cloud {
    const float *rows;
    uint32_t count;
    int width;
    uint64_t seed;
    int threads;
};

static inline const float *cloud_row(const struct cloud *cloud, uint32_t point)
{
    return cloud->rows + (size_t)point * cloud->width;
}

static inline size_t cloud_blocks(const struct cloud *cloud)
{
    return (cloud->count + UMAP_BLOCK - 1) / UMAP_BLOCK;
}

static inline float cloud_dot(const struct cloud *cloud, const float *a, const float *b)
{
    float sums[UMAP_LANES] = {0}, sum = 0;
    for (int first = 0; first < cloud->width; first += UMAP_LANES)
        for (int lane = 0; lane < UMAP_LANES; lane++)
            sums[lane] += a[first + lane] * b[first + lane];
    for (int lane = 0; lane < UMAP_LANES; lane++)
        sum += sums[lane];
    return sum;
}

/* Of one point, the nearest first. */
struct neighbours {
    int count;
    uint32_t points[UMAP_NEIGHBOURS];
    float squares[UMAP_NEIGHBOURS]; /* of the distances */
};

/* Returns each point's, for the caller to free: exact in a small cloud, nearly so in a large one.
 */
struct neighbours *neighbours_find(const struct cloud *cloud);

/* The place of `point` among the neighbours, or -1. */
static inline int neighbours_rank(const struct neighbours *neighbours, uint32_t point)
{
    for (int rank = 0; rank < neighbours->count; rank++)
        if (neighbours->points[rank] == point)
            return rank;
    return -1;
}

/* The points that have point p as a neighbour are points[first[p]] to points[first[p + 1] - 1]. */
struct followers {
    size_t *first;
    uint32_t *points;
};

struct followers followers_find(const struct neighbours *neighbours, uint32_t count);
void followers_clear(struct followers *followers);

/* The weighted graph, for one block of points. */
struct links {
    uint32_t points[UMAP_LINKS][UMAP_BLOCK];
    float weights[UMAP_BLOCK]; /* the sum of each point's; 0 beyond the last point */
};

/* Returns each block's, for the caller to free. */
struct links *links_draw(const struct cloud *cloud, const struct neighbours *neighbours);

/* Writes [count][2] places along the two principal axes, spread over 0 to 10. */
void start_places(const struct cloud *cloud, float *places);

/* Moves those places until linked points are near and others are apart. */
void layout_settle(const struct cloud *cloud, const struct links *links, float *places);

#endif
