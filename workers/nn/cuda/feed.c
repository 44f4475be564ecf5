#include "workers/nn/cuda/feed.h"

#include <string.h>

enum { SLOTS = 4 };

/* The targets follow the samples. */
struct parcel {
    struct nn_update update;
    struct nn_sample samples[];
};

struct slot {
    struct parcel *host, *device;
    cudaEvent_t uploaded, finished;
    cudaGraphExec_t programs[GPU_PROGRAM_COUNT];
};

struct gpu_ring {
    struct gpu *gpu;
    int images, current;
    size_t sample_bytes, target_bytes; /* of a parcel: up to its targets, and those */
    cudaStream_t uploads;
    struct slot slots[SLOTS];
};

struct gpu_ring *gpu_ring_create(struct gpu *gpu, int images, size_t target_floats)
{
    struct gpu_ring *ring = g_new(struct gpu_ring, 1);
    *ring =
        (struct gpu_ring){.gpu = gpu,
                          .images = images,
                          .sample_bytes = sizeof(struct parcel) + images * sizeof(struct nn_sample),
                          .target_bytes = images * target_floats * sizeof(float)};
    gpu_note(gpu, cudaStreamCreateWithFlags(&ring->uploads, cudaStreamNonBlocking));
    for (struct slot *slot = ring->slots; slot < ring->slots + SLOTS; slot++) {
        size_t bytes = ring->sample_bytes + ring->target_bytes;
        void *pinned = NULL;
        gpu_note(gpu, cudaMallocHost(&pinned, bytes));
        slot->host = pinned;
        slot->device = gpu_allocate(gpu, bytes);
        gpu_note(gpu, cudaEventCreateWithFlags(&slot->uploaded, cudaEventDisableTiming));
        /* The host sleeps when it is ahead, which leaves its core to other jobs. */
        gpu_note(gpu, cudaEventCreateWithFlags(&slot->finished,
                                               cudaEventDisableTiming | cudaEventBlockingSync));
    }
    return ring;
}

static void drop_programs(struct slot *slot)
{
    for (int i = 0; i < GPU_PROGRAM_COUNT; i++)
        g_clear_pointer(&slot->programs[i], cudaGraphExecDestroy);
}

void gpu_ring_destroy(struct gpu_ring *ring)
{
    if (!ring)
        return;
    for (struct slot *slot = ring->slots; slot < ring->slots + SLOTS; slot++) {
        drop_programs(slot);
        g_clear_pointer(&slot->uploaded, cudaEventDestroy);
        g_clear_pointer(&slot->finished, cudaEventDestroy);
        cudaFreeHost(slot->host);
    }
    g_clear_pointer(&ring->uploads, cudaStreamDestroy);
    g_free(ring);
}

static float *targets_of(const struct gpu_ring *ring, struct parcel *parcel)
{
    return (float *)(parcel->samples + ring->images);
}

void gpu_ring_compile(struct gpu_ring *ring,
                      struct gpu_schedule *const schedules[GPU_PROGRAM_COUNT], const uint8_t *rgb,
                      size_t stored_bytes)
{
    for (struct slot *slot = ring->slots; slot < ring->slots + SLOTS && slot->device; slot++) {
        struct gpu_feed feed = {&slot->device->update, slot->device->samples,
                                targets_of(ring, slot->device), rgb, stored_bytes};
        drop_programs(slot);
        for (int i = 0; i < GPU_PROGRAM_COUNT; i++)
            if (schedules[i])
                slot->programs[i] = gpu_schedule_compile(schedules[i], ring->gpu, feed);
    }
}

void gpu_ring_load(struct gpu_ring *ring, const struct nn_sample *samples, int count,
                   const float *targets, const struct nn_update *update)
{
    struct gpu *gpu = ring->gpu;
    ring->current = (ring->current + 1) % SLOTS;
    struct slot *slot = &ring->slots[ring->current];
    if (!gpu_note(gpu, cudaEventSynchronize(slot->finished)))
        return;
    for (int i = 0; i < ring->images; i++)
        slot->host->samples[i] = samples[i < count ? i : 0];
    if (update)
        slot->host->update = *update;
    if (targets)
        memcpy(targets_of(ring, slot->host), targets, ring->target_bytes);
    gpu_note(gpu, cudaMemcpyAsync(slot->device, slot->host,
                                  ring->sample_bytes + (targets ? ring->target_bytes : 0),
                                  cudaMemcpyHostToDevice, ring->uploads));
    gpu_note(gpu, cudaEventRecord(slot->uploaded, ring->uploads));
    gpu_note(gpu, cudaStreamWaitEvent(gpu->stream, slot->uploaded, 0));
}

void gpu_ring_run(struct gpu_ring *ring, enum gpu_program program)
{
    struct gpu *gpu = ring->gpu;
    const struct slot *slot = &ring->slots[ring->current];
    if (gpu->status != cudaSuccess)
        return;
    gpu_note(gpu, cudaGraphLaunch(slot->programs[program], gpu->stream));
    gpu_note(gpu, cudaEventRecord(slot->finished, gpu->stream));
}
