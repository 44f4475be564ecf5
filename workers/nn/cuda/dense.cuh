/* A 1 x 1 convolution of one image as a task of a chain. Operands go straight from memory to the
 * tensor cores, since each is used only a few times. */
#ifndef WORKERS_NN_CUDA_DENSE_CUH
#define WORKERS_NN_CUDA_DENSE_CUH

#include "workers/nn/cuda/product.cuh"

/* A warp takes M tiles of rows by one of outputs at a time, and reads DEPTH tiles of inputs at
 * once. */
template <int M, int DEPTH, bool ALIGNED>
DEVICE void dense_tiles(const gpu_product product, int rows)
{
    int across = gpu_ceiling(product.outputs, GPU_TILE);
    for (int item = warp_index(); item < gpu_ceiling(rows, M * GPU_TILE) * across;
         item += GPU_CHAIN_THREADS / GPU_WARP) {
        int top = (unsigned)item / across * M * GPU_TILE, column = (unsigned)item % across;
        int channel = column * GPU_TILE + quad_channel();
        float sums[M][8];
        product_quad quads[2 * M];
        UNROLL
        for (int i = 0; i < 2 * M; i++) {
            int row = top + i * 8 + lane_index() / 4;
            quads[i] = product_fetch<ALIGNED>(product, row < rows ? row : -1, channel);
        }
        UNROLL
        for (int m = 0; m < M; m++)
            product_start(product, channel, sums[m]);
        const uint4 *weights = (const uint4 *)product.weights + column * GPU_WARP + lane_index();
        for (int first = 0; first < product.inputs; first += DEPTH * GPU_TILE) {
            tile left[DEPTH][M], right[DEPTH] = {};
            UNROLL
            for (int k = 0; k < DEPTH; k++) {
                int input = first + k * GPU_TILE;
                if (input < product.inputs)
                    right[k] = load_weights(weights + input / GPU_TILE * across * GPU_WARP);
                UNROLL
                for (int m = 0; m < M; m++) {
                    int row = top + m * GPU_TILE;
                    left[k][m] =
                        load_quads<ALIGNED>(product.in + row * product.inputs + input,
                                            product.inputs, rows - row, product.inputs - input);
                }
            }
            UNROLL
            for (int i = 0; i < DEPTH * M; i++)
                multiply(sums[i % M], left[i / M][i % M], right[i / M]);
        }
        UNROLL
        for (int i = 0; i < 2 * M; i++)
            product_finish<ALIGNED>(product, quads[i], sums[i / 2], i % 2);
    }
}

DEVICE void dense(const gpu_product &product, int rows)
{
    if (product.inputs % 4 != 0 || product.outputs % 4 != 0)
        dense_tiles<1, 1, false>(product, rows);
    else if (product.inputs <= GPU_TILE && rows > GPU_CHAIN_THREADS / 2)
        dense_tiles<3, 1, true>(product, rows);
    else
        dense_tiles<1, 4, true>(product, rows);
}

#endif
