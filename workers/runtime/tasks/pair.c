#include "workers/runtime/tasks/pair.h"

#include "workers/runtime/tasks/inputs.h"

void pair_clear(struct pair *pair)
{
    facts_destroy(pair->truth);
    facts_destroy(pair->predicted);
}

static void append_all(struct facts **all, struct facts *more)
{
    if (!*all)
        *all = facts_create(more->schema);
    for (size_t scene = 0; scene < more->scene_count; scene++)
        facts_copy_scene(*all, more, scene);
    facts_destroy(more);
}

static bool add_fold(struct errand *errand, const struct study *study, const struct schema *schema,
                     const json_t *fold, struct pair *pair, GError **error)
{
    g_autoptr(ImageSet) set = inputs_unpack_set(study, json_object_get(fold, "test"), error);
    if (!set)
        return false;
    g_autoptr(ImageSet) wanted = study_union(study, (const struct image_set *[]){set}, 1);
    g_autoptr(Gathering) gathering =
        inputs_gather(errand, schema, json_object_get(fold, "shards"), wanted, error);
    struct facts *annotations = gathering ? inputs_true_facts(study, set, error) : NULL;
    if (!annotations)
        return false;
    append_all(&pair->truth, annotations);
    append_all(&pair->predicted, gathering_select(gathering, set));
    return true;
}

bool pair_read(struct errand *errand, const json_t *inputs, const struct schema *schema,
               struct pair *pair, GError **error)
{
    const struct study *study = inputs_study(inputs, error);
    const json_t *folds = json_object_get(inputs, "folds");
    for (size_t i = 0; study && i < json_array_size(folds); i++)
        if (!add_fold(errand, study, schema ? schema : study_schema(study),
                      json_array_get(folds, i), pair, error))
            return false;
    if (study && !pair->truth)
        error_input(error, "the task names no images");
    return pair->truth != NULL;
}
