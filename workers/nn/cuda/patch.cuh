/* Brings rectangles of a tensor into shared memory, for the kernels that work on a struct gpu_cut.
 */
#ifndef WORKERS_NN_CUDA_PATCH_CUH
#define WORKERS_NN_CUDA_PATCH_CUH

#include "workers/nn/cuda/product.cuh"

struct corner {
    int plane, top, left;
};

DEVICE corner piece_corner(const gpu_cut &cut, unsigned piece)
{
    unsigned line = piece / cut.across;
    return {(int)(line / cut.down), (int)(line % cut.down) * cut.piece_height,
            (int)(piece % cut.across) * cut.piece_width.value};
}

/* Where the first tap of a piece's pixel is in its patch. Spare pixels read the first one's. */
DEVICE int patch_offset(const gpu_cut &cut, int pixel)
{
    int y = divide(pixel, cut.piece_width), x = pixel - y * cut.piece_width.value;
    return y < cut.piece_height ? (y * cut.patch_width.value + x) * cut.step * cut.pitch : 0;
}

struct patch_source {
    const gpu_value *values;
    gpu_extent extent;
    int channels, first_channel;
    corner from;
    int height;
    gpu_divisor width;
};

/* UNIT is the most channels, of 8, 4 and 1, that divide the tensor's. Each eight channels
 * lie `spread` times their width after the last. */
template <int UNIT>
DEVICE void patch_copy(gpu_value *patch, int pitch, int spread, int pixels, int tiles,
                       const patch_source &source)
{
    /* Each pixel has 2, 4 or 8 threads, which take 8 channels each. */
    int shift = tiles > 2 ? 3 : tiles, part = (threadIdx.x & ((1 << shift) - 1)) * 8;
    if (part >= tiles * GPU_TILE)
        return;
    int count = source.channels - source.first_channel - part;
    const gpu_value *plane =
        source.values +
        (size_t)source.from.plane * source.extent.height * source.extent.width * source.channels +
        (count > 0 ? source.first_channel + part : 0);
    for (int pixel = threadIdx.x >> shift; pixel < pixels; pixel += blockDim.x >> shift) {
        int row = divide(pixel, source.width);
        unsigned y = source.from.top + row, x = source.from.left + pixel - row * source.width.value;
        bool inside = row < source.height && y < (unsigned)source.extent.height &&
                      x < (unsigned)source.extent.width && count > 0;
        const gpu_value *from =
            plane + (size_t)(inside ? y * source.extent.width + x : 0) * source.channels;
        gpu_value *to = patch + pixel * pitch + part * spread;
        if (UNIT == 8) {
            copy_start<16>(to, from, inside);
        } else if (UNIT == 4) {
            copy_start<8>(to, from, inside);
            copy_start<8>(to + 4, count > 4 ? from + 4 : from, inside && count > 4);
        } else {
            uint2 low = load_quad<false>(from, inside ? count : 0);
            uint2 high = load_quad<false>(from + 4, inside ? count - 4 : 0);
            *(uint4 *)to = {low.x, low.y, high.x, high.y};
        }
    }
}

/* The block starts to fill `pixels` rows of `tiles` tiles of channels, with zeros for whatever is
 * outside the rectangle or the tensor. */
DEVICE void patch_start(gpu_value *patch, int pitch, int pixels, int tiles,
                        const patch_source &source)
{
    if (source.channels % 8 == 0)
        patch_copy<8>(patch, pitch, 1, pixels, tiles, source);
    else if (source.channels % 4 == 0)
        patch_copy<4>(patch, pitch, 1, pixels, tiles, source);
    else
        patch_copy<1>(patch, pitch, 1, pixels, tiles, source);
}

#endif
