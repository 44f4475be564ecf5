/* Where a network runs. */
#ifndef WORKERS_NN_DEVICE_H
#define WORKERS_NN_DEVICE_H

#include "base/error.h"

enum nn_device { NN_DEVICE_AUTO, NN_DEVICE_CPU, NN_DEVICE_CUDA };

/* Indexed by enum nn_device, NULL-terminated. */
extern const char *const nn_device_names[];

/* Turns "auto", "cpu" or "cuda" into CPU or CUDA. Asking for a missing GPU is bad input. */
bool nn_device_choose(const char *name, enum nn_device *device, GError **error);

/* Whether this machine has NVIDIA's driver. */
bool nn_device_has_driver(void);

/* The GPUs that this process can use: 0 without the CUDA module, a driver or a device. */
int nn_device_gpu_count(void);

#endif
