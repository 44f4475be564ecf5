#include "workers/backbones/centre.h"

#include <glib.h>

#include "workers/nn/ops/source.h"

/* The deviations of the Gaussian windows, as shares of the picture's sides. */
#define MEAN_WINDOW 0.13f
#define DEVIATION_WINDOW 0.22f

/* Returns a weight for each cell. They sum to 1. */
static float *make_window(struct nn_shape map, float spread)
{
    float *weights = g_new(float, nn_rows(map)), sum = 0;
    for (int cell = 0; cell < nn_rows(map); cell++) {
        float distance = hypotf(cell_x(cell, map) - 0.5f, cell_y(cell, map) - 0.5f) / spread;
        sum += weights[cell] = expf(-distance * distance / 2);
    }
    for (int cell = 0; cell < nn_rows(map); cell++)
        weights[cell] /= sum;
    return weights;
}

static void average(const float *cells, struct nn_shape map, const float *weights, float *mean)
{
    memset(mean, 0, sizeof *mean * map.channels);
    for (int cell = 0; cell < nn_rows(map); cell++, cells += map.channels) {
        SIMD
        for (int c = 0; c < map.channels; c++)
            mean[c] += weights[cell] * cells[c];
    }
}

void centre_describe(const float *token, const float *cells, struct nn_shape map, float *statistics)
{
    g_autofree float *narrow = make_window(map, MEAN_WINDOW);
    g_autofree float *wide = make_window(map, DEVIATION_WINDOW);
    g_autofree float *mean = g_new(float, map.channels);
    g_autofree float *variance = g_new0(float, map.channels);
    g_autofree float *even = make_window(map, INFINITY);
    if (token)
        memcpy(statistics + 2 * map.channels, token, sizeof *token * map.channels);
    else
        average(cells, map, even, statistics + 2 * map.channels);
    average(cells, map, narrow, statistics);
    average(cells, map, wide, mean);
    for (int cell = 0; cell < nn_rows(map); cell++, cells += map.channels) {
        SIMD
        for (int c = 0; c < map.channels; c++)
            variance[c] += wide[cell] * (cells[c] - mean[c]) * (cells[c] - mean[c]);
    }
    for (int c = 0; c < map.channels; c++)
        statistics[map.channels + c] = sqrtf(variance[c]);
}
