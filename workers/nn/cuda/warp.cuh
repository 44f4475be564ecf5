/* What a warp does together: sums, and products of 16 x 16 tiles on the tensor cores.
 *
 * A left operand's quarters run down, then across. A right operand is stored transposed, and its
 * quarters run along the summed index first. A product is eight floats a lane, which pack to a
 * left operand in order.
 */
#ifndef WORKERS_NN_CUDA_WARP_CUH
#define WORKERS_NN_CUDA_WARP_CUH

#include "workers/nn/cuda/kernels.h"
#include "workers/nn/cuda/ptx.cuh"

#define UNROLL _Pragma("unroll")
#define ALL_LANES 0xffffffffu

DEVICE int lane_index()
{
    return threadIdx.x % GPU_WARP;
}

DEVICE int warp_index()
{
    return threadIdx.x / GPU_WARP;
}

DEVICE int divide(int dividend, gpu_divisor divisor)
{
    return __umulhi(2 * dividend, divisor.inverse);
}

/* Sums over the lanes whose indices differ only in the bits from FIRST up to, but not with, END. */
template <int FIRST, int END> DEVICE float lanes_sum(float value)
{
    UNROLL
    for (int bit = FIRST; bit < END; bit *= 2)
        value += __shfl_xor_sync(ALL_LANES, value, bit);
    return value;
}

/* The whole block copies a structure, or several, whose size is a multiple of 4. */
template <typename T> DEVICE void block_copy(T *to, const T *from, int count = 1)
{
    for (int i = threadIdx.x; i < count * (int)(sizeof(T) / 4); i += blockDim.x)
        ((uint32_t *)to)[i] = ((const uint32_t *)from)[i];
}

DEVICE uint32_t pack_pair(float low, float high)
{
    __nv_bfloat162 pair = __floats2bfloat162_rn(low, high);
    uint32_t word;
    memcpy(&word, &pair, sizeof word);
    return word;
}

DEVICE float pair_element(uint32_t pair, int index)
{
    return __uint_as_float(index ? pair & 0xffff0000u : pair << 16);
}

DEVICE tile pack_tile(const float values[8])
{
    tile packed;
    UNROLL
    for (int i = 0; i < 4; i++)
        packed.quarters[i] = pack_pair(values[2 * i], values[2 * i + 1]);
    return packed;
}

DEVICE void unpack_tile(const tile &packed, float values[8])
{
    UNROLL
    for (int i = 0; i < 8; i++)
        values[i] = pair_element(packed.quarters[i / 2], i % 2);
}

/* Turns a left operand into the right operand that is its transpose, and the other way round. */
DEVICE tile other_side(const tile &t)
{
    return {{t.quarters[0], t.quarters[2], t.quarters[1], t.quarters[3]}};
}

/* Turns a left operand into the same matrix as a right operand. */
DEVICE tile flip(tile t)
{
    UNROLL
    for (int i = 0; i < 4; i++)
        t.quarters[i] = flip_quarter(t.quarters[i]);
    return t;
}

template <bool HALF = false>
DEVICE void multiply(float sums[8], const tile &left, const tile &right)
{
    multiply_add<HALF>(sums, left, right.quarters[0], right.quarters[1]);
    multiply_add<HALF>(sums + 4, left, right.quarters[2], right.quarters[3]);
}

/* Where this lane points, for load_quarters, in a tile whose rows are `pitch` apart. */
DEVICE int lane_offset(int pitch)
{
    return lane_index() % 16 * pitch + lane_index() / 16 * 8;
}

#endif
