#include "workers/runtime/tasks/perceiving.h"

#include "base/tree.h"
#include "workers/runtime/tasks/inputs.h"
#include "workers/runtime/tasks/kept_model.h"

enum { BATCH_IMAGES = 128 };

static bool stream_facts(struct errand *errand, struct perceiver *perceiver,
                         const struct study *study, const struct image_set *set, GError **error)
{
    g_autofree uint32_t *images = g_new(uint32_t, set->count);
    g_autoptr(Dataset) dataset = inputs_images(study, set->keys, set->count, images, error);
    if (!dataset)
        return false;
    g_autoptr(Facts) facts = facts_create(perceiver_schema(perceiver));
    for (size_t first = 0; first < set->count; first += BATCH_IMAGES) {
        size_t count = MIN(set->count - first, BATCH_IMAGES);
        facts_clear(facts);
        if (!perceiver_run_dataset(perceiver, dataset, images + first, count, facts, error) ||
            !errand_stream(errand, facts, set->keys + first, error))
            return false;
        link_set_share(errand->link, (double)(first + count) / (double)set->count);
    }
    return true;
}

json_t *perceiving_run(struct errand *errand, GError **error)
{
    const struct study *study = inputs_study(errand->inputs, error);
    if (!study)
        return NULL;
    g_autoptr(ImageSet) set =
        inputs_unpack_set(study, json_object_get(errand->inputs, "images"), error);
    g_autoptr(Perceiver) perceiver =
        set ? kept_model_open(errand, tree_text(errand->spec, "model"), error) : NULL;
    if (!perceiver || !stream_facts(errand, perceiver, study, set, error))
        return NULL;
    return json_pack("{ss}", "file", SHARD_FILE);
}
