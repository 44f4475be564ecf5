#include "workers/perception/score.h"

#include <math.h>

#include "workers/perception/average_precision.h"
#include "workers/perception/pairing.h"
#include "workers/perception/ranking.h"

enum { CALIBRATION_BINS = 15 };

struct mean {
    double sum, count;
};

/* An annotated row and its prediction, which is NULL for a missed object. */
struct outcome {
    const float *actual, *row;
};

struct tally {
    GArray *outcomes[2]; /* by concept_scope */
    double found, missed, invented;
    struct mean scenes, relations, centres;
};

static void add(struct mean *mean, double value)
{
    if (isnan(value))
        return;
    mean->sum += value;
    mean->count++;
}

/* A mean of nothing is left out. */
static void put(json_t *metrics, const char *prefix, const char *name, struct mean mean)
{
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    if (mean.count > 0)
        json_object_set_new(metrics, key, json_real(mean.sum / mean.count));
}

/* Records the outcome, and returns whether every annotated value is right. */
static bool record(struct tally *tally, const struct schema *schema, enum concept_scope scope,
                   struct outcome outcome)
{
    g_array_append_val(tally->outcomes[scope], outcome);
    return outcome.row && pairing_values_agree(schema, scope, outcome.actual, outcome.row);
}

static void tally_relations(struct tally *tally, const struct facts *truth,
                            const struct facts *predicted, size_t scene, const int *partners)
{
    int count = facts_objects_in(truth, scene);
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++) {
            if (a == b || partners[a] < 0 || partners[b] < 0)
                continue;
            for (int r = 0; r < truth->schema->relation_count; r++)
                add(&tally->relations,
                    (facts_related(truth, scene, r, a, b) > 0.5f) ==
                        (facts_related(predicted, scene, r, partners[a], partners[b]) > 0.5f));
        }
}

static bool has_category(const struct facts *truth, size_t scene)
{
    for (int c = 0; c < truth->schema->concept_count; c++) {
        const struct schema_concept *entry = &truth->schema->concepts[c];
        if (entry->scope == CONCEPT_OF_IMAGE && entry->kind == CONCEPT_CATEGORICAL &&
            facts_value(entry, facts_image(truth, scene)) >= 0)
            return true;
    }
    return false;
}

static void tally_scene(struct tally *tally, const struct facts *truth,
                        const struct facts *predicted, size_t scene)
{
    const struct schema *schema = truth->schema;
    int partners[FACTS_MAX_OBJECTS], invented = 0;
    bool right = record(tally, schema, CONCEPT_OF_IMAGE,
                        (struct outcome){facts_image(truth, scene), facts_image(predicted, scene)});
    pairing_find(objects_of(truth, scene), objects_of(predicted, scene), schema->object_width,
                 FACTS_PRESENT, PAIRING_GATE, partners);
    for (int i = 0; truth->object_count > 0 && i < facts_objects_in(predicted, scene); i++)
        invented += facts_object(predicted, scene, i)[OBJECT_PRESENCE] >= FACTS_PRESENT;
    for (int i = 0; i < facts_objects_in(truth, scene); i++) {
        const float *actual = facts_object(truth, scene, i);
        const float *row = partners[i] < 0 ? NULL : facts_object(predicted, scene, partners[i]);
        right &= record(tally, schema, CONCEPT_OF_OBJECT, (struct outcome){actual, row});
        for (int axis = 0; row && axis < 2; axis++)
            add(&tally->centres, fabsf(row[OBJECT_X + axis] - actual[OBJECT_X + axis]));
        invented -= row != NULL;
        tally->found += row != NULL;
        tally->missed += row == NULL;
    }
    tally->invented += invented;
    if (truth->object_count > 0 || has_category(truth, scene))
        add(&tally->scenes, right && invented == 0);
    tally_relations(tally, truth, predicted, scene, partners);
}

/* The mean absolute error of a number, or of each coordinate, on what was found. */
static struct mean absolute_error(const struct schema_concept *entry, const GArray *outcomes)
{
    struct mean error = {0};
    int end = entry->column + (entry->kind == CONCEPT_POSITION ? 2 : 1);
    for (guint i = 0; i < outcomes->len; i++) {
        struct outcome outcome = g_array_index(outcomes, struct outcome, i);
        for (int column = entry->column; outcome.row && column < end; column++)
            add(&error, fabsf(outcome.row[column] - outcome.actual[column]));
    }
    return error;
}

/* Each value against the rest, averaged over the values that occur. */
static struct mean mean_auroc(const struct schema_concept *entry, const GArray *outcomes)
{
    struct mean area = {0};
    g_autofree struct ranked *cases = g_new(struct ranked, outcomes->len + 1);
    for (int column = entry->column; column < entry->column + entry->width; column++) {
        size_t count = 0;
        for (guint i = 0; i < outcomes->len; i++) {
            struct outcome outcome = g_array_index(outcomes, struct outcome, i);
            int wanted = facts_value(entry, outcome.actual);
            if (wanted >= 0)
                cases[count++] = (struct ranked){outcome.row ? outcome.row[column] : 0,
                                                 entry->column + wanted == column};
        }
        add(&area, ranking_auroc(cases, count));
    }
    return area;
}

/* Returns the expected calibration error, or NaN if nothing was predicted. */
static double put_categorical(json_t *metrics, const struct schema_concept *entry,
                              const GArray *outcomes)
{
    g_autofree struct mean *recalls = g_new0(struct mean, entry->width);
    struct mean right = {0}, balanced = {0};
    double excess[CALIBRATION_BINS] = {0}, found = 0, commonest = 0, gap = 0;
    for (guint i = 0; i < outcomes->len; i++) {
        struct outcome outcome = g_array_index(outcomes, struct outcome, i);
        int wanted = facts_value(entry, outcome.actual);
        int value = outcome.row ? facts_value(entry, outcome.row) : -1;
        if (wanted < 0)
            continue;
        add(&right, value == wanted);
        add(&recalls[wanted], value == wanted);
        if (value >= 0) {
            double confidence = outcome.row[entry->column + value];
            excess[MIN((int)(confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)] +=
                confidence - (value == wanted);
            found++;
        }
    }
    for (int value = 0; value < entry->width; value++) {
        add(&balanced, recalls[value].count > 0 ? recalls[value].sum / recalls[value].count : NAN);
        commonest = MAX(commonest, recalls[value].count);
    }
    for (int bin = 0; bin < CALIBRATION_BINS; bin++)
        gap += fabs(excess[bin]);
    put(metrics, "accuracy.", entry->name, right);
    if (entry->scope == CONCEPT_OF_IMAGE) {
        put(metrics, "balanced_accuracy.", entry->name, balanced);
        put(metrics, "auroc.", entry->name, mean_auroc(entry, outcomes));
        put(metrics, "majority.", entry->name, (struct mean){commonest, right.count});
    }
    return found > 0 ? gap / found : NAN;
}

static void put_concepts(json_t *metrics, const struct tally *tally, const struct schema *schema)
{
    double worst = NAN;
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        if (entry->kind == CONCEPT_CATEGORICAL)
            worst = fmax(worst, put_categorical(metrics, entry, tally->outcomes[entry->scope]));
        else
            put(metrics, "error.", entry->name,
                absolute_error(entry, tally->outcomes[entry->scope]));
    }
    put(metrics, "calibration_error", "", (struct mean){worst, !isnan(worst)});
}

static void put_precisions(json_t *metrics, const struct facts *truth,
                           const struct facts *predicted)
{
    static const char *const reaches[] = {"1", "0.5", "0.25", "0.125"};
    put(metrics, "ap.", "inf", (struct mean){average_precision(truth, predicted, -1, INFINITY), 1});
    int c = 0;
    while (c < truth->schema->concept_count && truth->schema->concepts[c].kind != CONCEPT_POSITION)
        c++;
    for (size_t i = 0; c < truth->schema->concept_count && i < G_N_ELEMENTS(reaches); i++) {
        float reach = (float)g_ascii_strtod(reaches[i], NULL);
        put(metrics, "ap.", reaches[i],
            (struct mean){average_precision(truth, predicted, c, reach), 1});
    }
}

json_t *score_perception(const struct facts *truth, const struct facts *predicted)
{
    g_assert(truth->scene_count == predicted->scene_count);
    g_autoptr(GArray) objects = g_array_new(FALSE, FALSE, sizeof(struct outcome));
    g_autoptr(GArray) images = g_array_new(FALSE, FALSE, sizeof(struct outcome));
    struct tally tally = {.outcomes = {[CONCEPT_OF_OBJECT] = objects, [CONCEPT_OF_IMAGE] = images}};
    for (size_t scene = 0; scene < truth->scene_count; scene++)
        tally_scene(&tally, truth, predicted, scene);

    json_t *metrics = json_object();
    double mistakes = tally.missed + tally.invented;
    put_concepts(metrics, &tally, truth->schema);
    put(metrics, "accuracy.", "presence", (struct mean){tally.found, tally.found + mistakes});
    put(metrics, "accuracy.", "relations", tally.relations);
    put(metrics, "accuracy.", "scene", tally.scenes);
    put(metrics, "detection_f1", "", (struct mean){2 * tally.found, 2 * tally.found + mistakes});
    put(metrics, "error.", "centre", tally.centres);
    if (truth->object_count > 0)
        put_precisions(metrics, truth, predicted);
    return metrics;
}
