/* Confusions, swaps and mistakes, against the scores and against errors made on purpose. */
#include <string.h>

#include "base/tree.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"
#include "workers/perception/diagnostics/confusion.h"
#include "workers/perception/diagnostics/mistakes.h"
#include "workers/perception/diagnostics/names.h"
#include "workers/perception/diagnostics/swap.h"
#include "workers/perception/score.h"

enum { SCENES = 60 };

/* Each object has a place of its own in the image. */
static struct facts *random_truth(const struct schema *schema)
{
    struct facts *truth = facts_create(schema);
    struct rng rng = rng_keyed(5, 0, 0);
    for (size_t scene = 0; scene < SCENES; scene++) {
        scenes_add_random(truth, &rng);
        for (int i = 0; i < facts_objects_in(truth, scene); i++)
            facts_object(truth, scene, i)[OBJECT_X] = facts_object(truth, scene, i)[OBJECT_Y] =
                (float)(i + 1) / 12;
    }
    return truth;
}

static double cell(const json_t *rows, size_t row, size_t column)
{
    return json_number_value(json_array_get(json_array_get(rows, row), column));
}

static double calibration_error(const json_t *bins)
{
    double cases = 0, gap = 0;
    for (size_t bin = 0; bin < json_array_size(bins); bin++) {
        cases += cell(bins, bin, 0);
        gap += fabs(cell(bins, bin, 1) - cell(bins, bin, 2));
    }
    return gap / cases;
}

static void confusions_add_up_to_the_scores(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = scenes_schema();
    g_autoptr(Facts) truth = random_truth(schema);
    g_autoptr(Facts) predicted = scenes_perceived(truth, 0.2f, 1);
    g_autoptr(json_t) scores = score_perception(truth, predicted);
    g_autoptr(json_t) concepts = confusion_of_concepts(truth, predicted);
    assert_int_equal(json_array_size(concepts), 5);
    double worst = 0;
    size_t index;
    json_t *entry;
    json_array_foreach (concepts, index, entry) {
        const json_t *rows = json_object_get(entry, "confusion");
        double right = 0, all = 0;
        for (size_t row = 0; row < json_array_size(rows); row++) {
            right += cell(rows, row, row);
            for (size_t column = 0; column <= json_array_size(rows); column++)
                all += cell(rows, row, column);
        }
        g_autofree char *metric = g_strconcat("accuracy.", tree_text(entry, "name"), NULL);
        assert_true(right < all);
        assert_true(fabs(right / all - tree_real(scores, metric)) < 1e-6);
        if (index < 4)
            worst = MAX(worst, calibration_error(json_object_get(entry, "calibration")));
    }
    assert_float_equal(worst, tree_real(scores, "calibration_error"), 1e-6);
}

static void a_swap_mends_its_own_concept_and_no_other(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = scenes_schema();
    g_autoptr(Facts) truth = random_truth(schema);
    g_autoptr(Facts) predicted = scenes_flipped(truth, 0.3f, 1);
    g_autoptr(Facts) swapped = swap_concept(truth, predicted, schema_find(schema, "color"));
    g_autoptr(json_t) before = score_perception(truth, predicted);
    g_autoptr(json_t) after = score_perception(truth, swapped);
    assert_true(tree_real(before, "accuracy.color") < 0.8);
    assert_true(tree_real(after, "accuracy.color") == 1);
    assert_true(tree_real(after, "accuracy.shape") == tree_real(before, "accuracy.shape"));
}

static void all_swaps_together_give_the_truth(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = scenes_schema();
    schema_add_concept(schema, "weather", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       (const char *[]){"dry", "wet", NULL});
    g_autoptr(Facts) truth = random_truth(schema);
    g_autoptr(Facts) predicted = scenes_perceived(truth, 0.3f, 2);
    g_autoptr(Facts) mended = swap_presence(truth, predicted);
    g_autoptr(json_t) present = score_perception(truth, mended);
    assert_true(tree_real(present, "accuracy.presence") == 1);
    assert_true(tree_real(present, "accuracy.color") < 1);
    for (int c = 0; c < schema->concept_count; c++) {
        g_autoptr(Facts) earlier = mended;
        mended = swap_concept(truth, earlier, c);
    }
    g_autoptr(json_t) scores = score_perception(truth, mended);
    assert_true(tree_real(scores, "accuracy.scene") == 1);
    assert_true(tree_real(scores, "error.position") == 0);
}

static void an_unknown_value_is_not_swapped_in(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = schema_create();
    schema_add_concept(schema, "age", CONCEPT_NUMERIC, CONCEPT_OF_IMAGE, NULL);
    g_autoptr(Facts) truth = facts_create(schema), predicted = facts_create(schema);
    for (int scene = 0; scene < 2; scene++) {
        facts_add_scene(truth, 0);
        facts_add_scene(predicted, 0);
        *facts_image(truth, scene) = scene ? 40 : NAN;
        *facts_image(predicted, scene) = 7;
    }
    g_autoptr(Facts) swapped = swap_concept(truth, predicted, 0);
    assert_true(*facts_image(swapped, 0) == 7 && *facts_image(swapped, 1) == 40);
}

static void assert_states(const json_t *entry, const char *first, const char *last)
{
    const json_t *objects = json_object_get(entry, "objects");
    assert_string_equal(tree_text(json_array_get(objects, 0), "state"), first);
    assert_string_equal(tree_text(json_array_get(objects, json_array_size(objects) - 1), "state"),
                        last);
}

static void the_worst_scenes_come_first(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = scenes_schema();
    g_autoptr(Facts) truth = random_truth(schema), predicted = random_truth(schema);
    int size = schema->concepts[schema_find(schema, "size")].column;
    facts_object(predicted, 30, 0)[OBJECT_X] = 0.9f; /* missed here, and invented there */
    for (int scene = 10; scene <= 20; scene += 10)
        for (float *value = facts_object(predicted, scene, 0) + size, *end = value + 2; value < end;
             value++)
            *value = 0.5f + (0.5f - *value) * (float)scene / 30;
    struct marker marker;
    marker_fit(&marker, truth);
    uint32_t scenes[MISTAKES_WORST + MISTAKES_FLAWLESS], wanted[] = {30, 20, 10, 0, 1, 2, 3};
    assert_int_equal(mistakes_choose(&marker, truth, predicted, scenes), G_N_ELEMENTS(wanted));
    assert_memory_equal(scenes, wanted, sizeof wanted);
    g_autoptr(json_t) moved = mistakes_describe(&marker, truth, predicted, 30);
    g_autoptr(json_t) resized = mistakes_describe(&marker, truth, predicted, 20);
    assert_int_equal(tree_int(moved, "mistakes"), 2);
    assert_states(moved, "invented", "missed");
    assert_states(resized, "wrong", "right");
}

static void file_names_are_plain_and_distinct(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {{"color", "color"}, {"Color", "Color-2"},
                                           {"../x", "___x"},   {"-größe", "_größe"},
                                           {"", "_"},          {"\xff", "_-6"}};
    g_autoptr(GHashTable) names = names_create();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(names_claim(names, cases[i][0]), cases[i][1]);
    g_autofree char *endless = g_strnfill(5000, 'a');
    assert_true(strlen(names_claim(names, endless)) < 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(confusions_add_up_to_the_scores),
        cmocka_unit_test(a_swap_mends_its_own_concept_and_no_other),
        cmocka_unit_test(all_swaps_together_give_the_truth),
        cmocka_unit_test(an_unknown_value_is_not_swapped_in),
        cmocka_unit_test(the_worst_scenes_come_first),
        cmocka_unit_test(file_names_are_plain_and_distinct),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
