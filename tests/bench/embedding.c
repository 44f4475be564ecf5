/* UMAP of a file of raw floats, into another, for embedding.py. */
#include <stdio.h>

#include "base/file.h"
#include "tests/support/workload.h"
#include "workers/perception/umap/umap.h"

int main(int argc, char **argv)
{
    int width = 8, threads = 1, seed = 0;
    const GOptionEntry options[] = {
        {"width", 0, 0, G_OPTION_ARG_INT, &width, "Floats in a row", "N"},
        {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Default 1", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &seed, "Default 0", "S"},
        {0},
    };
    workload_parse(options, "ROWS PLACES", 2, argc, argv);
    g_autoptr(GError) error = NULL;
    size_t size = 0;
    g_autofree void *rows = file_read(argv[1], G_MAXSSIZE, &size, &error);
    size_t count = size / sizeof(float) / MAX(width, 1);
    g_autofree float *places = rows ? umap_embed(rows, count, width, seed, threads) : NULL;
    if (places && file_write(argv[2], places, 2 * count * sizeof *places, &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 1;
}
