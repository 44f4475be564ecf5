/* Muon's orthogonalisation (ops/update.h), with one block a layer.
 *
 * Every entry stays near or below 1, so the matrices are kept in half precision, which has three
 * more bits than bf16. They lie in shared memory when they fit.
 */
#include <cuda_fp16.h>

#include "workers/nn/cuda/team.cuh"

enum { SIDE = GPU_MUON_TILE / GPU_TILE };

DEVICE tile load_global_tile(const __half *corner, int pitch)
{
    tile t;
    UNROLL
    for (int i = 0; i < 4; i++)
        t.quarters[i] = *(const uint32_t *)(corner + (lane_index() / 4 + i % 2 * 8) * pitch +
                                            lane_index() % 4 * 2 + i / 2 * 8);
    return t;
}

template <bool ON_CHIP, bool FLIP> DEVICE tile load_tile(const __half *corner, int pitch)
{
    if (ON_CHIP)
        return load_quarters<FLIP>(corner + lane_offset(pitch));
    return FLIP ? flip(load_global_tile(corner, pitch)) : load_global_tile(corner, pitch);
}

/* out = scale * left * right + keep * left, or left' * right if TRANSPOSED. `out` has `rows` rows
 * and `right` has `depth`; all have `narrow` columns. */
template <bool ON_CHIP, bool TRANSPOSED>
DEVICE void multiply_matrices(__half *out, const __half *left, const __half *right, int rows,
                              int depth, int narrow, float scale, float keep)
{
    int pitch = narrow + GPU_SKEW, across = narrow / GPU_MUON_TILE;
    for (int item = warp_index(); item < rows / GPU_MUON_TILE * across;
         item += GPU_MUON_THREADS / GPU_WARP) {
        int top = item / across * GPU_MUON_TILE, first = item % across * GPU_MUON_TILE;
        float sums[SIDE * SIDE][8] = {};
#pragma unroll 2
        for (int k = 0; k < depth; k += GPU_TILE) {
            tile a[SIDE], b[SIDE];
            UNROLL
            for (int i = 0; i < SIDE; i++) {
                int row = top + i * GPU_TILE;
                a[i] = TRANSPOSED
                           ? other_side(load_tile<ON_CHIP, true>(left + k * pitch + row, pitch))
                           : load_tile<ON_CHIP, false>(left + row * pitch + k, pitch);
                b[i] = load_tile<ON_CHIP, true>(right + k * pitch + first + i * GPU_TILE, pitch);
            }
            UNROLL
            for (int i = 0; i < SIDE * SIDE; i++)
                multiply<true>(sums[i], a[i / SIDE], b[i % SIDE]);
        }
        UNROLL
        for (int i = 0; i < SIDE * SIDE * 4; i++) {
            int t = i / 4, quarter = i % 4;
            int at = (top + t / SIDE * GPU_TILE + quarter % 2 * 8 + lane_index() / 4) * pitch +
                     first + t % SIDE * GPU_TILE + quarter / 2 * 8 + lane_index() % 4 * 2;
            float2 kept = TRANSPOSED ? float2{0, 0} : __half22float2(*(const __half2 *)(left + at));
            *(__half2 *)(out + at) =
                __floats2half2_rn(scale * sums[t][2 * quarter] + keep * kept.x,
                                  scale * sums[t][2 * quarter + 1] + keep * kept.y);
        }
    }
    __syncthreads();
}

template <bool ON_CHIP> DEVICE void orthogonalise(const gpu_layer &owner, float scale)
{
    int tall = owner.tall, narrow = owner.narrow, pitch = narrow + GPU_SKEW;
    __half *result = ON_CHIP ? (__half *)dynamic_shared() : (__half *)owner.matrices;
    __half *next = result, *x = next + tall * pitch;
    __half *gram = x + tall * pitch, *polynomial = gram + narrow * pitch;
    static_assert(MUON_ROUNDS % 2 == 1, "the last round must write to `result`");
#pragma unroll 8
    TEAM_FOR (i, tall * pitch / 4) {
        float4 four = ((const float4 *)owner.direction)[i];
        ((__half2 *)x)[2 * i] = __floats2half2_rn(four.x * scale, four.y * scale);
        ((__half2 *)x)[2 * i + 1] = __floats2half2_rn(four.z * scale, four.w * scale);
    }
    __syncthreads();
#pragma unroll 1
    for (int round = 0; round < MUON_ROUNDS; round++) {
        multiply_matrices<ON_CHIP, true>(gram, x, x, narrow, tall, narrow, 1, 0);
        multiply_matrices<ON_CHIP, false>(polynomial, gram, gram, narrow, narrow, narrow, MUON_C,
                                          MUON_B);
        multiply_matrices<ON_CHIP, false>(next, x, polynomial, tall, narrow, narrow, 1, MUON_A);
        __half *spent = x;
        x = next;
        next = spent;
    }
    if (ON_CHIP)
        TEAM_FOR (i, tall * pitch / 8)
            ((uint4 *)owner.matrices)[i] = ((const uint4 *)result)[i];
}

static __global__ void __launch_bounds__(GPU_MUON_THREADS, 1)
    muon(const __grid_constant__ gpu_update update, gpu_feed)
{
    const gpu_layer owner = update.layers[update.chosen[blockIdx.y]];
    await_predecessor();
    float squares = 0;
    TEAM_FOR (i, gpu_ceiling(owner.size, GPU_UPDATE_THREADS))
        squares += owner.squares[i];
    float scale = 1 / (sqrtf(team_sum(squares)) + MUON_EPSILON);
    if (owner.on_chip)
        orthogonalise<true>(owner, scale);
    else
        orthogonalise<false>(owner, scale);
}

const void *gpu_muon_kernel(void)
{
    return (const void *)muon;
}
