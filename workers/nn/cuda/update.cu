/* The parts of the optimiser that take one parameter at a time (ops/update.h). */
#include <cuda_fp16.h>

#include "workers/nn/cuda/product.cuh"
#include "workers/nn/cuda/team.cuh"

/* A thread's parameter, counted from its layer's first weight. */
struct parameter {
    gpu_layer owner;
    int index;
    size_t at; /* in the blocks */
    bool is_weight, is_bias;
};

DEVICE parameter parameter_of(const gpu_update &update)
{
    parameter p;
    p.owner = update.layers[update.chosen[blockIdx.y]];
    const nn_layer &layer = p.owner.layer;
    p.index = blockIdx.x * GPU_UPDATE_THREADS + threadIdx.x;
    p.at = layer.weights + p.index;
    p.is_weight = p.index < nn_layer_rows(&layer) * layer.outputs;
    p.is_bias = p.at >= layer.bias && p.at < layer.bias + layer.outputs;
    return p;
}

DEVICE bool is_trained_weight(const parameter &p)
{
    return p.is_weight && (p.owner.layer.blocks == 1 || nn_layer_uses(&p.owner.layer, p.index));
}

/* Where a weight is in Muon's tall matrix. */
DEVICE int tall_index(const parameter &p)
{
    int outputs = p.owner.layer.outputs, row = p.index / outputs, column = p.index % outputs;
    int pitch = p.owner.narrow + GPU_SKEW;
    return nn_layer_rows(&p.owner.layer) >= outputs ? row * pitch + column : column * pitch + row;
}

/* Each quarter of the block adds up every fourth slab, four floats a thread. */
DEVICE float sum_slabs(const gpu_layer &owner)
{
    constexpr int PARTS = 4, WIDTH = GPU_UPDATE_THREADS / PARTS;
    __shared__ float4 parts[GPU_UPDATE_THREADS];
    int first = blockIdx.x * GPU_UPDATE_THREADS + threadIdx.x % WIDTH * 4;
    int count = first < owner.size ? owner.slab_count : 0;
    float4 sum = {0, 0, 0, 0};
#pragma unroll 8
    for (int slab = threadIdx.x / WIDTH; slab < count; slab += PARTS) {
        float4 term = *(const float4 *)(owner.slabs + (size_t)slab * owner.size + first);
        sum = {sum.x + term.x, sum.y + term.y, sum.z + term.z, sum.w + term.w};
    }
    parts[threadIdx.x] = sum;
    __syncthreads();
    float total = 0;
    for (int part = 0; part < PARTS; part++)
        total += ((const float *)parts)[part * GPU_UPDATE_THREADS + threadIdx.x];
    return total;
}

static __global__ void gather(const __grid_constant__ gpu_update update, gpu_feed feed)
{
    parameter p = parameter_of(update);
    await_predecessor();
    if ((int)blockIdx.x * GPU_UPDATE_THREADS >= p.owner.size)
        return;
    float gradient = update.sums ? sum_slabs(p.owner) : 0;
    if (p.is_weight || p.is_bias) {
        if (update.sums)
            update.blocks[NN_GRADIENT][p.at] = gradient;
        else
            gradient = update.blocks[NN_GRADIENT][p.at];
    }
    if (!update.directs || !p.owner.layer.muon)
        return;
    float direction = 0;
    if (is_trained_weight(p)) {
        direction = muon_direction(feed.update, update.blocks[NN_MOMENT] + p.at, gradient);
        p.owner.direction[tall_index(p)] = direction;
    }
    float squares = team_sum(direction * direction);
    if (team_leads())
        p.owner.squares[blockIdx.x] = squares;
}

DEVICE void pack_weight(const parameter &p, float weight, gpu_value *forward, gpu_value *backward)
{
    int inputs = p.owner.layer.inputs, outputs = p.owner.layer.outputs;
    int row = p.index / outputs, output = p.index % outputs, tap = row / inputs;
    int input = row % inputs;
    forward[gpu_packed_index(tap, input, output, inputs, outputs, p.owner.chained)] =
        (gpu_value)weight;
    if (backward)
        backward[gpu_packed_index(tap, output, input, outputs, inputs, p.owner.chained)] =
            (gpu_value)weight;
}

static __global__ void apply(const __grid_constant__ gpu_update update, gpu_feed feed)
{
    parameter p = parameter_of(update);
    if (!p.is_bias && !is_trained_weight(p))
        return;
    float *const *blocks = update.blocks;
    const nn_update settings = *feed.update;
    float weight = blocks[NN_WEIGHTS][p.at], average = blocks[NN_AVERAGE][p.at];
    if (p.is_weight && p.owner.layer.muon) {
        muon_apply(&settings, {&weight, &average, NULL, NULL}, muon_scale(&p.owner.layer),
                   __half2float(((const __half *)p.owner.matrices)[tall_index(p)]));
    } else {
        float moment = blocks[NN_MOMENT][p.at], variance = blocks[NN_VARIANCE][p.at];
        adam_apply(&settings, {&weight, &average, &moment, &variance}, blocks[NN_GRADIENT][p.at],
                   p.is_weight);
        blocks[NN_MOMENT][p.at] = moment;
        blocks[NN_VARIANCE][p.at] = variance;
    }
    blocks[NN_WEIGHTS][p.at] = weight;
    blocks[NN_AVERAGE][p.at] = average;
    if (p.is_weight)
        pack_weight(p, weight, p.owner.forward, p.owner.backward);
}

static __global__ void pack(const __grid_constant__ gpu_update update, gpu_feed)
{
    parameter p = parameter_of(update);
    if (!p.is_weight)
        return;
    float weight = update.blocks[update.packed][p.at];
    if (update.packed == NN_WEIGHTS)
        pack_weight(p, weight, p.owner.forward, p.owner.backward);
    else
        pack_weight(p, weight, p.owner.average, NULL);
}

static __global__ void clear(gpu_clear range, gpu_feed)
{
    size_t index = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (index < range.bytes / sizeof(uint4))
        ((uint4 *)range.start)[index] = {0, 0, 0, 0};
}

const void *gpu_gather_kernel(void)
{
    return (const void *)gather;
}

const void *gpu_apply_kernel(void)
{
    return (const void *)apply;
}

const void *gpu_pack_kernel(void)
{
    return (const void *)pack;
}

const void *gpu_clear_kernel(void)
{
    return (const void *)clear;
}
