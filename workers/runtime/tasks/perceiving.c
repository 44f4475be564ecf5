#include "workers/runtime/tasks/perceiving.h"

#include "proto/tree.h"
#include "workers/perception/perceiver.h"
#include "workers/perception/score.h"
#include "workers/runtime/tasks/inputs.h"
#include "workers/runtime/tasks/training.h"

enum { BATCH_IMAGES = 64 };

static bool stream_facts(struct errand *errand, struct perceiver *perceiver,
                         const struct dataset *dataset, const struct image_set *set, GError **error)
{
    g_autoptr(Facts) facts = facts_create(perceiver_schema(perceiver));
    for (size_t first = 0; first < set->count; first += BATCH_IMAGES) {
        size_t count = MIN(set->count - first, BATCH_IMAGES);
        uint32_t images[BATCH_IMAGES];
        for (size_t i = 0; i < count; i++)
            images[i] = (uint32_t)(first + i);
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
    g_autoptr(Dataset) dataset = set ? study_dataset(study, set->keys, set->count, error) : NULL;
    g_autofree char *model =
        g_build_filename(tree_text(errand->places, "store"), tree_text(errand->spec, "model"),
                         TRAINING_MODEL_FILE, NULL);
    g_autoptr(Perceiver) perceiver = dataset ? perceiver_open(model, device, 1, error) : NULL;
    if (!perceiver || !stream_facts(errand, perceiver, dataset, set, error))
        return NULL;
    return json_pack("{ss}", "file", SHARD_FILE);
}

static void append_all(struct facts *all, struct facts *more)
{
    for (size_t scene = 0; scene < more->scene_count; scene++)
        facts_copy_scene(all, more, scene);
    facts_destroy(more);
}

static bool add_fold(struct errand *errand, const struct study *study, const json_t *fold,
                     struct facts *truth, struct facts *predicted, GError **error)
{
    g_autoptr(ImageSet) set = inputs_unpack_set(study, json_object_get(fold, "test"), error);
    g_autoptr(Gathering) gathering =
        set ? inputs_gather(errand, study, json_object_get(fold, "shards"),
                            (const struct image_set *[]){set}, 1, error)
            : NULL;
    struct facts *annotations = gathering ? inputs_true_facts(study, set, error) : NULL;
    if (!annotations)
        return false;
    append_all(truth, annotations);
    append_all(predicted, gathering_select(gathering, set));
    return true;
}

json_t *perceiving_score(struct errand *errand, GError **error)
{
    const struct study *study = inputs_study(errand->inputs, error);
    if (!study)
        return NULL;
    g_autoptr(Facts) truth = facts_create(study_schema(study));
    g_autoptr(Facts) predicted = facts_create(study_schema(study));
    size_t index;
    json_t *fold;
    json_array_foreach (json_object_get(errand->inputs, "folds"), index, fold)
        if (!add_fold(errand, study, fold, truth, predicted, error))
            return NULL;
    return json_pack("{so}", "metrics", score_perception(truth, predicted));
}
