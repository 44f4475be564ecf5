/* The parts of dinov2_centre: the minimiser and the statistics. */
#include "tests/support/check.h"
#include "workers/backbones/centre.h"
#include "workers/perception/lbfgs.h"

enum { SIZE = 40 };

/* A bowl around (1, 2, 3, ...) that is 1,600 times as steep one way as another. */
static double bowl(void *context, const float *point, float *gradient)
{
    double value = 0;
    ++*(int *)context;
    for (int i = 1; i <= SIZE; i++) {
        double offset = point[i - 1] - (double)i;
        gradient[i - 1] = (float)(i * i * offset);
        value += i * i * offset * offset / 2;
    }
    return value;
}

static void a_narrow_bowl_is_descended_to_its_bottom(void **state G_GNUC_UNUSED)
{
    int calls = 0;
    g_autoptr(Lbfgs) search = lbfgs_create(SIZE, bowl, &calls);
    for (double before = lbfgs_value(search); before > 1e-5 && lbfgs_step(search);) {
        assert_true(lbfgs_value(search) < before);
        before = lbfgs_value(search);
    }
    for (int i = 1; i <= SIZE; i++)
        assert_float_equal(lbfgs_point(search)[i - 1], i, 0.01);
    assert_in_range(calls, 2, 500);
}

static double level(void *context G_GNUC_UNUSED, const float *point G_GNUC_UNUSED, float *gradient)
{
    *gradient = 0;
    return 1;
}

static void a_search_that_starts_at_the_bottom_stays(void **state G_GNUC_UNUSED)
{
    g_autoptr(Lbfgs) search = lbfgs_create(1, level, NULL);
    assert_false(lbfgs_step(search));
    assert_true(*lbfgs_point(search) == 0);
}

static void the_centre_outweighs_the_rim(void **state G_GNUC_UNUSED)
{
    enum { ROWS = 12, COLUMNS = 16, FLAT = 0, SPOT, CHECKS, CHANNELS };
    float cells[ROWS][COLUMNS][CHANNELS], statistics[CENTRE_STATISTICS][CHANNELS];
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++) {
            cells[y][x][FLAT] = 5;
            cells[y][x][SPOT] = y >= 3 && y < 9 && x >= 4 && x < 12; /* a quarter of the map */
            cells[y][x][CHECKS] = (x + y) % 2 ? 2 : -2;
        }
    centre_describe(NULL, &cells[0][0][0], (struct nn_shape){1, ROWS, COLUMNS, CHANNELS},
                    *statistics);
    assert_float_equal(statistics[0][FLAT], 5, 1e-4);
    assert_float_equal(statistics[1][FLAT], 0, 1e-4);
    assert_float_equal(statistics[0][SPOT], 0.9, 0.01);
    assert_float_equal(statistics[2][SPOT], 0.25, 1e-4);
    assert_float_equal(statistics[0][CHECKS], 0, 1e-4);
    assert_float_equal(statistics[1][CHECKS], 2, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_narrow_bowl_is_descended_to_its_bottom),
        cmocka_unit_test(a_search_that_starts_at_the_bottom_stays),
        cmocka_unit_test(the_centre_outweighs_the_rim),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
