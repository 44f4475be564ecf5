#include "workers/nn/device.h"

#include <dlfcn.h>

#include "base/file.h"
#include "workers/nn/backend.h"

const char *const nn_device_names[] = {"auto", "cpu", "cuda", NULL};

const struct nn_backend *nn_backend_of(enum nn_device device, GError **error)
{
    if (device != NN_DEVICE_CUDA)
        return &nn_cpu_backend;
    /* Looking for the driver first spares machines without one the loading of large libraries. */
    if (!dlopen("libcuda.so.1", RTLD_LAZY)) {
        error_input(error, "device cuda: this machine has no NVIDIA driver; use device cpu");
        return NULL;
    }
    const struct nn_backend *backend = file_load_module("cuda", NN_CUDA_BACKEND, error);
    if (backend && backend->device_count() == 0) {
        error_input(error, "device cuda: no usable GPU is visible; check CUDA_VISIBLE_DEVICES or "
                           "the Slurm allocation, or use device cpu");
        return NULL;
    }
    return backend;
}

int nn_device_gpu_count(void)
{
    const struct nn_backend *backend = nn_backend_of(NN_DEVICE_CUDA, NULL);
    return backend ? backend->device_count() : 0;
}

bool nn_device_choose(const char *name, enum nn_device *device, GError **error)
{
    for (*device = NN_DEVICE_AUTO; nn_device_names[*device]; ++*device) {
        if (g_ascii_strcasecmp(name, nn_device_names[*device]) != 0)
            continue;
        /* The CUDA back end has not run on a GPU (docs/gpu.md), so it must be asked for. */
        if (*device == NN_DEVICE_AUTO)
            *device = NN_DEVICE_CPU;
        return nn_backend_of(*device, error) != NULL;
    }
    return error_unknown(error, "device", name, nn_device_names);
}
