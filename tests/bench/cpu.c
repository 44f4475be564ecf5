/* The parts of the CPU back end that bench_step does not show, on one thread: its matrix product
 * beside OpenBLAS's, and inference. Each figure is the best of many turns.
 *
 *     bench_cpu [--set KEY=VALUE]...
 */
#include <stdio.h>

#include "tests/support/batch.h"
#include "tests/support/require.h"
#include "tests/support/workload.h"
#include "workers/nn/cpu/blas.h"
#include "workers/nn/cpu/isa.h"

enum { TURNS = 30, REPEATS = 100, IMAGES = 16 };

static char **settings;

static const GOptionEntry option_entries[] = {
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &settings, "A setting of the recipe", "KEY=VALUE"},
    {0},
};

/* Keeps the least of the microseconds since `started`. */
static void record(double *best, int64_t started)
{
    double taken = (double)(g_get_monotonic_time() - started);
    *best = MIN(*best, taken);
}

/* A 1 x 1 convolution is one product, here of the size that a Winograd point has. */
static void time_products(const struct cpu_isa *isa)
{
    enum { ROWS = WINOGRAD_MOST_TILES, SIDE = 64 };
    static _Alignas(64) float a[ROWS * SIDE], b[SIDE * SIDE], c[ROWS * SIDE];
    struct product product = {ROWS, SIDE, SIDE, a, b, c, SIDE, SIDE, .c_pitch = SIDE};
    struct cpu_conv conv = {.settings.stride = 1,
                            .kernel = 1,
                            .in = {1, 1, ROWS, SIDE},
                            .out = {1, 1, ROWS, SIDE},
                            .x = a,
                            .filter = b,
                            .y = c};
    double best[2] = {INFINITY, INFINITY}, flop = 2.0 * ROWS * SIDE * SIDE * REPEATS;
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        int64_t started = g_get_monotonic_time();
        for (int i = 0; i < REPEATS; i++)
            if (turn % 2)
                blas_multiply(&product, 0);
            else
                isa->methods[CPU_DIRECT]->forward(&conv);
        record(&best[turn % 2], started);
    }
    printf("product, GFLOP/s: %.0f on %s, %.0f with OpenBLAS\n", flop / best[0] / 1000, isa->name,
           flop / best[1] / 1000);
}

static void time_inference(const struct nn_graph *graph)
{
    GError *error = NULL;
    g_autoptr(Batch) batch = batch_random(graph, BATCH_TYPICAL, IMAGES, 1);
    g_autofree float *weights = batch_weights(graph, 1);
    struct nn_options options = {.device = NN_DEVICE_CPU, .threads = 1};
    double first = INFINITY, later = INFINITY;
    for (int turn = 0; turn < TURNS; turn++) {
        int64_t started = g_get_monotonic_time();
        g_autoptr(NnEngine) engine = batch_engine(graph, options, batch, weights);
        require(nn_infer(engine, batch->samples, 1, NULL, 0, &error), &error);
        record(&first, started);
        started = g_get_monotonic_time();
        require(nn_infer(engine, batch->samples, IMAGES, NULL, 0, &error), &error);
        record(&later, started);
    }
    printf("inference, ms: %.2f for a new engine and its first image, %.2f for each later one\n",
           first / 1000, later / 1000 / IMAGES);
}

int main(int argc, char **argv)
{
    GError *error = NULL;
    workload_parse(option_entries, "", 0, argc, argv);
    const struct cpu_isa *isa = cpu_isa_choose(&error);
    require(isa && blas_load(&error), &error);
    time_products(isa);
    struct model *model = workload_model(settings);
    time_inference(&model->network.graph);
    model_destroy(model);
    return 0;
}
