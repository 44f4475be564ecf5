#include "workers/perception/teacher.h"

#include "workers/perception/observe.h"

#define SURELY_PRESENT 0.7f
#define SURELY_ABSENT 0.2f

static void label_object(const struct model *model, const float *row, double *label)
{
    const struct network *network = &model->network;
    if (row[OBJECT_PRESENCE] <= SURELY_ABSENT)
        return;
    label[OBJECT_PRESENCE] = row[OBJECT_PRESENCE] >= SURELY_PRESENT ? 1 : 0.5;
    label[OBJECT_X] = row[OBJECT_X];
    label[OBJECT_Y] = row[OBJECT_Y];
    for (int head = NN_HEAD_FIRST_CONCEPT; head < network->graph.heads.count; head++) {
        const struct schema_concept *entry = &model->schema->concepts[network->concepts[head]];
        int value = facts_value(entry, row);
        if (value >= 0 && row[entry->column + value] >= model->recipe.confidence)
            label[entry->column + value] = 1;
    }
}

bool teacher_label(struct nn_engine *engine, const struct model *model, const struct group *group,
                   const uint32_t *images, size_t count, float *labels, GError **error)
{
    size_t rank = group ? group->rank : 0, ranks = group ? group->size : 1;
    size_t first = count * rank / ranks, end = count * (rank + 1) / ranks;
    g_autoptr(Facts) seen = facts_create(model->schema);
    if (!observe(engine, model, images + first, end - first, seen, error))
        return false;

    size_t width = model->schema->object_width, image_size = width * model->network.slots;
    g_autofree double *all = g_new0(double, count *image_size);
    for (size_t scene = 0; scene < seen->scene_count; scene++)
        for (int i = 0; i < facts_objects_in(seen, scene); i++)
            label_object(model, facts_object(seen, scene, i),
                         all + (first + scene) * image_size + i * width);
    group_sum(group, all, count * image_size);
    for (size_t i = 0; i < count * image_size; i++)
        labels[i] = (float)all[i];
    return true;
}
