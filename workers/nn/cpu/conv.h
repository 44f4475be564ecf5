/* One convolution as the CPU's kernels see it, and the ways of computing it.
 *
 * A method works on a filter: the layer's weights in the form that suits it, made once a step.
 * Weight gradients are gathered in that form too, and turned back once a grain.
 */
#ifndef WORKERS_NN_CPU_CONV_H
#define WORKERS_NN_CPU_CONV_H

#include <glib.h>

#include "workers/nn/graph.h"

/* Kernels read whole vectors, so this many floats must be readable past the end of any array. */
enum { CPU_SLACK = 16 };

struct cpu_conv {
    struct nn_conv settings;
    int kernel;
    struct nn_shape in, out; /* the planes of all the images in hand */
    const float *x, *residual, *filter, *bias;
    float *y;
    float *scratch;
    /* For the backward pass. `dx` and `d_residual` are NULL when there is no such gradient. */
    const float *reverse; /* the filter that carries gradients from y to x */
    float *dy, *dx, *d_residual;
    float *d_filter, *d_bias; /* added to */
};

enum cpu_method_kind { CPU_DIRECT, CPU_WINOGRAD, CPU_PANELS, CPU_METHODS };

struct cpu_method {
    /* `reverse` may be NULL. */
    void (*prepare)(const struct nn_layer *layer, const float *weights, float *filter,
                    float *reverse, float *scratch);
    void (*forward)(const struct cpu_conv *conv);
    void (*backward)(const struct cpu_conv *conv); /* overwrites dy */
    /* Adds a filter's gradient to that of the weights, and zeroes it. */
    void (*collect)(const struct nn_layer *layer, float *d_filter, double *d_weights);
};

/* The direct method multiplies this many output pixels at a time. */
enum { DIRECT_ROWS = 96 };

/* The method of panels, which only runs forward, takes up to this many. */
enum { PANEL_PIXELS = 264 };

/* Winograd's method covers an image with tiles, and takes some tiles at a time. The patch under a
 * tile is always WINOGRAD_ACROSS pixels wide, and has a point for each of its pixels. */
enum { WINOGRAD_ACROSS = 8, WINOGRAD_TILE_HEIGHT = 4, WINOGRAD_MOST_TILES = 50 };

static inline size_t cpu_padded(size_t floats)
{
    return (floats + CPU_SLACK - 1) / CPU_SLACK * CPU_SLACK;
}

static inline int winograd_points(int kernel)
{
    return WINOGRAD_ACROSS * (WINOGRAD_TILE_HEIGHT + kernel - 1);
}

/* Floats from one point's matrix to the next: an odd number of cache lines, so that the points of
 * a tile fall into different sets of the cache. */
static inline size_t winograd_pitch(size_t rows, size_t columns)
{
    return rows * cpu_padded(columns) | CPU_SLACK;
}

static inline size_t winograd_filter_pitch(size_t inputs, size_t outputs)
{
    return winograd_pitch(cpu_padded(inputs), outputs);
}

/* Floats in a filter, in its reverse and in its gradient. */
static inline size_t cpu_filter_size(enum cpu_method_kind method, const struct nn_layer *layer)
{
    if (method == CPU_WINOGRAD)
        return winograd_points(layer->kernel) *
               winograd_filter_pitch(layer->inputs, layer->outputs);
    return cpu_padded((size_t)layer->kernel * layer->kernel * layer->inputs * layer->outputs);
}

static inline size_t cpu_scratch_size(enum cpu_method_kind method, const struct nn_layer *layer)
{
    size_t patch = (size_t)layer->kernel * layer->kernel * layer->inputs;
    if (method == CPU_PANELS)
        return PANEL_PIXELS * patch;
    if (method == CPU_DIRECT)
        return DIRECT_ROWS * patch;
    size_t spectrum = winograd_points(layer->kernel) *
                      winograd_pitch(WINOGRAD_MOST_TILES, MAX(layer->inputs, layer->outputs));
    return MAX(2 * spectrum, patch * layer->outputs);
}

#endif
