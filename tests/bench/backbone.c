/* Runs a backbone on raw images, writes their features, and prints its speed as JSON. */
#include <stdio.h>
#include <time.h>

#include "base/file.h"
#include "tests/support/require.h"
#include "tests/support/workload.h"
#include "workers/backbones/backbone.h"

static struct backbone_options asked;
static int threads = 1, rounds;
static char *device_name;

static const GOptionEntry options[] = {
    {"width", 0, 0, G_OPTION_ARG_INT, &asked.input.width, "Of the images", "N"},
    {"height", 0, 0, G_OPTION_ARG_INT, &asked.input.height, "Of the images", "N"},
    {"grid", 0, 0, G_OPTION_ARG_INT, &asked.grid, "Cells a side", "N"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Threads (1)", "N"},
    {"rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "Timed passes, of which the best counts", "N"},
    {"device", 0, 0, G_OPTION_ARG_STRING, &device_name, "cpu or cuda", "NAME"},
    {0},
};

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void time_rounds(struct backbone *backbone, const uint8_t *rgb, size_t count, double start)
{
    g_autoptr(GError) error = NULL;
    g_autofree nn_half *features =
        g_new(nn_half, count * backbone_values(backbone_shape(backbone)));
    double wall = INFINITY, processor = INFINITY;
    for (int round = 0; round < rounds; round++) {
        double began = seconds_on(CLOCK_MONOTONIC), used = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        require(backbone_run(backbone, rgb, count, features, &error), &error);
        wall = fmin(wall, seconds_on(CLOCK_MONOTONIC) - began);
        processor = fmin(processor, seconds_on(CLOCK_PROCESS_CPUTIME_ID) - used);
    }
    printf("{\"start\": %g, \"wall\": %g, \"processor\": %g}\n", start, wall / (double)count,
           processor / (double)count);
}

int main(int argc, char **argv)
{
    workload_parse(options, "MODEL IMAGES.rgb FEATURES.f32", 3, argc, argv);
    g_autoptr(GError) error = NULL;
    enum nn_device device;
    require(nn_device_choose(device_name ? device_name : "cpu", &device, &error), &error);
    size_t bytes;
    g_autofree uint8_t *rgb = (uint8_t *)file_read(argv[2], SIZE_MAX, &bytes, &error);
    require(rgb, &error);

    double began = seconds_on(CLOCK_MONOTONIC);
    g_autoptr(Backbone) backbone = backbone_open(argv[1], asked, &error);
    require(backbone && backbone_start(backbone, device, threads, &error), &error);
    double start = seconds_on(CLOCK_MONOTONIC) - began;

    struct backbone_shape shape = backbone_shape(backbone);
    size_t count = bytes / image_bytes(shape.input), values = count * backbone_values(shape);
    g_autofree float *features = g_new(float, values);
    require(backbone_run_exact(backbone, rgb, count, features, &error) &&
                file_write(argv[3], features, values * sizeof *features, &error),
            &error);
    if (rounds > 0)
        time_rounds(backbone, rgb, count, start);
    return 0;
}
