/* Pooling, for frozen networks: these operations have no backward pass. */
#ifndef WORKERS_NN_OPS_POOL_H
#define WORKERS_NN_OPS_POOL_H

#include "workers/nn/ops/team.h"

/* The largest of each 3 x 3 pixels, at every second pixel. Channels are a multiple of 16. */
KERNEL void max_pool_forward(const struct nn_call *call)
{
    struct nn_shape in = call->in[0].shape, out = call->out[0].shape;
    int runs = in.channels / TEAM_LANES;
    TEAM_FOR (item, nn_rows(out) * runs) {
        int pixel = item / runs, x = pixel % out.width * 2, y = pixel / out.width * 2;
        const nn_value *centre =
            call->in[0].values + (y * in.width + x) * in.channels + item % runs * TEAM_LANES;
        /* At an edge the centre stands in for its missing neighbour. */
        int line = in.width * in.channels;
        int across[3] = {x > 0 ? -in.channels : 0, 0, x + 1 < in.width ? in.channels : 0};
        int down[3] = {y > 0 ? -line : 0, 0, y + 1 < in.height ? line : 0};
        float most[TEAM_LANES];
        for (int tap = 0; tap < 9; tap++) {
            const nn_value *from = centre + down[tap / 3] + across[tap % 3];
            SIMD
            for (int c = 0; c < TEAM_LANES; c++)
                most[c] = tap == 0 || (float)from[c] > most[c] ? (float)from[c] : most[c];
        }
        for (int c = 0; c < TEAM_LANES; c++)
            call->out[0].values[item * TEAM_LANES + c] = (nn_value)most[c];
    }
}

/* Cells from `first` up to `end`, along one axis of a map. */
struct pool_span {
    int first, end;
};

/* The cells that one of `parts` equal parts touches. */
KERNEL struct pool_span pool_span_of(int part, int parts, int cells)
{
    struct pool_span span = {part * cells / parts, ((part + 1) * cells + parts - 1) / parts};
    return span;
}

KERNEL void pool_average(const nn_value *map, int width, int channels, struct pool_span down,
                         struct pool_span across, nn_value *mean)
{
    float sums[TEAM_LANES] = {0};
    for (int y = down.first; y < down.end; y++)
        for (int x = across.first; x < across.end; x++)
            for (int c = 0; c < TEAM_LANES; c++)
                sums[c] += (float)map[(y * width + x) * channels + c];
    float count = (float)((down.end - down.first) * (across.end - across.first));
    for (int c = 0; c < TEAM_LANES; c++)
        mean[c] = (nn_value)(sums[c] / count);
}

/* The first row is the class token if x has one, else the mean of x. The rest is x's map, averaged
 * down to a grid. */
KERNEL void summary_forward(const struct nn_call *call)
{
    struct nn_summary sizes = call->op->summary;
    int channels = call->in[0].shape.channels, runs = channels / TEAM_LANES;
    int tokens = nn_rows(call->in[0].shape) - sizes.height * sizes.width;
    TEAM_FOR (item, nn_rows(call->out[0].shape) * runs) {
        int cell = item / runs - 1;
        const nn_value *from = call->in[0].values + item % runs * TEAM_LANES;
        struct pool_span down = {0, tokens ? 1 : sizes.height};
        struct pool_span across = {0, tokens ? 1 : sizes.width};
        if (cell >= 0) {
            from += tokens * channels;
            down = pool_span_of(cell / sizes.columns, sizes.rows, sizes.height);
            across = pool_span_of(cell % sizes.columns, sizes.columns, sizes.width);
        }
        pool_average(from, sizes.width, channels, down, across,
                     call->out[0].values + item * TEAM_LANES);
    }
}

#endif
