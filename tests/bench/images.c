/* Processor time for one 240x160 image: drawing it with each kernel, and decoding it from each file
 * of a folder with and without libpng.
 *
 *     bench_images [FOLDER]
 */
#include <stdio.h>
#include <time.h>

#include "base/file.h"
#include "workers/data/codecs/raster.h"
#include "workers/data/render/render.h"

enum { SCENES = 200, ROUNDS = 3, MAX_FILES = 200 };

static const struct image_size size = {240, 160};
static uint8_t rgb[240 * 160 * 3];

typedef void step(const void *context, unsigned item);

static void report(const char *label, step *run, const void *context, unsigned items)
{
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        clock_t start = clock();
        for (unsigned item = 0; item < items; item++)
            run(context, item);
        best = fmin(best, (double)(clock() - start));
    }
    printf("%-24s %8.3f ms\n", label, 1e3 * best / CLOCKS_PER_SEC / items);
}

static void sample(G_GNUC_UNUSED const void *context, unsigned item)
{
    struct scene scene;
    scene_sample(&scene, 0, item);
}

static void draw(const void *kernel, unsigned item)
{
    struct scene scene;
    struct stage stage;
    scene_sample(&scene, 0, item);
    stage_set(&stage, &scene);
    stage.kernel = kernel;
    render_stage(&stage, size, rgb);
}

static void load(const void *paths, unsigned item)
{
    if (!image_load(((char *const *)paths)[item], size, rgb, NULL, NULL))
        abort();
}

static void load_with_libpng(const void *paths, unsigned item)
{
    size_t length;
    g_autofree char *file = file_read(((char *const *)paths)[item], SIZE_MAX, &length, NULL);
    g_auto(Raster) raster = {0};
    if (!file || !raster_from_png(&raster, (const uint8_t *)file, length, NULL))
        abort();
    raster_scale(&raster, size, rgb);
}

int main(int argc, char **argv)
{
    report("annotation alone", sample, NULL, 50 * SCENES);
    for (const struct kernel *const *kernel = stage_kernels(); *kernel; kernel++)
        report((*kernel)->name, draw, *kernel, SCENES);
    if (argc < 2)
        return 0;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    if (!image_find(argv[1], files, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return error_status(error);
    }
    report("image_load", load, files->pdata, MIN(files->len, MAX_FILES));
    report("libpng and scaling", load_with_libpng, files->pdata, MIN(files->len, MAX_FILES));
    return 0;
}
