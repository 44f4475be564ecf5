/* What the two kinds of convolution kernel share: the layout of the weights, and the way from
 * tiles of sums to memory.
 *
 * The columns of each tile of weights are shuffled so that a lane's sums for one row are a quad:
 * four consecutive channels, which it reads or writes at once.
 */
#ifndef WORKERS_NN_CUDA_PRODUCT_CUH
#define WORKERS_NN_CUDA_PRODUCT_CUH

#include "workers/nn/cuda/warp.cuh"

/* Packed weights are right operands, [tap][tile of inputs][tile of outputs][lane]. A chain reads
 * its inputs as quads too, so there the rows are shuffled as well. */
DEVICE size_t gpu_packed_index(int tap, int input, int output, int inputs, int outputs,
                               bool chained)
{
    size_t tile_index = ((size_t)tap * gpu_ceiling(inputs, GPU_TILE) + input / GPU_TILE) *
                            gpu_ceiling(outputs, GPU_TILE) +
                        output / GPU_TILE;
    int row = input % GPU_TILE, column = output % GPU_TILE;
    int lane = (column / 4 * 2 + column % 2) * 4 + (chained ? row / 4 : row % 8 / 2);
    int quarter = column / 2 % 2 * 2 + (chained ? row / 2 % 2 : row / 8);
    return ((tile_index * GPU_WARP + lane) * 4 + quarter) * 2 + row % 2;
}

DEVICE tile load_weights(const uint4 *lane_words)
{
    uint4 words = *lane_words;
    return {{words.x, words.y, words.z, words.w}};
}

/* This lane's first channel within a tile. */
DEVICE int quad_channel()
{
    return lane_index() % 4 * 4;
}

/* Where channel `c` of the quad in the upper (0) or lower (1) half of a tile is among the sums. */
DEVICE int quad_sum(int half, int c)
{
    return c / 2 * 4 + half * 2 + c % 2;
}

DEVICE float quad_element(uint2 quad, int c)
{
    return pair_element(c < 2 ? quad.x : quad.y, c % 2);
}

/* Reads the first `count` values of a quad, if any, and zeros for the rest. When ALIGNED, the
 * tensor's channels are a multiple of four. */
template <bool ALIGNED> DEVICE uint2 load_quad(const gpu_value *at, int count)
{
    uint2 quad = {0, 0};
    if (ALIGNED && count > 0)
        quad = *(const uint2 *)at;
    UNROLL
    for (int c = 0; c < 4; c++)
        if (!ALIGNED && c < count)
            (c < 2 ? quad.x : quad.y) |= (uint32_t)((const uint16_t *)at)[c] << c % 2 * 16;
    return quad;
}

template <bool ALIGNED> DEVICE void store_quad(gpu_value *at, int count, const float values[4])
{
    if (ALIGNED && count > 0)
        *(uint2 *)at = {pack_pair(values[0], values[1]), pack_pair(values[2], values[3])};
    UNROLL
    for (int c = 0; c < 4; c++)
        if (!ALIGNED && c < count)
            at[c] = (gpu_value)values[c];
}

/* A left operand of quads, from the `rows` x `channels` values that are left at `corner`. */
template <bool ALIGNED>
DEVICE tile load_quads(const gpu_value *corner, int pitch, int rows, int channels)
{
    int row = lane_index() / 4, count = channels - quad_channel();
    const gpu_value *at = corner + row * pitch + quad_channel();
    uint2 upper = load_quad<ALIGNED>(at, row < rows ? count : 0);
    uint2 lower = load_quad<ALIGNED>(at + 8 * pitch, row + 8 < rows ? count : 0);
    return {{upper.x, lower.x, upper.y, lower.y}};
}

/* Starts a tile of sums from the bias. `channel` is the lane's. */
DEVICE void product_start(const gpu_product &product, int channel, float sums[8])
{
    float4 bias = {0, 0, 0, 0};
    if (product.bias && channel < product.outputs)
        bias = *(const float4 *)(product.bias + channel);
    sums[0] = sums[2] = bias.x;
    sums[1] = sums[3] = bias.y;
    sums[4] = sums[6] = bias.z;
    sums[5] = sums[7] = bias.w;
}

/* A quad of results and what else goes into it. Fetching is apart from finishing so that many
 * reads can be under way before the first write. */
struct product_quad {
    size_t at;
    int count;
    uint2 addends[2], mask;
};

/* A negative `row` is outside the tensor. */
template <bool ALIGNED>
DEVICE product_quad product_fetch(const gpu_product &product, int row, int channel)
{
    product_quad quad;
    quad.at = (size_t)row * product.outputs + channel;
    quad.count = row < 0 ? 0 : product.outputs - channel;
    UNROLL
    for (int i = 0; i < 2; i++)
        quad.addends[i] =
            load_quad<ALIGNED>(product.addends[i] + quad.at, product.addends[i] ? quad.count : 0);
    quad.mask = load_quad<ALIGNED>(product.mask + quad.at, product.mask ? quad.count : 0);
    return quad;
}

template <bool ALIGNED>
DEVICE void product_finish(const gpu_product &product, const product_quad &quad,
                           const float sums[8], int half)
{
    float values[4];
    UNROLL
    for (int c = 0; c < 4; c++) {
        float value = sums[quad_sum(half, c)] + quad_element(quad.addends[0], c) +
                      quad_element(quad.addends[1], c);
        bool blocked =
            (product.relu && value < 0) || (product.mask && quad_element(quad.mask, c) <= 0);
        values[c] = blocked ? 0 : value;
    }
    store_quad<ALIGNED>(product.out + quad.at, quad.count, values);
}

#endif
