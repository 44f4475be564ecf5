/* Operations without inputs: the augmented view of an image, a coordinate grid, and noise. */
#ifndef WORKERS_NN_OPS_SOURCE_H
#define WORKERS_NN_OPS_SOURCE_H

#include "workers/nn/ops/team.h"

/* Where a view's pixel index falls between two stored pixels, along one axis. */
struct view_tap {
    int low, high;
    float share; /* of `high` */
};

KERNEL struct view_tap view_tap(const struct nn_sample *sample, int axis, int index, int extent)
{
    float at = (float)index * sample->scale[axis] + sample->shift[axis], last = (float)(extent - 1);
    at = at < 0 ? 0 : at > last ? last : at;
    struct view_tap tap = {(int)at, (int)at + (at < last), at - (float)(int)at};
    return tap;
}

/* The offset of a pixel's three channels in a folded view: [y / fold][x / fold][y][x][3]. */
KERNEL int view_offset(int x, int y, int fold, struct nn_shape view)
{
    return (y / fold * view.width + x / fold) * view.channels + (y % fold * fold + x % fold) * 3;
}

KERNEL void view_pixel(const struct nn_call *call, int x, int y, float colour[3])
{
    const struct nn_sample *sample = call->sample;
    int fold = call->op->view.fold, width = call->out[0].shape.width * fold;
    struct view_tap across = view_tap(sample, 0, x, width);
    struct view_tap down = view_tap(sample, 1, y, call->out[0].shape.height * fold);
    const uint8_t *rows[2] = {call->rgb + down.low * width * 3, call->rgb + down.high * width * 3};
    for (int c = 0; c < 3; c++) {
        float blend[2];
        for (int r = 0; r < 2; r++) {
            float left = rows[r][across.low * 3 + c], right = rows[r][across.high * 3 + c];
            blend[r] = left + (right - left) * across.share;
        }
        colour[c] =
            (blend[0] + (blend[1] - blend[0]) * down.share) * sample->gain[c] + sample->offset[c];
    }
    for (int i = 0; i < sample->patch_count; i++) {
        const struct nn_patch *patch = &sample->patches[i];
        if (x >= patch->left && x < patch->right && y >= patch->top && y < patch->bottom)
            for (int c = 0; c < 3; c++)
                colour[c] = patch->colour[c];
    }
}

KERNEL void view_forward(const struct nn_call *call)
{
    struct nn_shape view = call->out[0].shape;
    int fold = call->op->view.fold, width = view.width * fold;
    TEAM_FOR (pixel, width * view.height * fold) {
        int x = pixel % width, y = pixel / width;
        float colour[3];
        view_pixel(call, x, y, colour);
        for (int c = 0; c < 3; c++)
            call->out[0].values[view_offset(x, y, fold, view) + c] = (nn_value)colour[c];
    }
}

/* The centre of a cell, as fractions of the image. */
KERNEL float cell_x(int cell, struct nn_shape map)
{
    return ((float)(cell % map.width) + 0.5f) / (float)map.width;
}

KERNEL float cell_y(int cell, struct nn_shape map)
{
    int row = cell / map.width;
    return ((float)row + 0.5f) / (float)map.height;
}

KERNEL void grid_forward(const struct nn_call *call)
{
    struct nn_shape map = call->out[0].shape;
    TEAM_FOR (cell, nn_rows(map)) {
        float x = cell_x(cell, map), y = cell_y(cell, map), edges[4] = {x, y, 1 - x, 1 - y};
        for (int c = 0; c < 4; c++)
            call->out[0].values[cell * 4 + c] = (nn_value)edges[c];
    }
}

/* Element `index` of the noise that belongs to this sample and operation: the centred sum of four
 * 16-bit draws, which is near enough to normal and needs no logarithm. */
KERNEL float noise_at(const struct nn_call *call, int index)
{
    struct rng rng = {call->sample->key + ((uint64_t)call->op->out[0] << 32) + (uint64_t)index};
    uint64_t bits = rng_next(&rng), mask = UINT64_C(0x0000ffff0000ffff);
    bits = (bits & mask) + (bits >> 16 & mask);
    return (float)((int)(bits >> 32) + (int)(uint32_t)bits - 2 * 65535) * (1.7320508f / 65536);
}

KERNEL void noise_forward(const struct nn_call *call)
{
    TEAM_FOR (i, nn_size(call->out[0].shape))
        call->out[0].values[i] = (nn_value)noise_at(call, i);
}

#endif
