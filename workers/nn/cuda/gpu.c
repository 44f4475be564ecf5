#include "workers/nn/cuda/gpu.h"

enum { MAX_GPUS = 64, OLDEST_CAPABILITY = 8 };

struct usable {
    int count, devices[MAX_GPUS];
};

static void explain_failure(cudaError_t status)
{
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (status == cudaErrorInsufficientDriver && driver > 0)
        g_printerr("No GPU can be used: the NVIDIA driver supports CUDA %d and this build needs "
                   "CUDA %d. Update the driver, or build with an older toolkit.\n",
                   driver / 1000, CUDART_VERSION / 1000);
    else if (status != cudaErrorNoDevice && driver > 0)
        g_printerr("No GPU can be used: %s.\n", cudaGetErrorString(status));
}

static void *find_usable(void *into)
{
    struct usable *usable = into;
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess)
        explain_failure(status);
    for (int device = 0; status == cudaSuccess && device < MIN(count, MAX_GPUS); device++) {
        int major = 0;
        cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
        if (major >= OLDEST_CAPABILITY)
            usable->devices[usable->count++] = device;
        else
            g_printerr("GPU %d cannot be used: it has compute capability %d, and bf16 needs %d "
                       "(Ampere or later).\n",
                       device, major, OLDEST_CAPABILITY);
    }
    return usable;
}

static const struct usable *usable_gpus(void)
{
    static GOnce once = G_ONCE_INIT;
    static struct usable usable;
    return g_once(&once, find_usable, &usable);
}

int gpu_count(void)
{
    return usable_gpus()->count;
}

bool gpu_open(struct gpu *gpu, int index, GError **error)
{
    g_assert(index >= 0 && gpu_count() > 0);
    *gpu = (struct gpu){.device = usable_gpus()->devices[index % gpu_count()],
                        .sizes = g_hash_table_new(NULL, NULL)};
    gpu_enter(gpu);
    gpu_note(gpu, cudaDeviceGetAttribute(&gpu->multiprocessors, cudaDevAttrMultiProcessorCount,
                                         gpu->device));
    gpu_note(gpu, cudaDeviceGetAttribute(&gpu->shared_limit,
                                         cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu->device));
    gpu_note(gpu, cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    return gpu_check(gpu, error);
}

void gpu_close(struct gpu *gpu)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, gpu->sizes);
    for (void *memory; g_hash_table_iter_next(&each, &memory, NULL);)
        cudaFree(memory);
    g_hash_table_destroy(gpu->sizes);
    if (gpu->stream)
        cudaStreamDestroy(gpu->stream);
}

void gpu_enter(struct gpu *gpu)
{
    gpu_note(gpu, cudaSetDevice(gpu->device));
}

bool gpu_note(struct gpu *gpu, cudaError_t status)
{
    if (gpu->status == cudaSuccess)
        gpu->status = status;
    return gpu->status == cudaSuccess;
}

static bool out_of_memory(const struct gpu *gpu, GError **error)
{
    size_t spare = 0, total = 0;
    cudaMemGetInfo(&spare, &total);
    g_autofree char *needed = g_format_size(gpu->held + gpu->refused);
    g_autofree char *available = g_format_size(gpu->held + spare), *all = g_format_size(total);
    g_autofree char *figures =
        gpu->refused ? g_strdup_printf(": this job needs at least %s and can have %s of its %s",
                                       needed, available, all)
                     : g_strdup("");
    return error_failed(error,
                        "GPU %d is out of memory%s; use a smaller batch, fewer or smaller images, "
                        "or fewer jobs on this GPU",
                        gpu->device, figures);
}

bool gpu_check(const struct gpu *gpu, GError **error)
{
    switch (gpu->status) {
    case cudaSuccess:
        return true;
    case cudaErrorMemoryAllocation:
        return out_of_memory(gpu, error);
    case cudaErrorLaunchOutOfResources:
        return error_input(error,
                           "GPU %d has too little shared memory for this network; use smaller "
                           "filters, or device cpu",
                           gpu->device);
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
        return error_input(error,
                           "this build has no code that GPU %d and its driver can run; build it "
                           "there with -DCMAKE_CUDA_ARCHITECTURES=native, or use device cpu",
                           gpu->device);
    default:
        return error_failed(error, "GPU %d failed: %s", gpu->device,
                            cudaGetErrorString(gpu->status));
    }
}

bool gpu_finish(struct gpu *gpu, GError **error)
{
    gpu_note(gpu, cudaStreamSynchronize(gpu->stream));
    return gpu_check(gpu, error);
}

void *gpu_allocate(struct gpu *gpu, size_t bytes)
{
    void *memory = NULL;
    if (gpu->status != cudaSuccess || bytes == 0)
        return NULL;
    if (!gpu_note(gpu, cudaMalloc(&memory, bytes))) {
        gpu->refused = bytes;
        return NULL;
    }
    gpu->held += bytes;
    g_hash_table_insert(gpu->sizes, memory, GSIZE_TO_POINTER(bytes));
    gpu_note(gpu, cudaMemsetAsync(memory, 0, bytes, gpu->stream));
    return memory;
}

void gpu_release(struct gpu *gpu, void *memory)
{
    gpu->held -= GPOINTER_TO_SIZE(g_hash_table_lookup(gpu->sizes, memory));
    g_hash_table_remove(gpu->sizes, memory);
    gpu_note(gpu, cudaFree(memory));
}

void gpu_copy(struct gpu *gpu, void *to, const void *from, size_t bytes)
{
    if (gpu->status == cudaSuccess && bytes > 0)
        gpu_note(gpu, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu->stream));
}

void *gpu_duplicate(struct gpu *gpu, const void *host, size_t bytes)
{
    void *memory = gpu_allocate(gpu, bytes);
    gpu_copy(gpu, memory, host, bytes);
    return memory;
}
