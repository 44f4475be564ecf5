/* What a back end implements. Each function keeps the promise of its namesake in engine.h. */
#ifndef WORKERS_NN_BACKEND_H
#define WORKERS_NN_BACKEND_H

#include "workers/nn/engine.h"

struct nn_backend {
    int (*device_count)(void);
    /* `graph` outlives the state that is returned. */
    void *(*create)(const struct nn_graph *graph, const struct nn_options *options, GError **error);
    void (*destroy)(void *state);
    bool (*write)(void *state, enum nn_block block, const float *values, GError **error);
    bool (*read)(void *state, enum nn_block block, float *values, GError **error);
    bool (*set_images)(void *state, const uint8_t *rgb, const uint32_t *images, size_t count,
                       GError **error);
    bool (*train)(void *state, const struct nn_sample *samples, const float *targets,
                  const struct nn_update *update, GError **error);
    bool (*take_losses)(void *state, double losses[NN_LOSS_COUNT], GError **error);
    bool (*infer)(void *state, const struct nn_sample *samples, size_t count,
                  const struct nn_output *outputs, int output_count, GError **error);
};

extern const struct nn_backend nn_cpu_backend;

/* The module libgroundwork-cuda.so exports a table under this name. */
#define NN_CUDA_BACKEND "nn_cuda_backend"

/* Returns NULL, saying why, when the device cannot be used. */
const struct nn_backend *nn_backend_of(enum nn_device device, GError **error);

#endif
