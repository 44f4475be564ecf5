#include "workers/data/cache/pixels.h"

#include "workers/data/cache/records.h"

enum { BATCH = 32 };

struct decoding {
    const struct dataset *dataset;
    struct image_size size;
};

static bool decode(void *context, const uint32_t *images, size_t count, void *rgb, GError **error)
{
    const struct decoding *decoding = context;
    struct image_size size = decoding->size;
    for (size_t i = 0; i < count; i++)
        if (!dataset_read(decoding->dataset, images[i], size.width, size.height,
                          (uint8_t *)rgb + i * image_bytes(size), error))
            return false;
    return true;
}

struct pixels *pixels_open(const struct dataset *dataset, struct image_size size,
                           const uint32_t *images, size_t count, const char *folder, int threads,
                           GError **error)
{
    g_autofree char *name = g_strdup_printf("%dx%d", size.width, size.height);
    struct decoding decoding = {dataset, size};
    struct record_kind kind = {name,   "preparing images", image_bytes(size), BATCH,
                               decode, &decoding};
    struct pixels pixels = {records_open(dataset, &kind, images, count, folder, threads, error),
                            dataset_truth(dataset)->scene_count, size};
    return pixels.rgb ? g_memdup2(&pixels, sizeof pixels) : NULL;
}

void pixels_close(struct pixels *pixels)
{
    if (pixels)
        records_close(pixels->rgb, pixels->count, image_bytes(pixels->size));
    g_free(pixels);
}
