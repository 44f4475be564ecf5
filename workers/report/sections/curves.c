#include "workers/report/sections/curves.h"

#include <math.h>
#include <string.h>

#include "workers/report/draw/axis.h"
#include "workers/report/draw/style.h"
#include "workers/report/sections/tables.h"

enum { LEGIBLE_SERIES = 6, ROOMY_TICKS = 3 };

/* COLUMN_COUNT if nothing suitable varies. */
static enum column x_column_of(const GPtrArray *records)
{
    static const enum column candidates[] = {COLUMN_SUPERVISION, COLUMN_STAGE, COLUMN_TRAIN_SIZE,
                                             COLUMN_FIRST_SWEPT};
    uint64_t varying = records_varying(records);
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (varying >> candidates[i] & 1)
            return candidates[i];
    return COLUMN_COUNT;
}

static double amount_of(const struct cell *cell, bool counted)
{
    return !cell ? NAN : counted ? cell->labelled : cell->number;
}

/* The x axis is logarithmic if its values are amounts of one kind, and else evenly spaced. */
struct scale {
    enum column column;
    bool counted, logarithmic;
};

static double x_of(struct scale scale, const struct record *record)
{
    const struct cell *cell = record->cells[scale.column];
    return scale.logarithmic ? amount_of(cell, scale.counted) : cell ? cell->rank : 0;
}

static struct scale start_chart(struct chart *chart, const GPtrArray *records, enum column column)
{
    g_autoptr(GPtrArray) ticks = records_split(records, UINT64_C(1) << column);
    struct scale scale = {column, true, true};
    guint shares = 0;
    for (guint i = 0; i < ticks->len; i++) {
        const struct cell *cell = records_first(ticks->pdata[i])->cells[column];
        scale.counted &= amount_of(cell, true) > 0;
        scale.logarithmic &= amount_of(cell, false) > 0;
        shares += amount_of(cell, false) <= 1;
        chart->x_label = cell ? cell->column : "";
    }
    if (column == COLUMN_SUPERVISION) {
        scale.logarithmic &= scale.counted || shares == 0 || shares == ticks->len;
        chart->x_label = "labelled images";
    }
    chart->log_x = scale.logarithmic;
    chart->fraction = true;
    for (guint i = 0; i < ticks->len; i++) {
        const struct record *record = records_first(ticks->pdata[i]);
        const struct cell *cell = record->cells[column];
        g_autofree char *both = scale.counted && cell->number <= 1 && ticks->len <= ROOMY_TICKS
                                    ? g_strdup_printf("%s (%.0f)", cell->text, cell->labelled)
                                    : NULL;
        axis_add_tick(chart->ticks, x_of(scale, record), both ? both : record_text(record, column));
    }
    return scale;
}

static void add_series(struct chart *chart, struct scale scale, const char *name,
                       const GPtrArray *records, const char *metric)
{
    g_autoptr(GPtrArray) points = records_split(records, UINT64_C(1) << scale.column);
    chart_add_series(chart, name);
    for (guint i = 0; i < points->len; i++) {
        struct estimate y = estimate_of(points->pdata[i], metric, NULL);
        if (y.count + y.missing > 0)
            chart_add_point(chart,
                            (struct chart_point){x_of(scale, records_first(points->pdata[i])),
                                                 y.mean, y.deviation, y.missing > 0});
    }
}

static struct chart *chart_along(enum column x, const GPtrArray *records, uint64_t series,
                                 const char *metric, const char *y_label)
{
    struct chart *chart = chart_create();
    struct scale scale = start_chart(chart, records, x);
    g_autoptr(GPtrArray) lines = records_split(records, series);
    chart->y_label = y_label;
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *name = record_describe(records_first(lines->pdata[i]), series);
        add_series(chart, scale, name, lines->pdata[i], metric);
    }
    return chart;
}

struct chart *curves_chart(const GPtrArray *records, uint64_t series, const char *metric,
                           const char *y_label)
{
    enum column x = x_column_of(records);
    return chart_along(x == COLUMN_COUNT ? COLUMN_SUPERVISION : x, records, series, metric,
                       y_label);
}

static void show(struct page *page, const char *title, const GPtrArray *records, uint64_t context,
                 const struct chart *chart)
{
    const char *rule = record_text(records_first(records), COLUMN_RULE);
    g_autofree char *heading = g_strconcat(title, *rule ? " on " : "", rule, NULL);
    g_autofree char *subtitle = tables_context(records, context & ~COLUMN(RULE));
    g_autofree char *name = g_strdup_printf("%s by %s: %s", heading, chart->x_label, subtitle);
    page_figure(page, name, chart_draw(chart, style_figure(DRAWING_COLUMN, heading, subtitle)),
                NULL);
}

static guint count_values(const GPtrArray *records, uint64_t columns)
{
    g_autoptr(GPtrArray) groups = records_split(records, columns);
    return groups->len;
}

/* Starts from the columns that no figure has compared yet. */
static uint64_t choose_series(const GPtrArray *records, uint64_t uncompared)
{
    static const enum column preferred[] = {COLUMN_RUN,         COLUMN_REASONER, COLUMN_MODEL,
                                            COLUMN_FIRST_SWEPT, COLUMN_STAGE,    COLUMN_TRAIN_SIZE};
    uint64_t series = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(preferred); i++) {
        uint64_t column = uncompared & UINT64_C(1) << preferred[i];
        if (column &&
            count_values(records, series | column) <= (series ? LEGIBLE_SERIES : STYLE_SERIES))
            series |= column;
    }
    return series;
}

void curves_of_metric(struct page *page, const char *title, const GPtrArray *records,
                      const char *metric, const char *y_label)
{
    enum column x = x_column_of(records);
    if (x == COLUMN_COUNT)
        return;
    uint64_t others = COLUMNS_OF_SETTING & ~(UINT64_C(1) << x);
    uint64_t uncompared = records_varying(records) & others,
             series = choose_series(records, uncompared);
    do {
        g_autoptr(GPtrArray) facets = records_split(records, others & ~series);
        for (guint i = 0; i < facets->len; i++) {
            if (!page_wants(page))
                continue;
            uint64_t own = series & records_varying(facets->pdata[i]);
            g_autoptr(Chart) chart = chart_along(x, facets->pdata[i], own, metric, y_label);
            show(page, title, facets->pdata[i], others & ~own, chart);
        }
        uncompared &= ~series & (COLUMN(RUN) | COLUMN(REASONER) | COLUMN(MODEL));
    } while ((series = choose_series(records, uncompared)));
}

static const char *short_name(const char *metric)
{
    return g_str_has_prefix(metric, "accuracy.") ? strchr(metric, '.') + 1 : metric;
}

void curves_of_metrics(struct page *page, const char *title, const GPtrArray *records,
                       const GPtrArray *metrics)
{
    enum column x = x_column_of(records);
    if (x == COLUMN_COUNT)
        return;
    uint64_t others = COLUMNS_OF_SETTING & ~(UINT64_C(1) << x);
    bool compares = records_varying(records) & others;
    for (guint i = 0; compares && i < metrics->len; i++) {
        g_autofree char *own = g_strdup_printf("%s: %s", title, short_name(metrics->pdata[i]));
        curves_of_metric(page, own, records, metrics->pdata[i], "accuracy");
    }
    for (guint first = 0; !compares && first < metrics->len; first += STYLE_SERIES) {
        g_autoptr(Chart) chart = chart_create();
        struct scale scale = start_chart(chart, records, x);
        chart->y_label = "accuracy";
        for (guint i = first; i < MIN(metrics->len, first + STYLE_SERIES); i++)
            add_series(chart, scale, short_name(metrics->pdata[i]), records, metrics->pdata[i]);
        show(page, title, records, others, chart);
    }
}
