#include "workers/runtime/tasks/perceiving.h"

#include "proto/tree.h"
#include "workers/perception/perceiver.h"

#include "workers/runtime/tasks/inputs.h"
#include "workers/runtime/tasks/training.h"

enum { BATCH_IMAGES = 128 };

static bool stream_facts(struct errand *errand, struct perceiver *perceiver,
                         const struct study *study, const struct image_set *set, GError **error)
{
    /* A backbone's features are cached by data set, so the one that training used is preferred. */
    const struct dataset *base = study_base(study);
    g_autoptr(Dataset) dataset =
        base ? dataset_share(base) : study_dataset(study, set->keys, set->count, error);
    if (!dataset)
        return false;
    g_autoptr(Facts) facts = facts_create(perceiver_schema(perceiver));
    for (size_t first = 0; first < set->count; first += BATCH_IMAGES) {
        size_t count = MIN(set->count - first, BATCH_IMAGES);
        uint32_t images[BATCH_IMAGES];
        for (size_t i = 0; i < count; i++)
            images[i] = (uint32_t)(base ? set->keys[first + i] : first + i);
        facts_clear(facts);
        if (!perceiver_run_dataset(perceiver, dataset, images, count, facts, error) ||
            !errand_stream(errand, facts, set->keys + first, error))
            return false;
        link_set_share(errand->link, (double)(first + count) / (double)set->count);
    }
    return true;
}

json_t *perceiving_run(struct errand *errand, GError **error)
{
    const struct study *study = inputs_study(errand->inputs, error);
    enum nn_device device;
    if (!study || !nn_device_choose(tree_text(errand->inputs, "device"), &device, error))
        return NULL;
    g_autoptr(ImageSet) set =
        inputs_unpack_set(study, json_object_get(errand->inputs, "images"), error);

    g_autofree char *model = training_model_path(errand->places, tree_text(errand->spec, "model"));
    g_autoptr(Perceiver) perceiver = set ? perceiver_open(model, device, 1, error) : NULL;
    if (!perceiver)
        return NULL;
    perceiver_use_cache(perceiver, json_string_value(json_object_get(errand->places, "pixels")));
    if (!stream_facts(errand, perceiver, study, set, error))
        return NULL;
    return json_pack("{ss}", "file", SHARD_FILE);
}
