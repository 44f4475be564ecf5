/* Facts carried between schemas: sums of values, concepts left behind, and priors taken out. */
#include "tests/support/check.h"

#include "workers/runtime/tasks/projection.h"

static struct schema *schema_of(const char *name, const char *const *values, const char *number)
{
    struct schema *schema = schema_create();
    schema_add_concept(schema, number, CONCEPT_NUMERIC, CONCEPT_OF_IMAGE, NULL);
    schema_add_concept(schema, name, CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE, values);
    return schema;
}

static struct projection *project(const char *first, const char *second, GError **error)
{
    g_autoptr(Schema) source =
        schema_of("dx", (const char *[]){"mel", "bcc", "benign", "other", NULL}, "age");
    g_autoptr(Schema) target =
        schema_of("class", (const char *[]){"benign", "malignant", NULL}, "area");
    g_autoptr(json_t) mapping = json_pack("[s* s*]", first, second);
    return projection_create(source, target, mapping, NULL, error);
}

static void values_are_added_and_the_rest_shared_out(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) source =
        schema_of("dx", (const char *[]){"mel", "bcc", "benign", "other", NULL}, "age");
    g_autoptr(Facts) facts = facts_create(source);
    facts_add_scene(facts, 0);
    memcpy(facts->images, (float[]){50, 0.1f, 0.2f, 0.2f, 0.5f}, 5 * sizeof(float));

    g_autoptr(Projection) projection = project("dx = mel, BCC -> class=malignant", NULL, NULL);
    assert_int_equal(projection->shared->concept_count, 1);
    g_autoptr(Facts) projected = projection_apply(projection, facts);
    assert_float_equal(projected->images[0], 0.4f, 1e-6f);
    assert_float_equal(projected->images[1], 0.6f, 1e-6f);

    g_autoptr(Projection) renamed = project("age -> area", NULL, NULL);
    g_autoptr(Facts) number = projection_apply(renamed, facts);
    assert_float_equal(number->images[0], 50, 0);
}

static void a_prediction_of_the_prior_becomes_even(void **state G_GNUC_UNUSED)
{
    g_autoptr(Projection) projection = project("dx=mel -> class=malignant", NULL, NULL);
    g_autoptr(Facts) reference = facts_create(projection->shared);
    for (size_t i = 0; i < 1000; i++)
        memcpy(facts_image(reference, facts_add_scene(reference, 0)), (float[]){0.8f, 0.2f},
               2 * sizeof(float));
    g_autoptr(Facts) one = facts_select(reference, (uint32_t[]){0}, 1);
    projection_remove_priors(one, reference);
    assert_float_equal(one->images[1], 0.5f, 0.002f);
}

static void a_wrong_mapping_is_explained(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][3] = {
        {"dx", NULL, "expected 'CONCEPT -> CONCEPT'"},
        {"dx=mel -> class", NULL, "expected 'CONCEPT -> CONCEPT'"},
        {"dy -> class", NULL, "did you mean 'dx'?"},
        {"dx=mal -> class=malignant", NULL, "did you mean 'mel'?"},
        {"age -> class", NULL, "of its own kind"},
        {"age=3 -> area=4", NULL, "has no named values"},
        {"dx=mel -> class=malignant", "dx=mel -> class=benign", "dx=mel is mapped twice"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(project(cases[i][0], cases[i][1], &error));
        assert_error_says(&error, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_added_and_the_rest_shared_out),
        cmocka_unit_test(a_prediction_of_the_prior_becomes_even),
        cmocka_unit_test(a_wrong_mapping_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
