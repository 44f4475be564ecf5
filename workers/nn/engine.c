#include "workers/nn/backend.h"

struct nn_engine {
    struct nn_graph graph;
    const struct nn_backend *backend;
    void *state;
};

struct nn_engine *nn_engine_create(const struct nn_graph *graph, struct nn_options options,
                                   GError **error)
{
    g_autoptr(NnEngine) engine = g_new0(struct nn_engine, 1);
    engine->graph = *graph;
    if (!(engine->backend = nn_backend_of(options.device, error)) ||
        !(engine->state = engine->backend->create(&engine->graph, &options, error)))
        return NULL;
    return g_steal_pointer(&engine);
}

void nn_engine_destroy(struct nn_engine *engine)
{
    if (engine && engine->state)
        engine->backend->destroy(engine->state);
    g_free(engine);
}

bool nn_write(struct nn_engine *engine, enum nn_block block, const float *values, GError **error)
{
    return engine->backend->write(engine->state, block, values, error);
}

bool nn_read(struct nn_engine *engine, enum nn_block block, float *values, GError **error)
{
    return engine->backend->read(engine->state, block, values, error);
}

bool nn_set_images(struct nn_engine *engine, const uint8_t *rgb, const uint32_t *images,
                   size_t count, GError **error)
{
    return engine->backend->set_images(engine->state, rgb, images, count, error);
}

bool nn_train(struct nn_engine *engine, const struct nn_sample *samples, const float *targets,
              const struct nn_update *update, GError **error)
{
    return engine->backend->train(engine->state, samples, targets, update, error);
}

bool nn_take_losses(struct nn_engine *engine, double losses[NN_LOSS_COUNT], GError **error)
{
    return engine->backend->take_losses(engine->state, losses, error);
}

bool nn_infer(struct nn_engine *engine, const struct nn_sample *samples, size_t count,
              const struct nn_output *outputs, int output_count, GError **error)
{
    return engine->backend->infer(engine->state, samples, count, outputs, output_count, error);
}
