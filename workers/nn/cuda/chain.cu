/* Runs a list of small operations in one launch.
 *
 * No operation looks across images, so a block can take its image through all of them, forwards
 * and backwards, with only a barrier in between. Shared memory holds the kernels' scratch space and
 * then the tasks, moved to this image.
 */
#include "workers/nn/cuda/attend.cuh"
#include "workers/nn/cuda/dense.cuh"
#include "workers/nn/cuda/pick.cuh"
#include "workers/nn/cuda/picture.cuh"
#include "workers/nn/cuda/rows.cuh"
#include "workers/nn/ops/kernels.h"

/* What the tasks of one image share. */
struct image_state {
    nn_sample sample;
    nn_heads heads;
    float losses[NN_LOSS_COUNT];
    const float *targets;
    const uint8_t *rgb;
    bool training;
};

template <typename T> DEVICE void move_to_image(T *&pointer, size_t stride)
{
    if (pointer)
        pointer += blockIdx.x * stride;
}

DEVICE void move_task(gpu_task &task)
{
    if (task.kind == GPU_TASK_PRODUCT) {
        gpu_product &product = task.product;
        size_t results = (size_t)task.rows * product.outputs;
        move_to_image(product.in, (size_t)task.rows * product.inputs);
        move_to_image(product.addends[0], results);
        move_to_image(product.addends[1], results);
        move_to_image(product.mask, results);
        move_to_image(product.out, results);
        return;
    }
    for (int i = 0; i < 2 * NN_PORTS; i++) {
        gpu_port &port = i < NN_PORTS ? task.call.in[i] : task.call.out[i - NN_PORTS];
        move_to_image(port.values, port.bytes);
        move_to_image(port.gradient, port.bytes / sizeof(gpu_value));
    }
}

DEVICE nn_port port_of(const gpu_port &from)
{
    nn_port port;
    port.shape = from.shape;
    port.values = (nn_value *)from.values;
    port.gradient = from.gradient;
    return port;
}

/* Each kernel gets its own copy of the call, of which only what it reads is ever loaded. */
template <void (*RUN)(const nn_call *)>
DEVICE void run_call(const gpu_task &task, image_state &image)
{
    nn_call call = {};
    call.op = &task.call.op;
    call.heads = &image.heads;
    UNROLL
    for (int i = 0; i < NN_PORTS; i++) {
        call.in[i] = port_of(task.call.in[i]);
        call.out[i] = port_of(task.call.out[i]);
    }
    call.sample = &image.sample;
    call.rgb = image.rgb;
    call.targets = image.targets;
    call.losses = image.losses;
    call.training = image.training;
    RUN(&call);
}

template <void (*FORWARD)(const nn_call *), void (*BACKWARD)(const nn_call *)>
DEVICE bool run_either(const gpu_task &task, image_state &image)
{
    if (task.kind == GPU_TASK_FORWARD)
        run_call<FORWARD>(task, image);
    else
        run_call<BACKWARD>(task, image);
    return true;
}

/* Returns false when the operation, at its shape, has no kernel made for the GPU. */
DEVICE bool run_specialised(const gpu_task &task, image_state &image)
{
    bool octets = task.call.in[0].shape.channels % OCTET == 0;
    switch (task.call.op.kind) {
    case NN_NORM:
        return octets && run_either<rows_norm_forward, rows_norm_backward>(task, image);
    case NN_BROADCAST:
        return octets && run_either<rows_broadcast_forward, rows_broadcast_backward>(task, image);
    case NN_PICK:
        return nn_rows(task.call.in[0].shape) <= PICK_MOST_CELLS &&
               run_either<shared_pick_forward, shared_pick_backward>(task, image);
    case NN_IMAGE_LOSS:
        return task.call.op.image.fold > 0 && task.call.in[0].shape.channels == DECODED_CHANNELS &&
               task.call.in[0].shape.planes <= PICTURE_PLANES &&
               run_either<picture_loss, kernel_none>(task, image);
    case NN_ATTEND:
        return octets && task.call.in[1].shape.width <= GPU_TILE &&
               run_either<tiles_attend_forward, tiles_attend_backward>(task, image);
    default:
        return false;
    }
}

template <bool FROZEN> DEVICE void run_portable(const gpu_task &task, image_state &image)
{
    switch (task.call.op.kind) {
#define RUN(kind, forward, backward)                                                               \
    case kind:                                                                                     \
        if constexpr (kind != NN_VIEW && (kind >= NN_OP_KINDS) == FROZEN)                          \
            run_either<forward, backward>(task, image);                                            \
        break;
        NN_KERNELS(RUN)
#undef RUN
    default:
        break;
    }
}

template <bool FROZEN>
static __global__ void __launch_bounds__(GPU_CHAIN_THREADS, 1)
    run_chain(const __grid_constant__ gpu_chain chain, gpu_feed feed)
{
    __shared__ image_state image;
    gpu_task *tasks = (gpu_task *)(dynamic_shared() + GPU_CHAIN_SCRATCH);
    block_copy(tasks, chain.tasks, chain.count);
    block_copy(&image.sample, feed.samples + blockIdx.x);
    block_copy(&image.heads, &chain.heads);
    TEAM_FOR (term, NN_LOSS_COUNT)
        image.losses[term] = 0;
    if (team_leads()) {
        image.targets = feed.targets + (size_t)blockIdx.x * chain.target_floats;
        image.rgb = feed.rgb + feed.samples[blockIdx.x].image * feed.stored_bytes;
        image.training = chain.losses != NULL;
    }
    __syncthreads();
    TEAM_FOR (i, chain.count)
        move_task(tasks[i]);
    await_predecessor();
    __syncthreads();

    for (int i = 0; i < chain.count; i++) {
        if (FROZEN)
            run_portable<true>(tasks[i], image);
        else if (tasks[i].kind == GPU_TASK_PRODUCT)
            dense(tasks[i].product, tasks[i].rows);
        else if (!run_specialised(tasks[i], image))
            run_portable<false>(tasks[i], image);
        __syncthreads();
    }
    if (chain.losses)
        TEAM_FOR (term, NN_LOSS_COUNT)
            chain.losses[blockIdx.x * NN_LOSS_COUNT + term] += image.losses[term];
}

const void *gpu_chain_kernel(bool frozen)
{
    return frozen ? (const void *)run_chain<true> : (const void *)run_chain<false>;
}
