/* Convolution and its input gradient, on the tensor cores.
 *
 * A block reads its patch of the input once, and each tap is then only an offset into it. The
 * taps' weights stream through a ring in shared memory, ahead of their use.
 */
#include "workers/nn/cuda/filter.cuh"

static_assert((int)GPU_CONV_WARPS == CHUNK_TILES,
              "a warp copies the weights of one tile of inputs");

template <int M, int N>
DEVICE void multiply_step(float sums[M][N][8], const gpu_value *patch, const int rows[M],
                          const uint4 *stage, int step)
{
    tile weights[N];
    UNROLL
    for (int n = 0; n < N; n++)
        weights[n] = load_weights(stage + (step * N + n) * GPU_WARP + lane_index());
    UNROLL
    for (int m = 0; m < M; m++) {
        tile pixels = load_quarters<false>(patch + rows[m] + step * GPU_TILE);
        UNROLL
        for (int n = 0; n < N; n++)
            multiply(sums[m][n], pixels, weights[n]);
    }
}

/* Adds every tap of one chunk of the inputs. */
template <int M, int N>
DEVICE void multiply_chunk(float sums[M][N][8], const gpu_conv &conv, const axis &down,
                           const axis &across, corner piece, int first_input)
{
    const gpu_cut &cut = conv.cut;
    constexpr int STAGE = CHUNK_TILES * N * GPU_WARP;
    uint4 *ring = (uint4 *)dynamic_shared();
    gpu_value *patch = (gpu_value *)(ring + GPU_CONV_STAGES * STAGE);
    int steps = gpu_chunk_tiles(conv.product.inputs - first_input);
    unsigned taps = down.taps * across.taps, staged = warp_index() < steps ? taps : 0;
    walk weights =
        weight_walk(conv, down, across, first_input / GPU_TILE + warp_index(), blockIdx.y * N);
    auto stage_tap = [&](unsigned tap) {
        uint4 *to =
            ring + tap % GPU_CONV_STAGES * STAGE + warp_index() * N * GPU_WARP + lane_index();
        const uint4 *from = (const uint4 *)conv.product.weights + weights.offset;
        UNROLL
        for (int n = 0; n < N; n++)
            if (tap < staged)
                copy_start<16>(to + n * GPU_WARP, from + n * GPU_WARP, true);
        walk_on(weights);
    };
    int rows[M];
    UNROLL
    for (int m = 0; m < M; m++)
        rows[m] = patch_offset(cut, (warp_index() * M + m) * GPU_TILE + lane_index() % 16) +
                  lane_index() / 16 * 8;
    for (int tap = 0; tap < GPU_CONV_STAGES - 1; tap++)
        stage_tap(tap);

    await_predecessor();
    patch_start(patch, cut.pitch, cut.patch_height * cut.patch_width.value, steps,
                input_patch(conv, down, across, piece, first_input));
    for (int tap = 0; tap < GPU_CONV_STAGES - 1; tap++)
        copy_commit();
    walk pixels = walk_from(0, cut.pitch, cut.patch_width.value * cut.pitch, across.taps);
    for (unsigned tap = 0; tap < taps; tap++, walk_on(pixels)) {
        copy_wait<GPU_CONV_STAGES - 2>();
        __syncthreads();
        const uint4 *stage = ring + tap % GPU_CONV_STAGES * STAGE;
        if (steps == CHUNK_TILES) {
            UNROLL
            for (int step = 0; step < CHUNK_TILES; step++)
                multiply_step<M, N>(sums, patch + pixels.offset, rows, stage, step);
        } else {
#pragma unroll 1
            for (int step = 0; step < steps; step++)
                multiply_step<M, N>(sums, patch + pixels.offset, rows, stage, step);
        }
        stage_tap(tap + GPU_CONV_STAGES - 1);
        copy_commit();
    }
}

template <int M, int N, bool ALIGNED>
static __global__ void __launch_bounds__(GPU_CONV_WARPS *GPU_WARP, M == 2 ? 3 : 2)
    convolve(const gpu_conv conv, gpu_feed)
{
    axis down = axis_of(conv, blockIdx.z / conv.stride);
    axis across = axis_of(conv, blockIdx.z % conv.stride);
    corner piece = piece_corner(conv.cut, blockIdx.x);
    int channel = blockIdx.y * N * GPU_TILE + quad_channel();
    float sums[M][N][8];
    UNROLL
    for (int i = 0; i < M * N; i++)
        product_start(conv.product, channel + i % N * GPU_TILE, sums[i / N][i % N]);

    int inputs = down.taps > 0 && across.taps > 0 ? conv.product.inputs : 0;
    for (int first_input = 0; first_input < inputs; first_input += GPU_CHUNK) {
        if (first_input > 0)
            __syncthreads();
        multiply_chunk<M, N>(sums, conv, down, across, piece, first_input);
    }
    if (inputs == 0)
        await_predecessor();

    UNROLL
    for (int m = 0; m < M; m++) {
        product_quad quads[2][N];
        UNROLL
        for (int half = 0; half < 2; half++) {
            int pixel = (warp_index() * M + m) * GPU_TILE + half * 8 + lane_index() / 4;
            int row = output_row(conv.cut, down, across, piece, pixel);
            UNROLL
            for (int n = 0; n < N; n++)
                quads[half][n] = product_fetch<ALIGNED>(conv.product, row, channel + n * GPU_TILE);
        }
        UNROLL
        for (int i = 0; i < 2 * N; i++)
            product_finish<ALIGNED>(conv.product, quads[i / N][i % N], sums[m][i % N], i / N);
    }
}

const void *gpu_conv_kernel(int row_tiles, int output_tiles, bool aligned)
{
    if (!aligned)
        return (const void *)convolve<2, 1, false>;
    static void (*const kernels[2][3])(gpu_conv, gpu_feed) = {
        {convolve<2, 1, true>, convolve<2, 2, true>, convolve<2, 4, true>},
        {convolve<4, 1, true>, convolve<4, 2, true>, convolve<4, 4, true>}};
    return (const void *)kernels[row_tiles / 4][output_tiles / 2];
}
