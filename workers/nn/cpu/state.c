#include "workers/nn/cpu/state.h"

static void do_task(struct cpu_engine *engine, int worker, size_t index, cpu_task *task, void *job)
{
    uint64_t mode = cpu_flush_denormals();
    cpu_profile_mark(&engine->workers[worker].profile);
    task(engine, &engine->workers[worker], index, job);
    cpu_restore_denormals(mode);
}

void cpu_share(struct cpu_engine *engine, int workers, size_t count, cpu_task *task, void *job)
{
    if (workers == 1 || count == 1) {
        for (size_t i = 0; i < count; i++)
            do_task(engine, 0, i, task, job);
        return;
    }
    /* The team keeps one size, since OpenMP allocates whenever that changes. */
    atomic_size_t next = workers;
#pragma omp parallel for schedule(static, 1) num_threads(engine->worker_count)
    for (int worker = 0; worker < workers; worker++)
        for (size_t i = worker; i < count; i = next++)
            do_task(engine, worker, i, task, job);
}

void cpu_make_filters(struct cpu_engine *engine, const struct cpu_worker *worker, int layer,
                      enum nn_block block)
{
    const struct nn_layer *source = &engine->plan.graph->layers[layer];
    const struct cpu_layer *planned = &engine->plan.layers[layer];
    bool training = block == NN_WEIGHTS;
    float *filters = training ? engine->filters : engine->average_filters;
    planned->method->prepare(
        source, engine->blocks[block] + source->weights, filters + planned->filter,
        training && planned->reversed ? engine->reverse_filters + planned->filter : NULL,
        worker->scratch);
    memcpy(filters + planned->bias, engine->blocks[block] + source->bias,
           source->outputs * sizeof(float));
}

struct cpu_pass cpu_begin_pass(const struct cpu_engine *engine, const struct cpu_worker *worker,
                               const struct nn_sample *samples, int count, bool training)
{
    struct cpu_pass pass = {
        .plan = &engine->plan,
        .training = training,
        .filters = training ? engine->filters : engine->average_filters,
        .reverse_filters = engine->reverse_filters,
        .arena = worker->arena,
        .scratch = worker->scratch,
        .d_filters = worker->d_filters,
        .count = count,
        .samples = samples,
    };
    size_t bytes = nn_stored_bytes(engine->plan.graph);
    for (int i = 0; engine->rgb && i < count; i++) {
        uint32_t image = samples[i].image;
        g_assert(image < engine->image_count);
        pass.rgb[i] = engine->rgb + bytes * (engine->images ? engine->images[image] : image);
    }
    return pass;
}
