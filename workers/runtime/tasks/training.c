#include "workers/runtime/tasks/training.h"

#include <stdlib.h>

#include "proto/tree.h"
#include "workers/data/pixels.h"
#include "workers/perception/train.h"
#include "workers/runtime/tasks/inputs.h"

static int ascending(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

uint32_t *training_sorted_images(const struct pool *pool, size_t count)
{
    uint32_t *images = g_memdup2(pool->images, count * sizeof *images);
    qsort(images, count, sizeof *images, ascending);
    return images;
}

json_t *training_decode(struct errand *errand, GError **error)
{
    const struct pool *pool = inputs_pool(errand->inputs, error);
    if (!pool)
        return NULL;
    size_t used = MIN((size_t)tree_int(errand->inputs, "used"), pool->count);
    size_t first = MIN((size_t)tree_int(errand->inputs, "first"), used);
    size_t count = MIN((size_t)tree_int(errand->inputs, "count"), used - first);
    g_autofree uint32_t *images = training_sorted_images(pool, used);
    struct image_size size = {tree_int(errand->spec, "width"), tree_int(errand->spec, "height")};
    const char *cache = json_string_value(json_object_get(errand->places, "pixels"));
    g_autoptr(Pixels) pixels =
        pixels_open(pool->dataset, size, images + first, count, cache, 1, error);
    return pixels ? json_object() : NULL;
}

json_t *training_run(struct errand *errand, GError **error)
{
    return ranks_run(errand, error) ? json_pack("{ss}", "file", TRAINING_MODEL_FILE) : NULL;
}

bool training_rank(const json_t *task, const char *work, const struct group *group, GError **error)
{
    const json_t *spec = json_object_get(task, "spec");
    struct recipe recipe;
    enum nn_device device;
    if (!recipe_load(json_object_get(spec, "recipe"), &recipe, error) ||
        !nn_device_choose(tree_text(spec, "device"), &device, error))
        return false;
    const struct pool *pool = inputs_pool(json_object_get(task, "inputs"), error);
    if (!pool)
        return false;
    g_autofree char *model = g_build_filename(work, TRAINING_MODEL_FILE, NULL);
    struct train_request request = {
        .recipe = &recipe,
        .dataset = pool->dataset,
        .images = pool->images,
        .image_count = pool->count,
        .labelled = pool->labelled,
        .seed = (uint64_t)tree_int(spec, "seed"),
        .out = model,
        .checkpoint = tree_text(task, "checkpoint"),
        .cache = json_string_value(json_object_get(task, "pixels")),
        .device = device,
        .threads = tree_int(json_object_get(task, "group"), "threads"),
        .group = group,
        .on_progress = rank_report,
        .context = (void *)group,
    };
    return train_model(&request, error);
}
