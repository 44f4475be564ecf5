#include "workers/runtime/tasks/training.h"

#include <stdlib.h>
#include <string.h>

#include "base/tree.h"
#include "workers/perception/train.h"
#include "workers/runtime/tasks/inputs.h"
#include "workers/runtime/tasks/kept_model.h"

json_t *training_run(struct errand *errand, GError **error)
{
    return ranks_run(errand, error) ? json_pack("{ss si}", "file", KEPT_MODEL_FILE, "labelled",
                                                tree_int(errand->inputs, "labelled"))
                                    : NULL;
}

/* Stores in *path the model that training starts from, if any: a user's file, or a task's. */
static bool find_start(const json_t *task, char **path, GError **error)
{
    const char *identity = tree_text(json_object_get(task, "spec"), "from");
    const char *file = tree_text(json_object_get(task, "inputs"), "from");
    *path = *file ? g_strdup(file) : *identity ? kept_model_path(task, identity) : NULL;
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
    g_autofree char *model = g_build_filename(work, KEPT_MODEL_FILE, NULL);
    g_autofree char *losses = g_build_filename(work, KEPT_LOSSES_FILE, NULL);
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
