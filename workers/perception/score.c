#include "workers/perception/score.h"

#include <math.h>

#include "workers/perception/average_precision.h"
#include "workers/perception/pairing.h"

enum { CALIBRATION_BINS = 15 };

struct mean {
    double sum, count;
};

struct concept_tally {
    struct mean right;                      /* of all annotated objects */
    struct mean coordinates;                /* of a position: the absolute error on found objects */
    double excess[CALIBRATION_BINS], found; /* confidence minus correctness, by confidence */
};

struct tally {
    double found, missed, invented;
    struct mean scenes, relations, coordinates;
    struct concept_tally concepts[SCHEMA_MAX_CONCEPTS];
};

static void add(struct mean *mean, double value)
{
    if (isnan(value))
        return;
    mean->sum += value;
    mean->count++;
}

/* `row` is NULL for a missed object. Returns whether every annotated value is right. */
static bool tally_object(struct tally *tally, const struct schema *schema, const float *actual,
                         const float *row)
{
    bool whole = row != NULL;
    for (int axis = 0; row && axis < 2; axis++)
        add(&tally->coordinates, fabsf(row[OBJECT_X + axis] - actual[OBJECT_X + axis]));
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        struct concept_tally *own = &tally->concepts[c];
        if (entry->scope != CONCEPT_OF_OBJECT)
            continue;
        for (int axis = 0; row && entry->kind == CONCEPT_POSITION && axis < 2; axis++)
            add(&own->coordinates, fabsf(row[entry->column + axis] - actual[entry->column + axis]));
        int wanted = entry->kind == CONCEPT_CATEGORICAL ? facts_value(entry, actual) : -1;
        if (wanted < 0)
            continue;
        int value = row ? facts_value(entry, row) : -1;
        add(&own->right, value == wanted);
        whole &= value == wanted;
        if (value >= 0) {
            double confidence = row[entry->column + value];
            own->excess[MIN((int)(confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)] +=
                confidence - (value == wanted);
            own->found++;
        }
    }
    return whole;
}

static void tally_relations(struct tally *tally, const struct facts *truth,
                            const struct facts *predicted, size_t scene, const int *partners)
{
    int count = facts_objects_in(truth, scene);
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++) {
            if (a == b || partners[a] < 0 || partners[b] < 0)
                continue;
            for (int r = 0; r < truth->schema->relation_count; r++) {
                const struct schema_relation *relation = &truth->schema->relations[r];
                float actual =
                    facts_relation(truth->schema, relation, facts_object(truth, scene, a),
                                   facts_object(truth, scene, b));
                float believed = facts_relation(truth->schema, relation,
                                                facts_object(predicted, scene, partners[a]),
                                                facts_object(predicted, scene, partners[b]));
                add(&tally->relations, (actual > 0.5f) == (believed > 0.5f));
            }
        }
}

static void tally_scene(struct tally *tally, const struct facts *truth,
                        const struct facts *predicted, size_t scene)
{
    int partners[FACTS_MAX_OBJECTS], invented = 0;
    bool whole = true;
    pairing_find(objects_of(truth, scene), objects_of(predicted, scene),
                 truth->schema->object_width, FACTS_PRESENT, PAIRING_GATE, partners);
    for (int i = 0; i < facts_objects_in(predicted, scene); i++)
        invented += facts_object(predicted, scene, i)[OBJECT_PRESENCE] >= FACTS_PRESENT;
    for (int i = 0; i < facts_objects_in(truth, scene); i++) {
        const float *row = partners[i] < 0 ? NULL : facts_object(predicted, scene, partners[i]);
        whole &= tally_object(tally, truth->schema, facts_object(truth, scene, i), row);
        invented -= row != NULL;
        tally->found += row != NULL;
        tally->missed += row == NULL;
    }
    tally->invented += invented;
    add(&tally->scenes, whole && invented == 0);
    tally_relations(tally, truth, predicted, scene, partners);
}

/* A mean of nothing is left out. */
static void put(json_t *metrics, const char *prefix, const char *name, struct mean mean)
{
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    if (mean.count > 0)
        json_object_set_new(metrics, key, json_real(mean.sum / mean.count));
}

static void put_concepts(json_t *metrics, const struct tally *tally, const struct schema *schema)
{
    struct mean worst_calibration = {0};
    for (int c = 0; c < schema->concept_count; c++) {
        const struct concept_tally *own = &tally->concepts[c];
        put(metrics, "accuracy.", schema->concepts[c].name, own->right);
        put(metrics, "error.", schema->concepts[c].name, own->coordinates);
        double gap = 0;
        for (int bin = 0; bin < CALIBRATION_BINS; bin++)
            gap += fabs(own->excess[bin]);
        if (own->found > 0)
            worst_calibration = (struct mean){MAX(worst_calibration.sum, gap / own->found), 1};
    }
    put(metrics, "calibration_error", "", worst_calibration);
}

static void put_precisions(json_t *metrics, const struct tally *tally, const struct facts *truth,
                           const struct facts *predicted)
{
    static const char *const reaches[] = {"1", "0.5", "0.25", "0.125"};
    put(metrics, "ap.", "inf", (struct mean){average_precision(truth, predicted, -1, INFINITY), 1});
    for (int c = 0; c < truth->schema->concept_count; c++) {
        if (tally->concepts[c].coordinates.count == 0)
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(reaches); i++) {
            float reach = (float)g_ascii_strtod(reaches[i], NULL);
            put(metrics, "ap.", reaches[i],
                (struct mean){average_precision(truth, predicted, c, reach), 1});
        }
        break;
    }
}

json_t *score_perception(const struct facts *truth, const struct facts *predicted)
{
    g_assert(truth->scene_count == predicted->scene_count);
    g_autofree struct tally *tally = g_new0(struct tally, 1);
    for (size_t scene = 0; scene < truth->scene_count; scene++)
        tally_scene(tally, truth, predicted, scene);

    json_t *metrics = json_object();
    double mistakes = tally->missed + tally->invented;
    put_concepts(metrics, tally, truth->schema);
    put(metrics, "accuracy.", "presence", (struct mean){tally->found, tally->found + mistakes});
    put(metrics, "accuracy.", "relations", tally->relations);
    put(metrics, "accuracy.", "scene", tally->scenes);
    put(metrics, "detection_f1", "", (struct mean){2 * tally->found, 2 * tally->found + mistakes});
    put(metrics, "error.", "centre", tally->coordinates);
    if (truth->object_count > 0)
        put_precisions(metrics, tally, truth, predicted);
    return metrics;
}
