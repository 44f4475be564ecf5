/* The speed of a training step, optimiser included, on one random batch. Prints a line of JSON.
 *
 *     bench_step [--set KEY=VALUE]... [--device cpu|cuda] [--threads N] [--seconds S]
 *
 * images_per_second is that of the median lap. images_per_cpu_second stays meaningful on a busy
 * machine. step.py runs this beside PyTorch.
 */
#include <stdio.h>
#include <time.h>

#include "tests/support/batch.h"
#include "tests/support/require.h"
#include "tests/support/workload.h"

/* A lap is one step on the CPU, and on a GPU so many that the wait at its end hardly shows. */
#define GPU_LAP_SECONDS 0.02

static char **settings;
static const char *device = "cpu";
static int threads = 1;
static double seconds = 2;

static const GOptionEntry option_entries[] = {
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &settings, "A setting of the recipe", "KEY=VALUE"},
    {"device", 0, 0, G_OPTION_ARG_STRING, &device, "cpu (the default) or cuda", "NAME"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Threads (1)", "N"},
    {"seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "How long to measure for (2)", "S"},
    {0},
};

/* Returns the seconds that `count` steps take. */
static double lap(struct nn_engine *engine, const struct batch *batch, int count)
{
    static int step;
    GError *error = NULL;
    double losses[NN_LOSS_COUNT];
    int64_t started = g_get_monotonic_time();
    for (int i = 0; i < count; i++) {
        struct nn_update update = batch_update(++step);
        require(nn_train(engine, batch->samples, batch->targets, &update, &error), &error);
    }
    require(nn_take_losses(engine, losses, &error) &&
                (isfinite(losses[NN_LOSS_TOTAL]) || error_failed(&error, "the loss is not finite")),
            &error);
    return (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(struct nn_engine *engine, const struct batch *batch, double flop, bool on_gpu)
{
    int count = 1;
    lap(engine, batch, 1); /* the first step may be a slow one */
    while (on_gpu && lap(engine, batch, count) < GPU_LAP_SECONDS)
        count *= 2;
    g_autoptr(GArray) laps = g_array_new(FALSE, FALSE, sizeof(double));
    clock_t started = clock();
    double spent = 0;
    do {
        double taken = lap(engine, batch, count);
        g_array_append_val(laps, taken);
        spent += taken;
    } while (spent < seconds);
    double cpu_seconds = (double)(clock() - started) / CLOCKS_PER_SEC;
    double images = (double)batch->count * count;
    g_array_sort(laps, ascending);
    printf("{\"images_per_second\": %.2f, \"images_per_cpu_second\": %.2f, \"batch\": %d, "
           "\"gflop_per_image\": %.4f}\n",
           images / g_array_index(laps, double, (laps->len - 1) / 2),
           images * laps->len / cpu_seconds, batch->count, flop / 1e9);
}

int main(int argc, char **argv)
{
    workload_parse(option_entries, NULL, 0, argc, argv);
    g_autoptr(Model) model = workload_model(settings);
    const struct nn_graph *graph = &model->network.graph;
    struct nn_options options = {.threads = MAX(threads, 1), .batch = model->recipe.batch};
    GError *error = NULL;
    require(nn_device_choose(device, &options.device, &error), &error);
    g_autoptr(Batch) batch = batch_random(graph, BATCH_TYPICAL, options.batch, 1);
    g_autoptr(NnEngine) engine = batch_engine(graph, options, batch, model->weights);
    measure(engine, batch, workload_flop(graph), options.device == NN_DEVICE_CUDA);
    return 0;
}
