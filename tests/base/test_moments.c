#include "base/moments.h"
#include "tests/support/check.h"

static void a_large_offset_costs_no_precision(void **state G_GNUC_UNUSED)
{
    static const double values[] = {2, 4, 4, 4, 5, 5, 7, 9};
    struct moments moments = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        moments_add(&moments, 1e9 + values[i]);
    assert_true(fabs(moments.mean - 1e9 - 5) < 1e-6);
    assert_true(fabs(moments_deviation(moments) - 2) < 1e-6);
    assert_true(fabs(moments_sample_deviation(moments) - sqrt(32.0 / 7)) < 1e-6);
}

static void one_number_has_no_spread(void **state G_GNUC_UNUSED)
{
    struct moments moments = {0};
    assert_true(moments_deviation(moments) == 0);
    moments_add(&moments, 3);
    assert_true(moments_deviation(moments) == 0 && isnan(moments_sample_deviation(moments)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_offset_costs_no_precision),
        cmocka_unit_test(one_number_has_no_spread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
