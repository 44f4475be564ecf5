#include "workers/perception/teacher.h"

#include "workers/perception/observe.h"
#include "workers/perception/quota.h"
#include "workers/perception/score.h"

#define SURELY_PRESENT 0.7f
#define SURELY_ABSENT 0.2f
#define QUOTA_GROWTH 0.6 /* over the whole run */

enum { EXAM_IMAGES = 128 };

size_t teacher_label_size(const struct model *model)
{
    return (size_t)model->schema->object_width * model->network.slots + model->schema->image_width;
}

static double worst_accuracy(const struct facts *truth, const struct facts *seen)
{
    g_autoptr(json_t) scores = score_perception(truth, seen);
    double worst = 1;
    for (int c = 0; c < truth->schema->concept_count; c++) {
        const struct schema_concept *entry = &truth->schema->concepts[c];
        g_autofree char *metric = g_strconcat("accuracy.", entry->name, NULL);
        const json_t *accuracy = json_object_get(scores, metric);
        if (accuracy && entry->scope == CONCEPT_OF_OBJECT)
            worst = MIN(worst, json_real_value(accuracy));
    }
    return worst;
}

bool teacher_examine(const struct teacher *teacher, struct nn_engine *engine,
                     const struct facts *labels, bool *ready, GError **error)
{
    g_autoptr(Facts) truth = facts_create(labels->schema);
    g_autoptr(Facts) seen = facts_create(labels->schema);
    for (size_t scene = 0; scene < MIN(labels->scene_count, EXAM_IMAGES); scene++)
        facts_copy_scene(truth, labels, scene);
    if (!observe(engine, teacher->model, NULL, truth->scene_count, seen, error))
        return false;
    *ready = worst_accuracy(truth, seen) >= teacher->model->recipe.teach_accuracy;
    return true;
}

static void label_concepts(const struct model *model, enum concept_scope scope, const float *row,
                           double *label)
{
    for (int c = 0; c < model->schema->concept_count; c++) {
        const struct schema_concept *entry = &model->schema->concepts[c];
        if (entry->scope != scope)
            continue;
        int value = entry->kind == CONCEPT_CATEGORICAL ? facts_value(entry, row) : -1;
        if (value >= 0 && row[entry->column + value] >= model->recipe.confidence)
            label[entry->column + value] = row[entry->column + value];
        else if (entry->kind == CONCEPT_NUMERIC)
            label[entry->column] = row[entry->column];
    }
}

static void label_scene(const struct model *model, const struct facts *seen, size_t scene,
                        double *labels)
{
    int width = model->schema->object_width;
    for (int i = 0; i < facts_objects_in(seen, scene); i++) {
        const float *row = facts_object(seen, scene, i);
        double *label = labels + i * width;
        if (row[OBJECT_PRESENCE] <= SURELY_ABSENT)
            continue;
        label[OBJECT_PRESENCE] = row[OBJECT_PRESENCE] >= SURELY_PRESENT ? 1 : 0.5;
        label[OBJECT_X] = row[OBJECT_X];
        label[OBJECT_Y] = row[OBJECT_Y];
        label_concepts(model, CONCEPT_OF_OBJECT, row, label);
    }
    label_concepts(model, CONCEPT_OF_IMAGE, facts_image(seen, scene),
                   labels + model->network.slots * width);
}

/* Makes the labels final, by the quotas that apply at this share of the run. */
static void ration(const struct teacher *teacher, double share, size_t count, float *labels)
{
    const struct model *model = teacher->model;
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_autoptr(GPtrArray) images = g_ptr_array_new();
    for (size_t image = 0; image < count; image++) {
        float *row = labels + image * teacher_label_size(model);
        for (int slot = 0; slot < model->network.slots; slot++, row += model->schema->object_width)
            if (row[OBJECT_PRESENCE] == 1)
                g_ptr_array_add(objects, row);
        g_ptr_array_add(images, row);
    }
    double allowance = model->recipe.quota + QUOTA_GROWTH * share;
    quota_apply(model->schema, CONCEPT_OF_OBJECT, teacher->counts[CONCEPT_OF_OBJECT], objects,
                allowance);
    quota_apply(model->schema, CONCEPT_OF_IMAGE, teacher->counts[CONCEPT_OF_IMAGE], images,
                allowance);
}

bool teacher_label(const struct teacher *teacher, struct nn_engine *engine, const uint32_t *images,
                   size_t count, double share, float *labels, GError **error)
{
    const struct model *model = teacher->model;
    const struct group *group = teacher->group;
    size_t rank = group ? group->rank : 0, ranks = group ? group->size : 1;
    size_t first = count * rank / ranks, end = count * (rank + 1) / ranks;
    g_autoptr(Facts) seen = facts_create(model->schema);
    if (!observe(engine, model, images + first, end - first, seen, error))
        return false;

    size_t size = teacher_label_size(model), total = count * size;
    g_autofree double *all = g_new0(double, total);
    for (size_t scene = 0; scene < seen->scene_count; scene++)
        label_scene(model, seen, scene, all + (first + scene) * size);
    group_sum(group, all, total);
    for (size_t i = 0; i < total; i++)
        labels[i] = (float)all[i];
    ration(teacher, share, count, labels);
    return true;
}
