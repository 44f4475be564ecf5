/* The CUDA back end's side of workers/nn/engine.h. docs/gpu.md describes the design. */
#include "workers/nn/backend.h"

#include <string.h>

#include "workers/nn/cuda/feed.h"
#include "workers/nn/cuda/learn.h"
#include "workers/nn/cuda/plan.h"

enum { INFERENCE_IMAGES = 64 }; /* at a time, in an engine that does not train */

struct state {
    struct gpu gpu;
    struct gpu_store store;
    struct gpu_schedule *schedules[GPU_PROGRAM_COUNT];
    struct gpu_ring *ring;
    uint8_t *rgb;
    size_t image_count, image_room;
    const struct nn_reducer *reducer;
    float *gradient; /* on the host, as are the sums; both only with a reducer */
    double *sums;
};

static struct state *enter(void *opaque)
{
    struct state *state = opaque;
    gpu_enter(&state->gpu);
    return state;
}

static void destroy(void *opaque)
{
    struct state *state = enter(opaque);
    gpu_finish(&state->gpu, NULL);
    gpu_ring_destroy(state->ring);
    for (int i = 0; i < GPU_PROGRAM_COUNT; i++)
        gpu_schedule_destroy(state->schedules[i]);
    gpu_close(&state->gpu);
    g_free(state->gradient);
    g_free(state->sums);
    g_free(state);
}

static bool prepare(struct state *state, const struct nn_graph *graph,
                    const struct nn_options *options, GError **error)
{
    struct gpu_store *store = &state->store;
    bool training = options->batch > 0;
    *store = (struct gpu_store){.gpu = &state->gpu,
                                .graph = graph,
                                .images = training ? options->batch : INFERENCE_IMAGES,
                                .training = training};
    gpu_store_allocate(store);
    if (!gpu_check(&state->gpu, error))
        return false;
    state->schedules[GPU_INFER] = gpu_plan_inference(store);
    if (training)
        state->schedules[GPU_TRAIN] = gpu_plan_training(store, !options->reducer);
    if (training && options->reducer) {
        state->schedules[GPU_UPDATE] = gpu_update_schedule(store);
        state->reducer = options->reducer;
        state->gradient = g_new(float, graph->parameter_count);
        state->sums = g_new(double, graph->parameter_count);
    }
    size_t target_floats = (size_t)graph->max_targets * nn_target_width(&graph->heads);
    state->ring = gpu_ring_create(&state->gpu, store->images, training ? target_floats : 0);
    gpu_ring_compile(state->ring, state->schedules, NULL, 0);
    return gpu_finish(&state->gpu, error);
}

static void *create(const struct nn_graph *graph, const struct nn_options *options, GError **error)
{
    struct state *state = g_new0(struct state, 1);
    if (gpu_open(&state->gpu, options->gpu, error) && prepare(state, graph, options, error))
        return state;
    destroy(state);
    return NULL;
}

static size_t block_bytes(const struct state *state)
{
    return state->store.graph->parameter_count * sizeof(float);
}

static bool write_block(void *opaque, enum nn_block block, const float *values, GError **error)
{
    struct state *state = enter(opaque);
    g_assert(state->store.blocks[block]);
    gpu_copy(&state->gpu, state->store.blocks[block], values, block_bytes(state));
    if (block == NN_WEIGHTS)
        gpu_launch_now(&state->gpu, gpu_pack_launch(&state->store, NN_WEIGHTS));
    return gpu_finish(&state->gpu, error);
}

static bool read_block(void *opaque, enum nn_block block, float *values, GError **error)
{
    struct state *state = enter(opaque);
    g_assert(state->store.blocks[block]);
    gpu_copy(&state->gpu, values, state->store.blocks[block], block_bytes(state));
    return gpu_finish(&state->gpu, error);
}

static bool set_images(void *opaque, const uint8_t *rgb, const uint32_t *images, size_t count,
                       GError **error)
{
    struct state *state = enter(opaque);
    size_t bytes = nn_stored_bytes(state->store.graph);
    if (count > state->image_room) {
        gpu_finish(&state->gpu, NULL);
        gpu_release(&state->gpu, state->rgb);
        state->rgb = gpu_allocate(&state->gpu, count * bytes);
        state->image_room = count;
        gpu_ring_compile(state->ring, state->schedules, state->rgb, bytes);
    }
    state->image_count = count;
    for (size_t first = 0, end = 1; first < count && state->rgb; first = end++) {
        while (end < count && (!images || images[end] == images[end - 1] + 1))
            end++;
        gpu_copy(&state->gpu, state->rgb + first * bytes,
                 rgb + (images ? images[first] : first) * bytes, (end - first) * bytes);
    }
    return gpu_finish(&state->gpu, error);
}

static void assert_images_exist(const struct state *state, const struct nn_sample *samples,
                                size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_assert(samples[i].image < state->image_count);
}

static bool sum_over_ranks(struct state *state, GError **error)
{
    size_t count = state->store.graph->parameter_count;
    if (!read_block(state, NN_GRADIENT, state->gradient, error))
        return false;
    for (size_t i = 0; i < count; i++)
        state->sums[i] = state->gradient[i];
    state->reducer->start(state->sums, count);
    state->reducer->finish();
    for (size_t i = 0; i < count; i++)
        state->gradient[i] = (float)state->sums[i];
    gpu_copy(&state->gpu, state->store.blocks[NN_GRADIENT], state->gradient, block_bytes(state));
    return true;
}

static bool train(void *opaque, const struct nn_sample *samples, const float *targets,
                  const struct nn_update *update, GError **error)
{
    struct state *state = enter(opaque);
    g_assert(state->store.training);
    assert_images_exist(state, samples, state->store.images);
    gpu_ring_load(state->ring, samples, state->store.images, targets, update);
    gpu_ring_run(state->ring, GPU_TRAIN);
    if (state->reducer) {
        if (!sum_over_ranks(state, error))
            return false;
        gpu_ring_run(state->ring, GPU_UPDATE);
    }
    return gpu_check(&state->gpu, error);
}

static bool take_losses(void *opaque, double losses[NN_LOSS_COUNT], GError **error)
{
    struct state *state = enter(opaque);
    size_t count = (size_t)state->store.images * NN_LOSS_COUNT;
    g_autofree double *terms = g_new0(double, count);
    if (state->store.training) {
        gpu_copy(&state->gpu, terms, state->store.losses, count * sizeof *terms);
        gpu_note(&state->gpu,
                 cudaMemsetAsync(state->store.losses, 0, count * sizeof *terms, state->gpu.stream));
    }
    bool finished = gpu_finish(&state->gpu, error);
    memset(losses, 0, NN_LOSS_COUNT * sizeof *losses);
    for (size_t i = 0; i < count; i++)
        losses[i % NN_LOSS_COUNT] += terms[i];
    return finished;
}

/* Turns the bf16 values at the start of an array into floats. */
static void widen(float *values, size_t count)
{
    while (count-- > 0) {
        gpu_value narrow;
        memcpy(&narrow, (const char *)values + count * sizeof narrow, sizeof narrow);
        uint32_t bits = (uint32_t)narrow << 16;
        memcpy(values + count, &bits, sizeof bits);
    }
}

static void fetch(struct state *state, const struct nn_output *output, size_t first, size_t count)
{
    const struct nn_tensor *tensor = &state->store.graph->tensors[output->tensor];
    float *values = output->values + first * nn_size(tensor->shape);
    gpu_copy(&state->gpu, values, state->store.values[output->tensor],
             count * gpu_tensor_bytes(tensor));
    if (gpu_finish(&state->gpu, NULL) && !tensor->exact)
        widen(values, count * nn_size(tensor->shape));
}

static bool infer(void *opaque, const struct nn_sample *samples, size_t count,
                  const struct nn_output *outputs, int output_count, GError **error)
{
    struct state *state = enter(opaque);
    assert_images_exist(state, samples, count);
    if (state->store.graph->layer_count > 0)
        gpu_launch_now(&state->gpu, gpu_pack_launch(&state->store, NN_AVERAGE));
    for (size_t first = 0; first < count; first += state->store.images) {
        int taken = (int)MIN(count - first, (size_t)state->store.images);
        gpu_ring_load(state->ring, samples + first, taken, NULL, NULL);
        gpu_ring_run(state->ring, GPU_INFER);
        for (int i = 0; i < output_count; i++)
            fetch(state, &outputs[i], first, taken);
    }
    return gpu_finish(&state->gpu, error);
}

__attribute__((visibility("default"))) const struct nn_backend nn_cuda_backend = {
    .device_count = gpu_count,
    .create = create,
    .destroy = destroy,
    .write = write_block,
    .read = read_block,
    .set_images = set_images,
    .train = train,
    .take_losses = take_losses,
    .infer = infer,
};
