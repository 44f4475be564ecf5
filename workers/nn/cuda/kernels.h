/* The kernels and their arguments, as the host (C) and the device (CUDA) both see them.
 *
 * Every kernel takes its own structure and a struct gpu_feed, by value. Pointers are to device
 * memory, and a tensor holds its images back to back.
 */
#ifndef WORKERS_NN_CUDA_KERNELS_H
#define WORKERS_NN_CUDA_KERNELS_H

#include "workers/nn/ops/update.h"

#ifdef __CUDACC__
#include <cuda_bf16.h>
typedef __nv_bfloat16 gpu_value;
extern "C" {
#else
typedef uint16_t gpu_value;
#endif

enum {
    GPU_WARP = 32,
    GPU_TILE = 16,  /* the side of a tensor core's matrices */
    GPU_CHUNK = 64, /* the channels that a block holds at a time */
    GPU_SKEW = 8,   /* values added to a row in shared memory, to spread rows over its banks */
};

PORTABLE int gpu_ceiling(int count, int unit)
{
    return (count + unit - 1) / unit;
}

/* The tiles that the next chunk of `channels` fills. */
PORTABLE int gpu_chunk_tiles(int channels)
{
    return gpu_ceiling(channels < GPU_CHUNK ? channels : GPU_CHUNK, GPU_TILE);
}

/* The same, rounded up to a width for which kernels are compiled: 1, 2 or 4. */
PORTABLE int gpu_output_tiles(int channels)
{
    return gpu_chunk_tiles(channels) == 3 ? 4 : gpu_chunk_tiles(channels);
}

/* Divides by multiplying, which is exact while the dividend times `value` is below 2^31. */
struct gpu_divisor {
    int value;
    uint32_t inverse;
};

PORTABLE struct gpu_divisor gpu_divisor_of(int value)
{
    struct gpu_divisor divisor = {value, (UINT32_C(0x7fffffff) + value) / value};
    return divisor;
}

/* What changes from step to step. */
struct gpu_feed {
    const struct nn_update *update;
    const struct nn_sample *samples;
    const float *targets;
    const uint8_t *rgb;
    size_t stored_bytes; /* of one image */
};

/* ---- The view: a block takes GPU_VIEW_THREADS pixels of row y of image z. */

enum { GPU_VIEW_THREADS = 256 };

struct gpu_view {
    struct nn_op op;
    struct nn_shape shape;
    struct gpu_divisor fold, area;
    gpu_value *values;
};

const void *gpu_view_kernel(void);

/* ---- Convolutions, forwards and backwards. */

/* out = relu?(in * weights + bias + addends), then zero wherever `mask` is not positive. The bias,
 * addends and mask may be NULL, and an addend may be `out`. With no inputs it only adds and masks.
 */
struct gpu_product {
    const gpu_value *in, *weights; /* weights as gpu_packed_index lays them out */
    const float *bias;
    const gpu_value *addends[2], *mask;
    gpu_value *out;
    int inputs, outputs;
    bool relu;
};

struct gpu_extent {
    int height, width;
};

/* Cuts planes of results into rectangular pieces. A piece reads a patch of the input, which a
 * block keeps in shared memory for all the taps of the filter. */
struct gpu_cut {
    struct gpu_extent in, out; /* of a plane */
    int down, across;          /* pieces in a plane */
    int piece_height, patch_height;
    struct gpu_divisor piece_width, patch_width;
    int step;  /* input pixels from one result to the next */
    int pitch; /* values from one pixel of the patch to the next */
};

enum { GPU_CONV_WARPS = 4, GPU_CONV_STAGES = 4 };

/* Block (x, y, z) takes piece x, a run y of outputs, and phase z. Going backwards, the pixels at
 * each of the stride x stride phases are a convolution of their own with some of the taps. */
struct gpu_conv {
    struct gpu_product product;
    struct gpu_cut cut;
    int kernel, stride, pad;
    bool backward;
};

/* A warp takes `row_tiles` (2 or 4) tiles of pixels. Outputs that are not a multiple of four take
 * 2 row tiles and 1 output tile. */
const void *gpu_conv_kernel(int row_tiles, int output_tiles, bool aligned);

/* On Hopper, a piece may instead be a strip: 2 to 4 squares of pixels, one above the other. */
enum { GPU_STRIP = 8 };

/* The pixels from one eight channels of a strip's patch to the next. Odd, to spread the banks. */
PORTABLE int gpu_strip_pitch(const struct gpu_cut *cut)
{
    return cut->patch_height * cut->patch_width.value | 1;
}

/* Elsewhere this kernel allows fewer than GPU_CONV_WARPS warps. */
const void *gpu_strip_kernel(int squares);

/* ---- Weight gradients. */

enum { GPU_SHARE_WARPS = 12, GPU_SHARE_TILES = 3 /* of weights' rows, for each warp */ };

/* One block's work: some taps, one chunk of inputs and one of outputs, over some pieces. */
struct gpu_share {
    const gpu_value *x, *dy;
    struct gpu_cut cut;
    int inputs, outputs, kernel, pad;
    int first_piece, end_piece, first_tap, end_tap, first_input, first_output;
    float *weight_sums, *bias_sums; /* laid out as the layer's; bias_sums may be NULL */
};

struct gpu_shares {
    const struct gpu_share *shares;
};

const void *gpu_weight_gradient_kernel(void);

/* ---- Chains: a block takes one image through a list of small tasks. */

enum { GPU_CHAIN_THREADS = 512, GPU_CHAIN_TASKS = 128, GPU_CHAIN_SCRATCH = 32768 };

struct gpu_port {
    struct nn_shape shape;
    char *values;
    gpu_value *gradient;
    size_t bytes; /* of one image's values */
};

enum gpu_task_kind { GPU_TASK_FORWARD, GPU_TASK_BACKWARD, GPU_TASK_PRODUCT };

struct gpu_task {
    enum gpu_task_kind kind;
    int rows; /* of a product, in one image */
    union {
        struct gpu_product product;
        struct {
            struct nn_op op;
            struct gpu_port in[NN_PORTS], out[NN_PORTS];
        } call;
    };
};

struct gpu_chain {
    const struct gpu_task *tasks;
    int count;
    struct nn_heads heads;
    int target_floats; /* of one image */
    double *losses;    /* [images][NN_LOSS_COUNT], added to; NULL in inference */
};

/* The operations of frozen networks have a kernel of their own, which can run nothing else. */
const void *gpu_chain_kernel(bool frozen);

/* ---- The optimiser. Block (x, y) takes GPU_UPDATE_THREADS parameters of the y-th chosen layer. */

enum { GPU_UPDATE_THREADS = 256, GPU_MUON_THREADS = 512, GPU_MUON_TILE = 32 };

struct gpu_layer {
    struct nn_layer layer;
    int size;     /* floats from its first weight to the end of its bias's padding */
    bool chained; /* all its uses are tasks of chains */
    gpu_value *forward, *backward, *average; /* packed weights */
    float *slabs;                            /* [slab_count][size] parts of its gradient */
    int slab_count;
    /* Muon works on the matrix or its transpose, whichever is tall, padded to whole tiles. */
    int tall, narrow;
    bool on_chip;       /* the work fits in shared memory */
    float *direction;   /* [tall][narrow + GPU_SKEW] */
    float *squares;     /* of the direction, summed by each block */
    uint16_t *matrices; /* half precision: gpu_muon_values of them, the result first */
};

PORTABLE size_t gpu_muon_values(const struct gpu_layer *layer)
{
    return (size_t)2 * (layer->tall + layer->narrow) * (layer->narrow + GPU_SKEW);
}

struct gpu_update {
    const struct gpu_layer *layers;
    uint8_t chosen[NN_MAX_LAYERS];
    float *blocks[NN_BLOCK_COUNT];
    bool sums, directs;   /* gathering: sums the slabs; advances Muon's momentum */
    enum nn_block packed; /* packing: NN_WEIGHTS or NN_AVERAGE */
};

const void *gpu_gather_kernel(void);
const void *gpu_muon_kernel(void); /* one block a layer */
const void *gpu_apply_kernel(void);
const void *gpu_pack_kernel(void);

/* Zeroes 16 bytes a thread. */
struct gpu_clear {
    void *start;
    size_t bytes;
};

const void *gpu_clear_kernel(void);

#ifdef __CUDACC__
}
#endif

#endif
