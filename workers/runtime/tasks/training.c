#include "workers/runtime/tasks/training.h"

#include <stdlib.h>
#include <string.h>

#include "base/compare.h"
#include "base/file.h"
#include "base/tree.h"
#include "workers/backbones/features.h"
#include "workers/data/pixels.h"
#include "workers/perception/train.h"
#include "workers/runtime/tasks/inputs.h"

#define MAX_MODEL_BYTES ((size_t)8 << 30)

uint32_t *training_sorted_images(const struct pool *pool, size_t count)
{
    uint32_t *images = g_memdup2(pool->images, count * sizeof *images);
    qsort(images, count, sizeof *images, compare_indices);
    return images;
}

char *training_model_path(const json_t *places, const char *id)
{
    return g_build_filename(tree_text(places, "store"), id, TRAINING_MODEL_FILE, NULL);
}

struct perceiver *training_open_model(const struct errand *errand, const char *id, GError **error)
{
    enum nn_device device;
    if (!nn_device_choose(tree_text(errand->inputs, "device"), &device, error))
        return NULL;
    g_autofree char *path = training_model_path(errand->places, id);
    struct perceiver *perceiver = perceiver_open(path, device, 1, error);
    if (perceiver)
        perceiver_use_cache(perceiver,
                            json_string_value(json_object_get(errand->places, "pixels")));
    return perceiver;
}

bool training_has_losses(const struct errand *errand, const char *id)
{
    g_autofree char *path =
        g_build_filename(tree_text(errand->places, "store"), id, TRAINING_LOSSES_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool training_copy(const struct errand *errand, const char *id, const char *file, const char *copy,
                   GError **error)
{
    g_autofree char *from = g_build_filename(tree_text(errand->places, "store"), id, file, NULL);
    g_autofree char *to = g_build_filename(errand->work, copy, NULL);
    size_t size;
    g_autofree char *bytes = file_read(from, MAX_MODEL_BYTES, &size, error);
    return bytes && file_write(to, bytes, size, error);
}

struct backbone *training_open_backbone(const struct recipe *recipe, GError **error)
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
    g_autoptr(Backbone) backbone = training_open_backbone(&recipe, error);
    g_autoptr(Features) features =
        backbone ? features_open(backbone, dataset, images, count, cache, device, 1, error) : NULL;
    return features != NULL;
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
    return fill_cache(errand, pool->dataset, images + first, count, error) ? json_object() : NULL;
}

json_t *training_run(struct errand *errand, GError **error)
{
    return ranks_run(errand, error) ? json_pack("{ss si}", "file", TRAINING_MODEL_FILE, "labelled",
                                                tree_int(errand->inputs, "labelled"))
                                    : NULL;
}

/* Stores in *path the model that training starts from, if any: a user's file, or a task's. */
static bool find_start(const json_t *task, char **path, GError **error)
{
    const char *identity = tree_text(json_object_get(task, "spec"), "from");
    const char *file = tree_text(json_object_get(task, "inputs"), "from");
    *path = *file ? g_strdup(file) : *identity ? training_model_path(task, identity) : NULL;
    struct hash hash;
    return !*file || (hash_file(file, &hash, error) &&
                      (strcmp(hash.text, identity) == 0 ||
                       error_input(error, "%s has changed since the run began", file)));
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
    g_autofree char *from = NULL;
    if (!pool || !find_start(task, &from, error))
        return false;
    g_autofree char *model = g_build_filename(work, TRAINING_MODEL_FILE, NULL);
    g_autofree char *losses = g_build_filename(work, TRAINING_LOSSES_FILE, NULL);
    struct train_request request = {
        .recipe = &recipe,
        .dataset = pool->dataset,
        .images = pool->images,
        .image_count = pool->count,
        .labelled = pool->labelled,
        .seed = (uint64_t)tree_int(spec, "seed"),
        .from = from,
        .out = model,
        .losses = losses,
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
