/* How a block of a struct gpu_conv steps through the filter, and where its results belong. */
#ifndef WORKERS_NN_CUDA_FILTER_CUH
#define WORKERS_NN_CUDA_FILTER_CUH

#include "workers/nn/cuda/patch.cuh"

enum { CHUNK_TILES = GPU_CHUNK / GPU_TILE };

/* How the filter lies along one axis. */
struct axis {
    int taps, origin;        /* the first tap reads input `origin` for the first result */
    int weight, weight_step; /* the filter's index for the first tap, and for each next one */
    int phase, spacing;      /* result i is pixel phase + i * spacing of the output */
};

DEVICE axis axis_of(const gpu_conv &conv, int phase)
{
    if (!conv.backward)
        return {conv.kernel, -conv.pad, 0, 1, 0, 1};
    int whole = (phase + conv.pad) / conv.stride, lowest = phase + conv.pad - whole * conv.stride;
    int taps = gpu_ceiling(conv.kernel - lowest, conv.stride);
    return {taps,  whole - taps + 1, lowest + (taps - 1) * conv.stride, -conv.stride,
            phase, conv.stride};
}

/* Walks over the taps, row by row, keeping an offset in step. */
struct walk {
    int offset, step, row_step;
    int width, column;
};

DEVICE walk walk_from(int offset, int across, int down, int width)
{
    return {offset, across, down - (width - 1) * across, width, 0};
}

DEVICE void walk_on(walk &at)
{
    bool wraps = ++at.column == at.width;
    at.offset += wraps ? at.row_step : at.step;
    at.column = wraps ? 0 : at.column;
}

/* The walk over this lane's part of one tile of the packed weights, in units of 16 bytes. */
DEVICE walk weight_walk(const gpu_conv &conv, const axis &down, const axis &across, int input_tile,
                        int output_tile)
{
    int line = gpu_ceiling(conv.product.outputs, GPU_TILE) * GPU_WARP;
    int tap = gpu_ceiling(conv.product.inputs, GPU_TILE) * line;
    return walk_from((down.weight * conv.kernel + across.weight) * tap + input_tile * line +
                         output_tile * GPU_WARP + lane_index(),
                     across.weight_step * tap, down.weight_step * conv.kernel * tap, across.taps);
}

/* What a piece reads of one chunk of the inputs. */
DEVICE patch_source input_patch(const gpu_conv &conv, const axis &down, const axis &across,
                                corner piece, int first_input)
{
    const gpu_cut &cut = conv.cut;
    corner from = {piece.plane, piece.top * cut.step + down.origin,
                   piece.left * cut.step + across.origin};
    return {conv.product.in,  cut.in,         conv.product.inputs, first_input, from,
            cut.patch_height, cut.patch_width};
}

/* The row of the output that a piece's pixel is, or -1. */
DEVICE int output_row(const gpu_cut &cut, const axis &down, const axis &across, corner piece,
                      int pixel)
{
    int line = divide(pixel, cut.piece_width);
    int y = (piece.top + line) * down.spacing + down.phase;
    int x = (piece.left + pixel - line * cut.piece_width.value) * across.spacing + across.phase;
    bool inside = line < cut.piece_height && y < cut.out.height && x < cut.out.width;
    return inside ? (piece.plane * cut.out.height + y) * cut.out.width + x : -1;
}

#endif
