#include "workers/nn/device.h"

#include <dlfcn.h>

#include "base/file.h"
#include "base/words.h"
#include "workers/nn/backend.h"

const char *const nn_device_names[] = {"auto", "cpu", "cuda", NULL};

bool nn_device_has_driver(void)
{
    return dlopen("libcuda.so.1", RTLD_LAZY) != NULL;
}

const struct nn_backend *nn_backend_of(enum nn_device device, GError **error)
{
    if (device != NN_DEVICE_CUDA)
        return &nn_cpu_backend;
    /* Looking for the driver first spares machines without one the loading of large libraries. */
    if (!nn_device_has_driver()) {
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
    int index = words_find(nn_device_names, name);
    if (index < 0) {
        error_unknown(error, "device", name, nn_device_names);
        return false;
    }
    if (index == NN_DEVICE_AUTO)
        index = nn_device_gpu_count() > 0 ? NN_DEVICE_CUDA : NN_DEVICE_CPU;
    *device = (enum nn_device)index;
    return nn_backend_of(*device, error) != NULL;
}
