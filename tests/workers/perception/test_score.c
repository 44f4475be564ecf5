#include <math.h>
#include <string.h>

#include "tests/support/check.h"
#include "tests/support/scenes.h"
#include "workers/perception/calibrate.h"
#include "workers/perception/concepts.h"
#include "workers/perception/quota.h"
#include "workers/perception/ranking.h"
#include "workers/perception/score.h"
#include "workers/perception/world.h"

/* Objects in a row across the image, all with the first value of each concept. */
static struct facts *row_of_objects(int scenes, int objects)
{
    g_autoptr(Schema) schema = scenes_schema();
    struct facts *facts = facts_create(schema);
    for (int scene = 0; scene < scenes; scene++) {
        facts_add_scene(facts, objects);
        for (int i = 0; i < objects; i++) {
            float *row = facts_object(facts, scene, i);
            row[OBJECT_PRESENCE] = 1;
            row[OBJECT_X] = ((float)i + 0.5f) / (float)objects;
            row[OBJECT_Y] = ((float)scene + 0.5f) / (float)scenes;
            for (int c = 0; c < schema->concept_count; c++)
                row[schema->concepts[c].column] =
                    schema->concepts[c].kind == CONCEPT_POSITION ? (float)i : 1;
        }
    }
    return facts;
}

static float *concept_in(const struct facts *facts, int scene, int object, const char *name)
{
    return facts_object(facts, scene, object) +
           facts->schema->concepts[schema_find(facts->schema, name)].column;
}

static void assert_metric(const json_t *scores, const char *name, double wanted)
{
    assert_true(json_is_real(json_object_get(scores, name)));
    assert_float_equal(json_real_value(json_object_get(scores, name)), wanted, 1e-5);
}

static void each_kind_of_mistake_is_counted(void **state G_GNUC_UNUSED)
{
    g_autoptr(Facts) truth = row_of_objects(4, 5);
    g_autoptr(Facts) predicted = row_of_objects(4, 5);
    facts_object(predicted, 0, 2)[OBJECT_PRESENCE] = 0.4f; /* missed */
    facts_object(predicted, 1, 0)[OBJECT_Y] += 0.2f;       /* missed, and one invented */
    concept_in(predicted, 2, 1, "color")[0] = 0;           /* confidently wrong */
    concept_in(predicted, 2, 1, "color")[3] = 1;

    g_autoptr(json_t) scores = score_perception(truth, predicted);
    assert_metric(scores, "accuracy.shape", 18 / 20.0);
    assert_metric(scores, "accuracy.color", 17 / 20.0);
    assert_metric(scores, "accuracy.presence", 18 / 21.0);
    assert_metric(scores, "detection_f1", 36 / 39.0);
    assert_metric(scores, "accuracy.scene", 1 / 4.0);
    assert_metric(scores, "accuracy.relations", 1);
    assert_metric(scores, "calibration_error", 1 / 18.0);
    /* Ten right guesses, the wrong colour, then nine more right ones at a precision of 19/20. */
    assert_metric(scores, "ap.inf", (10 + 9 * 19 / 20.0) / 20);
}

static void an_image_without_labels_is_not_a_scene_got_right(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = schema_create();
    schema_add_concept(schema, "ill", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       (const char *const[]){"no", "yes", NULL});
    g_autoptr(Facts) truth = facts_create(schema);
    g_autoptr(Facts) predicted = facts_create(schema);
    for (int scene = 0; scene < 5; scene++) {
        facts_image(predicted, facts_add_scene(predicted, 0))[0] = 1;
        facts_add_scene(truth, 0);
    }
    facts_image(truth, 0)[0] = facts_image(truth, 1)[1] = 1;
    g_autoptr(json_t) scores = score_perception(truth, predicted);
    assert_metric(scores, "accuracy.scene", 0.5);
}

static void average_precision_tightens_with_distance(void **state G_GNUC_UNUSED)
{
    g_autoptr(Facts) truth = row_of_objects(1, 2);
    g_autoptr(Facts) predicted = row_of_objects(1, 2);
    concept_in(predicted, 0, 1, "position")[POSITION_Y] = 0.3f;
    g_autoptr(json_t) scores = score_perception(truth, predicted);
    assert_metric(scores, "ap.0.5", 1);
    assert_metric(scores, "ap.0.25", 0.5);
    assert_metric(scores, "error.position", 0.3 / 4);
}

static void overconfidence_raises_the_temperature(void **state G_GNUC_UNUSED)
{
    g_autoptr(Facts) truth = row_of_objects(400, 5);
    g_autoptr(Facts) predicted = row_of_objects(400, 5);
    for (int scene = 0; scene < 400; scene++)
        for (int i = 0; i < 5; i++) { /* says 0.95, and is right 0.8 of the time */
            concept_in(predicted, scene, i, "size")[i == 0] = 0.95f;
            concept_in(predicted, scene, i, "size")[i != 0] = 0.05f;
        }
    struct recipe recipe;
    assert_true(recipe_load(NULL, &recipe, NULL));
    g_autoptr(Model) model = model_create(&recipe, truth->schema, 0, 0, NULL);
    calibrate(model, truth, predicted);
    assert_float_equal(model->scales[schema_find(truth->schema, "size")].spread, logf(19) / logf(4),
                       0.15);
}

static void world_coordinates_follow_a_perspective(void **state G_GNUC_UNUSED)
{
    g_autoptr(Facts) truth = row_of_objects(20, 10);
    for (int scene = 0; scene < 20; scene++)
        for (int i = 0; i < 10; i++) {
            const float *row = facts_object(truth, scene, i);
            float *place = concept_in(truth, scene, i, "position");
            place[POSITION_X] = 8 * (row[OBJECT_X] - 0.5f) / (1 + row[OBJECT_Y]);
            place[POSITION_Y] = 8 / (1 + row[OBJECT_Y]);
        }
    g_autofree float *coefficients = g_new(float, world_size(truth->schema));
    world_fit(truth, truth, coefficients);

    g_autoptr(Facts) unseen = row_of_objects(1, 1); /* at the middle of the image */
    world_locate(truth->schema, coefficients, facts_object(unseen, 0, 0));
    const float *place = concept_in(unseen, 0, 0, "position");
    assert_float_equal(place[POSITION_X], 0, 0.02);
    assert_float_equal(place[POSITION_Y], 8 / 1.5f, 0.02);
    assert_true(place[POSITION_SPREAD] > 0 && place[POSITION_SPREAD] < 0.05f);
}

static void auroc_counts_ties_half(void **state G_GNUC_UNUSED)
{
    struct ranked cases[] = {
        {0.9f, true}, {0.5f, false}, {0.5f, true}, {0.1f, false}, {0.2f, true}};
    assert_true(ranking_auroc(cases, 5) == (2 + 1.5 + 1) / 6);
    assert_true(isnan(ranking_auroc(cases, 1)));
}

static void a_quota_keeps_the_surest_claims(void **state G_GNUC_UNUSED)
{
    g_autoptr(Facts) labels = row_of_objects(1, 2); /* one of each size */
    concept_in(labels, 0, 1, "size")[0] = 0;
    concept_in(labels, 0, 1, "size")[1] = 1;
    g_autoptr(Facts) lesson = row_of_objects(1, 4);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    const float sizes[4][2] = {{0.9f, 0}, {0.8f, 0}, {0.99f, 0}, {0, 0.7f}};
    for (int i = 0; i < 4; i++) {
        memcpy(concept_in(lesson, 0, i, "size"), sizes[i], sizeof sizes[i]);
        g_ptr_array_add(rows, facts_object(lesson, 0, i));
    }
    g_autofree double *counts = concepts_count(labels, CONCEPT_OF_OBJECT);
    quota_apply(labels->schema, CONCEPT_OF_OBJECT, counts, rows, 1);
    const float kept[4][2] = {{1, 0}, {0, 0}, {1, 0}, {0, 1}};
    for (int i = 0; i < 4; i++)
        assert_memory_equal(concept_in(lesson, 0, i, "size"), kept[i], sizeof kept[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_mistake_is_counted),
        cmocka_unit_test(an_image_without_labels_is_not_a_scene_got_right),
        cmocka_unit_test(average_precision_tightens_with_distance),
        cmocka_unit_test(auroc_counts_ties_half),
        cmocka_unit_test(a_quota_keeps_the_surest_claims),
        cmocka_unit_test(overconfidence_raises_the_temperature),
        cmocka_unit_test(world_coordinates_follow_a_perspective),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
