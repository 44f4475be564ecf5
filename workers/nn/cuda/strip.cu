/* Convolution at stride 1 with 64 inputs, on Hopper's faster matrix instruction.
 *
 * A block takes a strip of pixels, eight wide, and 64 outputs. The weights are the left operand and
 * go straight to registers, 16 outputs a warp. The pixels are the right operand, which the tensor
 * cores read from the patch; that lies as [eight channels][pixel], so a tap is again an offset.
 */
#include "workers/nn/cuda/filter.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#include "workers/nn/cuda/hopper.cuh"

enum { SQUARE_TILES = GPU_STRIP * GPU_STRIP / GPU_TILE };

DEVICE void load_tap(const gpu_product &product, walk &at, tile weights[CHUNK_TILES])
{
    UNROLL
    for (int k = 0; k < CHUNK_TILES; k++)
        weights[k] = other_side(load_weights((const uint4 *)product.weights + at.offset +
                                             k * (product.outputs / GPU_TILE) * GPU_WARP));
    walk_on(at);
}

template <int SQUARES>
DEVICE void multiply_tap(float sums[SQUARES * SQUARE_TILES][8], const tile weights[CHUNK_TILES],
                         uint64_t pixels, const gpu_cut &cut)
{
    group_begin();
    UNROLL
    for (int i = 0; i < CHUNK_TILES * SQUARES; i++) {
        int k = i / SQUARES, square = i % SQUARES;
        group_multiply(
            sums + square * SQUARE_TILES, weights[k],
            pixels + (2 * k * gpu_strip_pitch(&cut) + square * GPU_STRIP * cut.patch_width.value));
    }
    group_end();
}

/* The sums have a row for each output, in the shuffled order of product.cuh. */
template <int TILES>
DEVICE void start_sums(const gpu_product &product, int first, float sums[TILES][8])
{
    int row = lane_index() / 4, channel = first + row / 2 * 4 + row % 2;
    float upper = product.bias ? product.bias[channel] : 0;
    float lower = product.bias ? product.bias[channel + 2] : 0;
    UNROLL
    for (int i = 0; i < TILES * 8; i++) {
        sums[i / 8][i % 8] = i / 2 % 2 ? lower : upper;
        group_pin(sums[i / 8][i % 8]);
    }
}

DEVICE void finish_square(const gpu_conv &conv, const axis &along, corner piece, int square,
                          int channel, float sums[SQUARE_TILES][8])
{
    product_quad quads[GPU_STRIP];
    UNROLL
    for (int line = 0; line < GPU_STRIP; line++) {
        int pixel = (square * GPU_STRIP + line) * GPU_STRIP + lane_index() / 4;
        quads[line] = product_fetch<true>(
            conv.product, output_row(conv.cut, along, along, piece, pixel), channel);
    }
    UNROLL
    for (int t = 0; t < SQUARE_TILES; t++) {
        UNROLL
        for (int i = 0; i < 8; i++)
            group_pin(sums[t][i]);
        float by_pixel[8];
        unpack_tile(other_side(flip(pack_tile(sums[t]))), by_pixel);
        product_finish<true>(conv.product, quads[2 * t], by_pixel, 0);
        product_finish<true>(conv.product, quads[2 * t + 1], by_pixel, 1);
    }
}

template <int SQUARES>
static __global__ void __launch_bounds__(GPU_CONV_WARPS *GPU_WARP, 2)
    convolve_strip(const gpu_conv conv, gpu_feed)
{
    const gpu_cut &cut = conv.cut;
    axis along = axis_of(conv, 0);
    corner piece = piece_corner(cut, blockIdx.x);
    int output_tile = blockIdx.y * GPU_CONV_WARPS + warp_index();
    walk weights = weight_walk(conv, along, along, 0, output_tile);
    tile next[CHUNK_TILES];
    load_tap(conv.product, weights, next);

    await_predecessor();
    gpu_value *patch = (gpu_value *)dynamic_shared();
    patch_copy<8>(patch, 8, gpu_strip_pitch(&cut), cut.patch_height * cut.patch_width.value,
                  CHUNK_TILES, input_patch(conv, along, along, piece, 0));
    copy_commit();
    float sums[SQUARES * SQUARE_TILES][8];
    start_sums<SQUARES * SQUARE_TILES>(conv.product, output_tile * GPU_TILE, sums);
    copy_wait<0>();
    group_publish();
    __syncthreads();

    uint64_t operand = group_operand(patch, gpu_strip_pitch(&cut), cut.patch_width.value);
    walk pixels = walk_from(0, 1, cut.patch_width.value, conv.kernel);
#pragma unroll 1
    for (int left = conv.kernel * conv.kernel; left > 0; left--, walk_on(pixels)) {
        tile now[CHUNK_TILES] = {next[0], next[1], next[2], next[3]};
        if (left > 1)
            load_tap(conv.product, weights, next);
        multiply_tap<SQUARES>(sums, now, operand + pixels.offset, cut);
    }
    UNROLL
    for (int square = 0; square < SQUARES; square++)
        finish_square(conv, along, piece, square, output_tile * GPU_TILE + quad_channel(),
                      sums + square * SQUARE_TILES);
}
#else
/* Its smaller block tells the host that the kernel is missing. */
template <int SQUARES>
static __global__ void __launch_bounds__(GPU_WARP) convolve_strip(const gpu_conv, gpu_feed)
{
}
#endif

const void *gpu_strip_kernel(int squares)
{
    static void (*const kernels[])(gpu_conv, gpu_feed) = {convolve_strip<2>, convolve_strip<3>,
                                                          convolve_strip<4>};
    return (const void *)kernels[squares - 2];
}
