#include "workers/perception/loss_curve.h"

#include "base/file.h"

enum { POINT_STEP, POINT_STEPS, POINT_SUMS, POINT_SIZE = POINT_SUMS + NN_LOSS_COUNT };

const char *const loss_curve_terms[NN_LOSS_COUNT] = {[NN_LOSS_TOTAL] = "loss",
                                                     [NN_LOSS_IMAGE] = "image",
                                                     [NN_LOSS_KL] = "kl",
                                                     [NN_LOSS_CONCEPTS] = "concepts",
                                                     [NN_LOSS_POSITION] = "position",
                                                     [NN_LOSS_PRESENCE] = "presence",
                                                     [NN_LOSS_HEAT] = "heat"};

static double number(const json_t *curve, size_t point, int field)
{
    return json_number_value(json_array_get(json_array_get(curve, point), field));
}

/* The later of two points takes in the earlier. */
static void join(json_t *curve, size_t first)
{
    for (int field = POINT_STEPS; field < POINT_SIZE; field++)
        json_array_set_new(
            json_array_get(curve, first + 1), field,
            json_real(number(curve, first, field) + number(curve, first + 1, field)));
    json_array_remove(curve, first);
}

void loss_curve_add(json_t *curve, int64_t step, int steps, const double sums[NN_LOSS_COUNT])
{
    json_t *point = json_pack("[ff]", (double)step, (double)steps);
    for (int term = 0; term < NN_LOSS_COUNT; term++)
        json_array_append_new(point, json_real(isfinite(sums[term]) ? sums[term] : 0));
    size_t earlier = json_array_size(curve);
    json_array_append_new(curve, point);
    /* The first point may be short, so the second shows how many steps each is to cover. */
    if (earlier > 2 && number(curve, earlier - 1, POINT_STEPS) < number(curve, 1, POINT_STEPS))
        join(curve, earlier - 1);
    if (json_array_size(curve) > LOSS_CURVE_POINTS)
        for (size_t first = 0; first < LOSS_CURVE_POINTS / 2; first++)
            join(curve, first);
}

bool loss_curve_save(const json_t *curve, const char *path, GError **error)
{
    bool used[NN_LOSS_COUNT] = {[NN_LOSS_TOTAL] = true};
    g_autoptr(GString) text = g_string_new("step");
    for (int term = 0; term < NN_LOSS_COUNT; term++) {
        for (size_t point = 0; point < json_array_size(curve); point++)
            used[term] |= number(curve, point, POINT_SUMS + term) != 0;
        if (used[term])
            g_string_append_printf(text, ",%s", loss_curve_terms[term]);
    }
    for (size_t point = 0; point < json_array_size(curve); point++) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(text, "\n%.0f", number(curve, point, POINT_STEP));
        for (int term = 0; term < NN_LOSS_COUNT; term++) {
            double mean =
                number(curve, point, POINT_SUMS + term) / number(curve, point, POINT_STEPS);
            if (used[term])
                g_string_append_printf(text, ",%s",
                                       g_ascii_formatd(digits, sizeof digits, "%.5g", mean));
        }
    }
    g_string_append_c(text, '\n');
    return file_write(path, text->str, text->len, error);
}
