#include "workers/report/draw/axis.h"

#include <math.h>

#include "workers/report/draw/style.h"

enum { MOST_STEPS = 5 };

void axis_add_tick(GArray *ticks, double value, const char *text)
{
    struct tick tick = {.value = value};
    g_strlcpy(tick.text, text, sizeof tick.text);
    const char *end;
    g_utf8_validate(tick.text, -1, &end);
    tick.text[end - tick.text] = '\0';
    g_array_append_val(ticks, tick);
}

static void add_number(struct axis *axis, double value, int decimals)
{
    bool plain = fabs(value) < 1e7 && decimals <= 5;
    g_autofree char *text =
        plain ? g_strdup_printf("%.*f", MAX(decimals, 0), value) : g_strdup_printf("%.4g", value);
    axis_add_tick(axis->ticks, value, text);
}

static void tick_evenly(struct axis *axis, bool rounded)
{
    double least = (axis->high - axis->low) / MOST_STEPS, unit = pow(10, floor(log10(least)));
    double ratio = least / unit - 1e-9;
    double step = unit * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
    if (rounded) {
        axis->low = step * floor(axis->low / step + 1e-9);
        axis->high = step * ceil(axis->high / step - 1e-9);
    }
    double first = ceil(axis->low / step - 1e-9);
    for (int i = 0; i <= MOST_STEPS + 2 && (first + i) * step <= axis->high + 1e-9 * step; i++)
        add_number(axis, (first + i) * step, (int)-floor(log10(step) + 1e-9));
}

static void tick_by_decades(struct axis *axis)
{
    int first = (int)floor(log10(axis->low)), last = (int)ceil(log10(axis->high));
    int stride = (last - first + MOST_STEPS) / (MOST_STEPS + 1);
    axis->low = pow(10, first);
    axis->high = pow(10, last);
    for (int power = first; power <= last; power += stride)
        add_number(axis, pow(10, power), -power);
}

struct axis axis_create(double low, double high, bool logarithmic, bool rounded)
{
    if (!(high >= low) || !isfinite(high - low)) {
        low = logarithmic ? 0.1 : 0;
        high = 1;
    }
    if (high - low <= 1e-9 * fmax(fabs(high), 1e-9)) {
        low = logarithmic ? low / 2 : low - fmax(0.5, fabs(low) / 2);
        high = logarithmic ? high * 2 : high + fmax(0.5, fabs(high) / 2);
    }
    struct axis axis = {low, high, logarithmic,
                        .ticks = g_array_new(FALSE, FALSE, sizeof(struct tick))};
    if (logarithmic && rounded)
        tick_by_decades(&axis);
    else
        tick_evenly(&axis, rounded);
    return axis;
}

void axis_clear(struct axis *axis)
{
    g_clear_pointer(&axis->ticks, g_array_unref);
}

double axis_place(const struct axis *axis, double value)
{
    value = CLAMP(value, axis->low, axis->high);
    double share = axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                                     : (value - axis->low) / (axis->high - axis->low);
    return axis->start + share * (axis->end - axis->start);
}

void axis_draw_below(const struct axis *axis, struct drawing *drawing, double left, double right,
                     const char *label)
{
    const struct tick *ticks = (const struct tick *)(void *)axis->ticks->data;
    struct font font = STYLE_SMALL(.anchor = FONT_MIDDLE);
    double y = drawing->height, taken_from = INFINITY;
    drawing_path(drawing, (struct paint){0, STYLE_RULE, 0.6, 0});
    drawing_segment(drawing, left, y, right, y);
    for (guint i = 0; i < axis->ticks->len; i++) {
        double x = axis_place(axis, ticks[i].value);
        drawing_segment(drawing, x, y, x, y + 2.5);
    }
    for (guint i = axis->ticks->len; i-- > 0;) {
        double half = drawing_text_width(font, ticks[i].text) / 2;
        double x = fmin(axis_place(axis, ticks[i].value), drawing->width - half - 0.5);
        if (x + half + 2 > taken_from)
            continue;
        drawing_text(drawing, x, y + 10, font, ticks[i].text);
        taken_from = x - half;
    }
    drawing_fit_text(drawing, (left + right) / 2, y + 20.5, STYLE_TEXT(.anchor = FONT_MIDDLE),
                     right - left, label);
    drawing->height += 24;
}
