#include "workers/data/order.h"

static void append_part(GArray *images, const struct dataset *dataset, enum dataset_part part,
                        bool annotated)
{
    for (uint32_t image = 0; image < dataset_truth(dataset)->scene_count; image++)
        if (dataset_part(dataset, image) == part &&
            dataset_is_annotated(dataset, image) == annotated)
            g_array_append_val(images, image);
}

GArray *order_annotated(const struct dataset *dataset, enum dataset_part part, uint64_t seed)
{
    GArray *images = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    append_part(images, dataset, part, true);
    struct rng rng = rng_keyed(seed, ORDER_PARTS, part);
    rng_shuffle(&rng, (uint32_t *)images->data, images->len);
    return images;
}

uint32_t *order_pool(const struct dataset *dataset, const uint32_t *annotated, size_t count,
                     uint64_t seed, size_t *total)
{
    GArray *images = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(images, annotated, (unsigned)count);
    struct rng rng = rng_keyed(seed, ORDER_POOL, 0);
    rng_shuffle(&rng, (uint32_t *)images->data, count);
    append_part(images, dataset, DATASET_TRAIN, false);
    *total = images->len;
    return (uint32_t *)g_array_free(images, FALSE);
}
