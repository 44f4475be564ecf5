/* Stochastic gradient descent on the places, a block of points at a time in vector registers.
 *
 * In an epoch every point takes the same number of steps, whose length stands for its weight,
 * against where the others were when the epoch began. The points are in random order, so a run of
 * them from a random start serves as the block's negative samples.
 */
#include <string.h>

#include "base/wide.h"
#include "workers/perception/umap/stages.h"

enum {
    EPOCHS = 500,
    STEPS = 6,  /* about the mean weight of a point's edges */
    PUSHES = 5, /* for each pull, which moves only its own end of the edge */
};

/* Points at distance d are alike by 1 / (1 + A d^2B): the fit for a least distance of 0.1. */
#define A 1.577f
#define B 0.895f
#define MOST_FORCE 4.0f
#define MOST_STRIDE 3.0f /* limits the steps of a point that very many follow */

/* Each axis has a block's worth more than the points, which repeats the first ones. */
struct plane {
    float *x, *y;
};

struct descent {
    const struct cloud *cloud;
    const struct links *links;
    struct plane before, after;
    int epoch;
};

struct block {
    float x[UMAP_BLOCK], y[UMAP_BLOCK], rates[UMAP_BLOCK];
};

/* A x^B to 1%: a float's bits are nearly its logarithm, and a parabola bends each way back. */
static inline float unlikeness(float x)
{
    enum { ONE = 1 << 23 };
    union {
        float real;
        int32_t bits;
    } value = {x};
    float part = (float)(value.bits & (ONE - 1)) * (1.0f / ONE);
    float scaled = B * ((float)value.bits + 0.346f * ONE * part * (1 - part)) + (1 - B) * 127 * ONE;
    part = (float)((int32_t)scaled & (ONE - 1)) * (1.0f / ONE);
    value.bits = (int32_t)(scaled - 0.341f * ONE * part * (1 - part));
    return A * value.real;
}

static inline float clip(float force)
{
    return (fabsf(force + MOST_FORCE) - fabsf(force - MOST_FORCE)) / 2;
}

WIDEST static void pull(struct block *restrict block, struct plane others, const uint32_t *points)
{
    float x[UMAP_BLOCK], y[UMAP_BLOCK];
    for (int lane = 0; lane < UMAP_BLOCK; lane++) {
        x[lane] = others.x[points[lane]];
        y[lane] = others.y[points[lane]];
    }
#pragma omp simd
    for (int lane = 0; lane < UMAP_BLOCK; lane++) {
        float dx = x[lane] - block->x[lane], dy = y[lane] - block->y[lane];
        float square = dx * dx + dy * dy + 1e-12f, unlike = unlikeness(square);
        float factor = block->rates[lane] * 2 * B * unlike / (square * (1 + unlike));
        block->x[lane] += factor * dx;
        block->y[lane] += factor * dy;
    }
}

WIDEST static void push(struct block *restrict block, const float *x, const float *y)
{
#pragma omp simd
    for (int lane = 0; lane < UMAP_BLOCK; lane++) {
        float dx = block->x[lane] - x[lane], dy = block->y[lane] - y[lane];
        float square = dx * dx + dy * dy;
        float factor = 2 * B / ((0.001f + square) * (1 + unlikeness(square)));
        block->x[lane] += block->rates[lane] * clip(factor * dx);
        block->y[lane] += block->rates[lane] * clip(factor * dy);
    }
}

static bool move_block(void *context, size_t index, GError **error G_GNUC_UNUSED)
{
    const struct descent *descent = context;
    const struct links *links = &descent->links[index];
    struct plane before = descent->before;
    uint32_t count = descent->cloud->count, first = (uint32_t)index * UMAP_BLOCK;
    struct rng rng = rng_keyed(descent->cloud->seed, UMAP_EPOCH + descent->epoch, index);
    struct block block;
    memcpy(block.x, before.x + first, sizeof block.x);
    memcpy(block.y, before.y + first, sizeof block.y);
    for (int lane = 0; lane < UMAP_BLOCK; lane++)
        block.rates[lane] =
            (1 - (float)descent->epoch / EPOCHS) * MIN(links->weights[lane] / STEPS, MOST_STRIDE);
    for (int step = 0, link = descent->epoch * STEPS; step < STEPS; step++) {
        for (int i = 0; i < PUSHES; i++) {
            uint32_t start = (first + 1 + rng_below(&rng, count - 1)) % count; /* never itself */
            push(&block, before.x + start, before.y + start);
        }
        pull(&block, before, links->points[link++ % UMAP_LINKS]);
    }
    memcpy(descent->after.x + first, block.x, sizeof block.x);
    memcpy(descent->after.y + first, block.y, sizeof block.y);
    return true;
}

void layout_settle(const struct cloud *cloud, const struct links *links, float *places)
{
    size_t count = cloud->count, room = count + UMAP_BLOCK;
    g_autofree float *axes = g_new(float, 4 * room);
    struct descent descent = {
        cloud, links, {axes, axes + room}, {axes + 2 * room, axes + 3 * room}, 0};
    for (size_t point = 0; point < count; point++) {
        descent.after.x[point] = places[2 * point];
        descent.after.y[point] = places[2 * point + 1];
    }
    for (; descent.epoch < EPOCHS; descent.epoch++) {
        struct plane latest = descent.after;
        for (size_t point = count; point < room; point++) {
            latest.x[point] = latest.x[point - count];
            latest.y[point] = latest.y[point - count];
        }
        descent.after = descent.before;
        descent.before = latest;
        parallel_each(cloud_blocks(cloud), cloud->threads, NULL, move_block, &descent, NULL);
    }
    for (size_t point = 0; point < count; point++) {
        places[2 * point] = descent.after.x[point];
        places[2 * point + 1] = descent.after.y[point];
    }
}
