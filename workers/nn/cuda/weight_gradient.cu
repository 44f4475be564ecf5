/* The gradients of weights and biases, for any number of convolutions in one launch.
 *
 * A block keeps its share of a layer's sums in registers while it passes over pieces of the batch,
 * reading the next during the work on the current one. Each writes its own part of a slab, and the
 * slabs are added in a fixed order later, so results never depend on timing.
 */
#include "workers/nn/cuda/patch.cuh"

/* A piece's input patch and output gradient in shared memory. */
struct stage {
    gpu_value *x, *dy;
};

DEVICE int piece_pixels(const gpu_cut &cut)
{
    return gpu_ceiling(cut.piece_height * cut.piece_width.value, GPU_TILE) * GPU_TILE;
}

template <int N> DEVICE stage stage_of(const gpu_cut &cut, int piece)
{
    int patch = cut.patch_height * cut.patch_width.value * cut.pitch;
    gpu_value *x = (gpu_value *)dynamic_shared() +
                   piece % 2 * (patch + piece_pixels(cut) * (N * GPU_TILE + GPU_SKEW));
    return {x, x + patch};
}

template <int N> DEVICE void stage_start(const gpu_share &share, int piece)
{
    const gpu_cut cut = share.cut;
    stage to = stage_of<N>(cut, piece);
    corner at = piece_corner(cut, piece);
    corner from = {at.plane, at.top * cut.step - share.pad, at.left * cut.step - share.pad};
    patch_start(to.x, cut.pitch, cut.patch_height * cut.patch_width.value,
                gpu_chunk_tiles(share.inputs - share.first_input),
                {share.x, cut.in, share.inputs, share.first_input, from, cut.patch_height,
                 cut.patch_width});
    patch_start(to.dy, N * GPU_TILE + GPU_SKEW, piece_pixels(cut), N,
                {share.dy, cut.out, share.outputs, share.first_output, at, cut.piece_height,
                 cut.piece_width});
    copy_commit();
}

/* Sixteen rows of the weights: one tap, and inputs from `input` on within the chunk. */
struct weight_rows {
    int tap, input;
};

DEVICE weight_rows warp_rows(const gpu_share &share, int m)
{
    int tiles = gpu_chunk_tiles(share.inputs - share.first_input);
    int index = m * GPU_SHARE_WARPS + warp_index();
    return {share.first_tap + index / tiles, index % tiles * GPU_TILE};
}

template <int N> struct warp_sums {
    float weights[GPU_SHARE_TILES][N][8], bias[8];
    int offsets[GPU_SHARE_TILES]; /* in the patch */
    int count;                    /* of tiles of rows in use */
    int bias_tile;                /* the outputs whose bias this warp sums, or negative */
};

template <int COUNT, int N> DEVICE void add_piece(warp_sums<N> &sums, const gpu_cut cut, int piece)
{
    constexpr int PITCH = N * GPU_TILE + GPU_SKEW;
    stage from = stage_of<N>(cut, piece);
    for (int first = 0; first < piece_pixels(cut); first += GPU_TILE) {
        const gpu_value *dy = from.dy + first * PITCH + lane_offset(PITCH);
        const gpu_value *x =
            from.x + patch_offset(cut, first + lane_index() % 8 + lane_index() / 16 * 8);
        tile right[N], left[COUNT];
        UNROLL
        for (int n = 0; n < N; n++)
            right[n] = load_quarters<true>(dy + n * GPU_TILE);
        UNROLL
        for (int m = 0; m < COUNT; m++)
            left[m] = load_quarters<true>(x + sums.offsets[m]);
        UNROLL
        for (int i = 0; i < COUNT * N; i++)
            multiply(sums.weights[i / N][i % N], left[i / N], right[i % N]);
    }
}

/* The bias is a weight whose input is always 1. */
template <int N> DEVICE void add_bias(warp_sums<N> &sums, const gpu_cut &cut, int piece)
{
    constexpr int PITCH = N * GPU_TILE + GPU_SKEW;
    constexpr uint32_t ONES = 0x3f803f80;
    const gpu_value *dy =
        stage_of<N>(cut, piece).dy + lane_offset(PITCH) + sums.bias_tile * GPU_TILE;
    for (int first = 0, end = piece_pixels(cut); first < end; first += GPU_TILE)
        multiply(sums.bias, {{ONES, ONES, ONES, ONES}}, load_quarters<true>(dy + first * PITCH));
}

/* Stores the `rows` x `columns` sums of a tile that lie inside a matrix. */
DEVICE void store_tile(float *corner, int pitch, int rows, int columns, const float sums[8])
{
    UNROLL
    for (int i = 0; i < 8; i += 2) {
        int row = lane_index() / 4 + i / 2 % 2 * 8, column = lane_index() % 4 * 2 + i / 4 * 8;
        float *at = corner + row * pitch + column;
        if (row >= rows || column >= columns)
            continue;
        if (pitch % 2 == 0) {
            *(float2 *)at = {sums[i], sums[i + 1]};
        } else {
            at[0] = sums[i];
            if (column + 1 < columns)
                at[1] = sums[i + 1];
        }
    }
}

template <int N> DEVICE void store_sums(const gpu_share &share, const warp_sums<N> &sums)
{
    int outputs = share.outputs, columns = outputs - share.first_output;
    UNROLL
    for (int m = 0; m < GPU_SHARE_TILES; m++) {
        weight_rows rows = warp_rows(share, m);
        int input = share.first_input + rows.input, left = share.inputs - input;
        float *corner = share.weight_sums + ((size_t)rows.tap * share.inputs + input) * outputs +
                        share.first_output;
        UNROLL
        for (int n = 0; n < N; n++)
            if (m < sums.count)
                store_tile(corner + n * GPU_TILE, outputs, left, columns - n * GPU_TILE,
                           sums.weights[m][n]);
    }
    if (sums.bias_tile >= 0)
        store_tile(share.bias_sums + share.first_output + sums.bias_tile * GPU_TILE, outputs, 1,
                   columns - sums.bias_tile * GPU_TILE, sums.bias);
}

template <int N> DEVICE void sum_share(const gpu_share &share)
{
    stage_start<N>(share, share.first_piece);
    warp_sums<N> sums = {};
    UNROLL
    for (int m = 0; m < GPU_SHARE_TILES; m++) {
        weight_rows rows = warp_rows(share, m);
        int pixel = rows.tap / share.kernel * share.cut.patch_width.value + rows.tap % share.kernel;
        sums.offsets[m] = pixel * share.cut.pitch + rows.input + lane_index() / 8 % 2 * 8;
        sums.count += rows.tap < share.end_tap;
    }
    /* The last warps have the least else to do. */
    sums.bias_tile = share.bias_sums ? warp_index() - (GPU_SHARE_WARPS - N) : -1;
    for (int piece = share.first_piece; piece < share.end_piece; piece++) {
        copy_wait<0>();
        __syncthreads();
        if (piece + 1 < share.end_piece)
            stage_start<N>(share, piece + 1);
        if (sums.bias_tile >= 0)
            add_bias(sums, share.cut, piece);
        if (sums.count == 3)
            add_piece<3>(sums, share.cut, piece);
        else if (sums.count == 2)
            add_piece<2>(sums, share.cut, piece);
        else if (sums.count == 1)
            add_piece<1>(sums, share.cut, piece);
    }
    store_sums(share, sums);
}

static __global__ void __launch_bounds__(GPU_SHARE_WARPS *GPU_WARP, 1)
    weight_gradient(gpu_shares all, gpu_feed)
{
    __shared__ gpu_share share;
    block_copy(&share, all.shares + blockIdx.x);
    __syncthreads();
    int tiles = gpu_output_tiles(share.outputs - share.first_output);
    if (tiles == 1)
        sum_share<1>(share);
    else if (tiles == 2)
        sum_share<2>(share);
    else
        sum_share<4>(share);
}

const void *gpu_weight_gradient_kernel(void)
{
    return (const void *)weight_gradient;
}
