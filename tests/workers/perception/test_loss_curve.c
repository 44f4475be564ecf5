#include <string.h>

#include "base/file.h"
#include "tests/support/scratch_folder.h"
#include "workers/perception/loss_curve.h"

/* The loss of step s is s, so the mean of a line follows from its step and the one before. */
static void lines_are_even_means_however_long_the_run(void **state)
{
    static const int lengths[] = {7, 20, 5120, 5121, 60007};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        g_autoptr(json_t) curve = json_array();
        for (int first = 0; first < lengths[i]; first += 20) {
            int last = MIN(first + 20, lengths[i]), steps = last - first;
            double sums[NN_LOSS_COUNT] = {
                [NN_LOSS_TOTAL] = steps * (first + 1 + last) / 2.0, [NN_LOSS_KL] = steps};
            loss_curve_add(curve, last, steps, sums);
        }
        const char *path = scratch_folder_path(state, "losses.csv");
        assert_true(loss_curve_save(curve, path, NULL));
        g_autofree char *text = file_read(path, 1 << 20, NULL, NULL);
        g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
        assert_string_equal(lines[0], "step,loss,kl");
        assert_in_range(g_strv_length(lines) - 1, MIN(lengths[i] / 20, LOSS_CURVE_POINTS / 2),
                        LOSS_CURVE_POINTS);
        double earlier = 0;
        for (char **line = lines + 1, *rest; *line; line++) {
            double step = g_ascii_strtod(*line, &rest), loss = g_ascii_strtod(rest + 1, &rest);
            assert_float_equal(loss, (earlier + 1 + step) / 2, 0.51);
            assert_string_equal(rest, ",1");
            assert_true(!line[1] || step - earlier == g_ascii_strtod(lines[1], NULL));
            earlier = step;
        }
        assert_int_equal(earlier, lengths[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(lines_are_even_means_however_long_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
