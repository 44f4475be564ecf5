#include "workers/report/draw/chart.h"

#include <math.h>

#include "workers/report/draw/axis.h"
#include "workers/report/draw/style.h"

enum { PLOT_HEIGHT = 112, INSET = 16 };

static const double least_fraction_range = 0.02; /* so that noise does not fill the figure */
static const double dodge = 3.6;                 /* between the series' markers at one tick */

struct plot {
    const struct chart *chart;
    struct drawing *drawing;
    struct axis x, y;
};

struct chart *chart_create(void)
{
    struct chart *chart = g_new0(struct chart, 1);
    chart->ticks = g_array_new(FALSE, FALSE, sizeof(struct tick));
    chart->names = g_ptr_array_new_with_free_func(g_free);
    chart->series = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    return chart;
}

void chart_destroy(struct chart *chart)
{
    if (!chart)
        return;
    g_array_unref(chart->ticks);
    g_ptr_array_unref(chart->names);
    g_ptr_array_unref(chart->series);
    g_free(chart);
}

void chart_add_series(struct chart *chart, const char *name)
{
    g_ptr_array_add(chart->names, g_strdup(name));
    g_ptr_array_add(chart->series, g_array_new(FALSE, FALSE, sizeof(struct chart_point)));
}

void chart_add_point(struct chart *chart, struct chart_point point)
{
    point.spread = isfinite(point.spread) ? point.spread : 0;
    point.y = isfinite(point.y) ? point.y : NAN;
    if (isfinite(point.x))
        g_array_append_val(chart->series->pdata[chart->series->len - 1], point);
}

static void fit_axes(struct plot *plot)
{
    const struct chart *chart = plot->chart;
    struct spot low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (guint s = 0; s < chart->series->len; s++) {
        const GArray *points = chart->series->pdata[s];
        for (guint i = 0; i < points->len; i++) {
            struct chart_point point = g_array_index(points, struct chart_point, i);
            double spread = chart->log_y ? 0 : point.spread;
            low = (struct spot){fmin(low.x, point.x), fmin(low.y, point.y - spread)};
            high = (struct spot){fmax(high.x, point.x), fmax(high.y, point.y + spread)};
        }
    }
    if (chart->fraction) {
        high.y = CLAMP(high.y, least_fraction_range, 1);
        low.y = CLAMP(low.y, 0, high.y - least_fraction_range);
    }
    if (chart->diagonal) {
        low = (struct spot){0, 0};
        high = (struct spot){1, 1};
    }
    plot->x = axis_create(low.x, high.x, chart->log_x, false);
    plot->y = axis_create(low.y, high.y, chart->log_y, true);
    if (chart->ticks->len > 0)
        g_array_append_vals(g_array_set_size(plot->x.ticks, 0), chart->ticks->data,
                            chart->ticks->len);
}

static void draw_frame(struct plot *plot)
{
    struct drawing *drawing = plot->drawing;
    const struct tick *ticks = (const struct tick *)(void *)plot->y.ticks->data;
    double widest = 0, right = drawing->width - STYLE_MARGIN - 2;
    for (guint i = 0; i < plot->y.ticks->len; i++)
        widest = fmax(widest, drawing_text_width(STYLE_SMALL(), ticks[i].text));
    double left = 16 + widest, inset = plot->chart->dense ? 0 : plot->chart->diagonal ? 3 : INSET;
    plot->x.start = left + inset;
    plot->x.end = right - inset;
    plot->y.end = drawing->height + 4;
    plot->y.start = drawing->height = plot->y.end + PLOT_HEIGHT;
    for (guint i = 0; i < plot->y.ticks->len; i++) {
        double y = axis_place(&plot->y, ticks[i].value);
        drawing_path(drawing, (struct paint){0, STYLE_FAINT, 0.5, 0});
        drawing_segment(drawing, left, y, right, y);
        drawing_text(drawing, left - 3, y + 2.4, STYLE_SMALL(.anchor = FONT_END), ticks[i].text);
    }
    drawing_fit_text(drawing, 8.5, plot->y.end + PLOT_HEIGHT / 2.0,
                     STYLE_TEXT(.anchor = FONT_MIDDLE, .upwards = true), PLOT_HEIGHT + 16,
                     plot->chart->y_label);
    axis_draw_below(&plot->x, drawing, left, right, plot->chart->x_label);
    if (plot->chart->diagonal) {
        drawing_path(drawing, (struct paint){0, STYLE_RULE, 0.6, 2.5});
        drawing_segment(drawing, plot->x.start, plot->y.start, plot->x.end, plot->y.end);
    }
}

/* `side` is 1 or -1 for the edges of the band, and 0 for the point itself. */
static struct spot place(const struct plot *plot, guint series, guint index, int side)
{
    const struct chart *chart = plot->chart;
    struct chart_point point =
        g_array_index((GArray *)chart->series->pdata[series], struct chart_point, index);
    double step = fmin(dodge, 4 * dodge / chart->series->len);
    double shift = chart->ticks->len > 0 ? step * (series - (chart->series->len - 1) / 2.0) : 0;
    return (struct spot){axis_place(&plot->x, point.x) + shift,
                         isnan(point.y) ? NAN
                                        : axis_place(&plot->y, point.y + side * point.spread)};
}

/* Points `from` to `to`, inclusive and in either direction. */
static void trace(const struct plot *plot, guint series, guint from, guint to, int side, bool start)
{
    for (guint i = from;; i += from < to ? 1 : -1, start = false) {
        struct spot spot = place(plot, series, i, side);
        (start ? drawing_move : drawing_line)(plot->drawing, spot.x, spot.y);
        if (i == to)
            return;
    }
}

/* A missing result breaks the line and the band. A lone point's band is a bar. */
static void draw_stretches(const struct plot *plot, guint series, bool band)
{
    guint count = ((GArray *)plot->chart->series->pdata[series])->len;
    uint32_t colour = style_colour(series);
    double opacity = plot->chart->series->len > 3 ? 0.09 : 0.14;
    for (guint from = 0, to; from < count; from = to + 1) {
        for (to = from; to < count && !isnan(place(plot, series, to, 0).y);)
            to++;
        if (to == from)
            continue;
        drawing_path(plot->drawing, !band ? style_line(series, plot->chart->dense)
                                    : to - from > 1
                                        ? (struct paint){.fill = style_translucent(colour, opacity)}
                                        : (struct paint){0, style_translucent(colour, 0.6), 1, 0});
        trace(plot, series, from, to - 1, band, true);
        if (band)
            trace(plot, series, to - 1, from, -1, false);
    }
}

/* Returns whether any result is missing, wholly or in part. */
static bool draw_markers(const struct plot *plot, guint series)
{
    const GArray *points = plot->chart->series->pdata[series];
    bool missing = false;
    for (guint i = 0; i < points->len; i++) {
        struct spot spot = place(plot, series, i, 0);
        bool partial = g_array_index(points, struct chart_point, i).partial;
        missing |= partial || isnan(spot.y);
        if (!isnan(spot.y)) {
            style_marker(plot->drawing, series, spot, partial);
            continue;
        }
        double y = plot->y.start - 4;
        drawing_path(plot->drawing, style_line(series, false));
        drawing_segment(plot->drawing, spot.x - 2, y - 2, spot.x + 2, y + 2);
        drawing_segment(plot->drawing, spot.x - 2, y + 2, spot.x + 2, y - 2);
    }
    return missing;
}

struct drawing *chart_draw(const struct chart *chart, struct drawing *figure)
{
    struct plot plot = {.chart = chart, .drawing = figure};
    const char *const *names = (const char *const *)chart->names->pdata;
    if (chart->names->len > 0 && *names[0])
        style_legend(figure, names, chart->names->len,
                     chart->dense ? STYLE_KEY_DASH : STYLE_KEY_MARKER);
    fit_axes(&plot);
    draw_frame(&plot);
    bool missing = false;
    for (guint s = 0; s < chart->series->len; s++)
        draw_stretches(&plot, s, true);
    for (guint s = chart->series->len; s-- > 0;) {
        draw_stretches(&plot, s, false);
        missing |= !chart->dense && draw_markers(&plot, s);
    }
    if (missing) {
        drawing_text(figure, STYLE_MARGIN, figure->height + 7, STYLE_SMALL(),
                     "Hollow: some seeds are missing. Cross: no result.");
        figure->height += 10;
    }
    axis_clear(&plot.x);
    axis_clear(&plot.y);
    return figure;
}
