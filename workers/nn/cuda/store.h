/* Where a graph's tensors and parameters lie on the device. */
#ifndef WORKERS_NN_CUDA_STORE_H
#define WORKERS_NN_CUDA_STORE_H

#include "workers/nn/cuda/gpu.h"
#include "workers/nn/cuda/kernels.h"

struct gpu_store {
    struct gpu *gpu;
    const struct nn_graph *graph;
    int images;    /* that each tensor holds */
    bool training; /* otherwise it has only what inference needs */
    void *values[NN_MAX_TENSORS];
    gpu_value *gradients[NN_MAX_TENSORS];
    struct gpu_clear cleared; /* spans the gradients that a step expects to be zero */
    float *blocks[NN_BLOCK_COUNT];
    double *losses; /* [images][NN_LOSS_COUNT] */
    struct gpu_layer layers[NN_MAX_LAYERS];
    const struct gpu_layer *device_layers;
};

/* Fills in a store whose first four members are set. Failures are left with the GPU. */
void gpu_store_allocate(struct gpu_store *store);

/* Of one image. */
size_t gpu_tensor_bytes(const struct nn_tensor *tensor);

#endif
