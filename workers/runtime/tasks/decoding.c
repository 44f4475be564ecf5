#include "workers/runtime/tasks/decoding.h"

#include "base/compare.h"
#include "base/tree.h"
#include "workers/backbones/features.h"
#include "workers/data/cache/pixels.h"
#include "workers/runtime/tasks/inputs.h"

uint32_t *decoding_order(const struct pool *pool, size_t count)
{
    uint32_t *images = g_memdup2(pool->images, count * sizeof *images);
    qsort(images, count, sizeof *images, compare_indices);
    return images;
}

struct backbone *decoding_open_backbone(const struct recipe *recipe, GError **error)
{
    return backbone_open(recipe->backbone, recipe_backbone_options(recipe), error);
}

static bool fill_cache(const struct errand *errand, const struct dataset *dataset,
                       const uint32_t *images, size_t count, GError **error)
{
    const char *cache = json_string_value(json_object_get(errand->places, "pixels"));
    struct recipe recipe;
    enum nn_device device;
    if (!recipe_load(json_object_get(errand->inputs, "recipe"), &recipe, error))
        return false;
    if (!*recipe.backbone) {
        g_autoptr(Pixels) pixels =
            pixels_open(dataset, (struct image_size){recipe.width, recipe.height}, images, count,
                        cache, 1, error);
        return pixels != NULL;
    }
    if (!nn_device_choose(tree_text(errand->spec, "device"), &device, error))
        return false;
    g_autoptr(Backbone) backbone = decoding_open_backbone(&recipe, error);
    g_autoptr(Features) features =
        backbone ? features_open(backbone, dataset, images, count, cache, device, 1, error) : NULL;
    return features != NULL;
}

json_t *decoding_run(struct errand *errand, GError **error)
{
    const struct pool *pool = inputs_pool(errand->inputs, error);
    if (!pool)
        return NULL;
    size_t used = MIN((size_t)tree_int(errand->inputs, "used"), pool->count);
    size_t first = MIN((size_t)tree_int(errand->inputs, "first"), used);
    size_t count = MIN((size_t)tree_int(errand->inputs, "count"), used - first);
    g_autofree uint32_t *images = decoding_order(pool, used);
    return fill_cache(errand, pool->dataset, images + first, count, error) ? json_object() : NULL;
}
