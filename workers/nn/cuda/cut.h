/* Shares a convolution out among blocks. The choices depend only on shapes and on the kind of GPU,
 * never on timing, so that a run can be repeated bit for bit. */
#ifndef WORKERS_NN_CUDA_CUT_H
#define WORKERS_NN_CUDA_CUT_H

#include "workers/nn/cuda/schedule.h"

/* Whether each row of the result depends on just the same row of the input. */
bool gpu_is_pointwise(const struct nn_graph *graph, const struct nn_op *op);

/* The launch for `product` as the forward or the backward pass of a convolution. */
struct gpu_launch gpu_conv_launch(struct gpu *gpu, const struct nn_graph *graph,
                                  const struct nn_op *op, int images, bool backward,
                                  struct gpu_product product);

/* The launch for `product` on each of `rows` rows. */
struct gpu_launch gpu_rows_launch(struct gpu *gpu, int rows, struct gpu_product product);

/* A weight gradient is summed in slabs, each over a run of the pieces. A slab has a block for each
 * group of taps, chunk of inputs and chunk of outputs. */
struct gpu_split {
    struct gpu_cut cut;
    int pieces, slabs, tap_groups;
    size_t shared; /* bytes for a block */
};

struct gpu_split gpu_gradient_split(struct gpu *gpu, const struct nn_graph *graph,
                                    const struct nn_op *op, int images);

#endif
