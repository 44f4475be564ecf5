/* One engine's hold on a GPU: its stream, its memory and its first failure.
 *
 * Calls are not checked one by one. Each hands its status to gpu_note, and the work carries on,
 * harmlessly, until gpu_check reports the first thing that went wrong.
 */
#ifndef WORKERS_NN_CUDA_GPU_H
#define WORKERS_NN_CUDA_GPU_H

#include <cuda_runtime_api.h>

#include "base/error.h"

struct gpu {
    int device, multiprocessors;
    int shared_limit; /* the most bytes of shared memory for one block */
    cudaStream_t stream;
    cudaError_t status;
    size_t held, refused; /* bytes: all that it has, and the request that failed */
    GHashTable *sizes;    /* of each allocation */
};

/* The GPUs that can run the kernels. Says once, on standard error, why any other cannot. */
int gpu_count(void);

/* Takes usable GPU number `index` modulo their count. Close it even after a failure. */
bool gpu_open(struct gpu *gpu, int index, GError **error);
void gpu_close(struct gpu *gpu);

/* Makes it the calling thread's device. */
void gpu_enter(struct gpu *gpu);

/* Both return whether all is still well. */
bool gpu_note(struct gpu *gpu, cudaError_t status);
bool gpu_check(const struct gpu *gpu, GError **error);

/* Waits for the stream, then checks. */
bool gpu_finish(struct gpu *gpu, GError **error);

/* Returns zeroed device memory that lasts until gpu_close, or NULL after any failure. */
void *gpu_allocate(struct gpu *gpu, size_t bytes);
void gpu_release(struct gpu *gpu, void *memory); /* accepts NULL */

/* Copies in stream order. Ordinary host memory may be used again, or read, on return. */
void gpu_copy(struct gpu *gpu, void *to, const void *from, size_t bytes);

/* Returns a copy in device memory. */
void *gpu_duplicate(struct gpu *gpu, const void *host, size_t bytes);

#endif
