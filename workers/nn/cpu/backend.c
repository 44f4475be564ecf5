/* The CPU back end's table, and the making and unmaking of its state. */
#include "workers/nn/backend.h"

#include <errno.h>
#include <sys/mman.h>

#include "workers/nn/cpu/state.h"

enum { HUGE_PAGE = 2 << 20 };

/* Hands out the next part of the engine's memory; with none yet, only counts it. */
static void *carve(struct cpu_engine *engine, size_t *used, size_t floats)
{
    char *part = engine->memory ? (char *)engine->memory + *used : NULL;
    *used += (cpu_padded(floats) + CPU_SLACK) * sizeof(float);
    return part;
}

/* Returns the bytes that the arrays take, when they start at `used`. */
static size_t carve_arrays(struct cpu_engine *engine, size_t used)
{
    const struct cpu_plan *plan = &engine->plan;
    size_t parameters = plan->graph->parameter_count;
    for (int block = 0; block < NN_BLOCK_COUNT; block++)
        if (engine->trainers > 0 || block == NN_AVERAGE)
            engine->blocks[block] = carve(engine, &used, parameters);
    engine->average_filters = carve(engine, &used, plan->filters_size);
    if (engine->trainers > 0) {
        engine->filters = carve(engine, &used, plan->filters_size);
        engine->reverse_filters = carve(engine, &used, plan->filters_size);
    }
    for (int w = 0; w < engine->worker_count; w++) {
        struct cpu_worker *worker = &engine->workers[w];
        size_t training = w < engine->trainers ? plan->training.size : 0;
        worker->scratch = carve(engine, &used, plan->scratch_size);
        worker->arena = carve(engine, &used, MAX(training, plan->inference.size));
        if (w < engine->trainers) {
            worker->d_filters = carve(engine, &used, plan->filters_size);
            worker->sums = carve(engine, &used, 2 * parameters);
        }
    }
    return used;
}

/* Mapped memory is zero, and costs nothing until it is touched. Huge pages spare the address
 * translations, and make the second-level cache's sets fill evenly. */
static bool allocate(struct cpu_engine *engine, GError **error)
{
    engine->memory_size = carve_arrays(engine, 0) + 2 * HUGE_PAGE;
    void *memory =
        mmap(NULL, engine->memory_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return error_failed(error, "the network needs %zu MiB on %d threads: %s",
                            engine->memory_size >> 20, engine->worker_count, g_strerror(errno));
    madvise(memory, engine->memory_size, MADV_HUGEPAGE);
    engine->memory = memory;
    carve_arrays(engine, -(uintptr_t)memory % HUGE_PAGE);
    return true;
}

static void *create(const struct nn_graph *graph, const struct nn_options *options, GError **error)
{
    const struct cpu_isa *isa = cpu_isa_choose(error);
    if (!isa)
        return NULL;
    int workers = MAX(options->threads, 1);
    g_autofree struct cpu_engine *engine =
        g_malloc0(sizeof *engine + workers * sizeof *engine->workers);
    engine->options = *options;
    engine->worker_count = workers;
    engine->trainers = MIN(workers, (options->batch + NN_GRAIN - 1) / NN_GRAIN);
    for (int w = 0; w < workers; w++)
        engine->workers[w].profile.enabled = g_getenv(CPU_PROFILE_VARIABLE) != NULL;
    cpu_plan_make(&engine->plan, graph, isa);
    return allocate(engine, error) ? g_steal_pointer(&engine) : NULL;
}

static void destroy(void *state)
{
    struct cpu_engine *engine = state;
    struct cpu_profile *profile = &engine->workers[0].profile;
    if (profile->enabled) {
        for (int w = 1; w < engine->worker_count; w++)
            cpu_profile_add(profile, &engine->workers[w].profile);
        cpu_profile_print(profile, engine->plan.graph, engine->plan.isa->name);
    }
    munmap(engine->memory, engine->memory_size);
    g_free(engine);
}

static bool has_block(const struct cpu_engine *engine, enum nn_block block, GError **error)
{
    return engine->blocks[block] ||
           error_failed(error, "an engine for inference holds only the averaged weights");
}

static bool write_block(void *state, enum nn_block block, const float *values, GError **error)
{
    struct cpu_engine *engine = state;
    if (!has_block(engine, block, error))
        return false;
    memcpy(engine->blocks[block], values, engine->plan.graph->parameter_count * sizeof *values);
    engine->filters_fresh &= block != NN_WEIGHTS;
    engine->average_filters_fresh &= block != NN_AVERAGE;
    return true;
}

static bool read_block(void *state, enum nn_block block, float *values, GError **error)
{
    const struct cpu_engine *engine = state;
    if (!has_block(engine, block, error))
        return false;
    memcpy(values, engine->blocks[block], engine->plan.graph->parameter_count * sizeof *values);
    return true;
}

static bool set_images(void *state, const uint8_t *rgb, const uint32_t *images, size_t count,
                       GError **error)
{
    (void)error;
    struct cpu_engine *engine = state;
    engine->rgb = rgb;
    engine->images = images;
    engine->image_count = count;
    return true;
}

static bool train(void *state, const struct nn_sample *samples, const float *targets,
                  const struct nn_update *update, GError **error)
{
    if (!has_block(state, NN_WEIGHTS, error))
        return false;
    cpu_train(state, samples, targets, update);
    return true;
}

static bool take_losses(void *state, double losses[NN_LOSS_COUNT], GError **error)
{
    (void)error;
    struct cpu_engine *engine = state;
    memset(losses, 0, NN_LOSS_COUNT * sizeof *losses);
    for (int w = 0; w < engine->trainers; w++)
        engine->plan.isa->merge(engine->workers[w].losses, losses, NN_LOSS_COUNT);
    return true;
}

static bool infer(void *state, const struct nn_sample *samples, size_t count,
                  const struct nn_output *outputs, int output_count, GError **error)
{
    (void)error;
    cpu_infer(state, samples, count, outputs, output_count);
    return true;
}

static int device_count(void)
{
    return 1;
}

const struct nn_backend nn_cpu_backend = {
    .device_count = device_count,
    .create = create,
    .destroy = destroy,
    .write = write_block,
    .read = read_block,
    .set_images = set_images,
    .train = train,
    .take_losses = take_losses,
    .infer = infer,
};
