/* Fills the feature cache of a whole data set, as a job would, and times it. */
#include <stdio.h>

#include "tests/support/require.h"
#include "tests/support/workload.h"
#include "workers/backbones/features.h"

static int threads = 1;
static gboolean centre;
static char *folder, *device_name;

static const GOptionEntry options[] = {
    {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Threads (1)", "N"},
    {"cache", 0, 0, G_OPTION_ARG_FILENAME, &folder, "In place of the user's cache", "DIR"},
    {"device", 0, 0, G_OPTION_ARG_STRING, &device_name, "cpu or cuda", "NAME"},
    {"centre", 0, 0, G_OPTION_ARG_NONE, &centre, "Those of dinov2_centre", NULL},
    {0},
};

int main(int argc, char **argv)
{
    workload_parse(options, "MODEL DATA", 2, argc, argv);
    g_autoptr(GError) error = NULL;
    enum nn_device device;
    require(nn_device_choose(device_name ? device_name : "cpu", &device, &error), &error);
    g_autoptr(Dataset) dataset = dataset_open(argv[2], &error);
    require(dataset, &error);
    size_t count = dataset_truth(dataset)->scene_count;
    g_autofree uint32_t *images = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        images[i] = (uint32_t)i;

    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(Backbone) backbone =
        backbone_open(argv[1], (struct backbone_options){.centre = centre}, &error);
    require(backbone, &error);
    g_autoptr(Features) features =
        features_open(backbone, dataset, images, count, folder, device, threads, &error);
    require(features, &error);
    printf("%zu images in %.2f s\n", count, g_timer_elapsed(timer, NULL));
    return 0;
}
