#include "workers/backbones/features.h"

#include "base/parallel.h"
#include "workers/data/cache/records.h"

enum { LEAST_BATCH = 64, MOST_BATCH = 256, IMAGES_A_THREAD = 8 };

struct maker {
    struct backbone *backbone;
    const struct dataset *dataset;
    enum nn_device device;
    int threads;
    const uint32_t *images; /* of the batch in hand */
    uint8_t *rgb;
};

static size_t record_bytes(struct backbone_shape shape)
{
    return backbone_values(shape) * sizeof(nn_half);
}

static bool decode(void *context, size_t item, GError **error)
{
    const struct maker *maker = context;
    struct image_size size = backbone_shape(maker->backbone).input;
    return dataset_read(maker->dataset, maker->images[item], size.width, size.height,
                        maker->rgb + item * image_bytes(size), error);
}

static bool make(void *context, const uint32_t *images, size_t count, void *records, GError **error)
{
    struct maker maker = *(struct maker *)context;
    g_autofree uint8_t *rgb = g_malloc(count * image_bytes(backbone_shape(maker.backbone).input));
    maker.images = images;
    maker.rgb = rgb;
    return parallel_each(count, maker.threads, NULL, decode, &maker, error) &&
           backbone_start(maker.backbone, maker.device, maker.threads, error) &&
           backbone_run(maker.backbone, rgb, count, records, error);
}

struct features *features_open(struct backbone *backbone, const struct dataset *dataset,
                               const uint32_t *images, size_t count, const char *folder,
                               enum nn_device device, int threads, GError **error)
{
    struct features features = {.count = dataset_truth(dataset)->scene_count,
                                .shape = backbone_shape(backbone)};
    /* The devices round differently, so each has its own cache. */
    struct hash hash = backbone_hash(backbone);
    g_autofree char *name = g_strdup_printf("features-%s-%s", hash.text, nn_device_names[device]);
    struct maker maker = {backbone, dataset, device, threads, NULL, NULL};
    struct record_kind kind = {.name = name,
                               .label = "computing features",
                               .bytes = record_bytes(features.shape),
                               .batch = CLAMP(IMAGES_A_THREAD * threads, LEAST_BATCH, MOST_BATCH),
                               .make = make,
                               .context = &maker};
    features.values = records_open(dataset, &kind, images, count, folder, 1, error);
    return features.values ? g_memdup2(&features, sizeof features) : NULL;
}

void features_close(struct features *features)
{
    if (features)
        records_close(features->values, features->count, record_bytes(features->shape));
    g_free(features);
}
