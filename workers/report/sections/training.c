/* Loss curves: a figure for each part of the loss, with a line for each level of supervision. */
#include <math.h>
#include <string.h>

#include "workers/data/tabular.h"
#include "workers/report/draw/chart.h"
#include "workers/report/draw/style.h"
#include "workers/report/sections/diagnostics.h"
#include "workers/report/sections/sections.h"
#include "workers/report/sections/tables.h"

enum { MOST_POINTS = 100 };

static const struct {
    const char *column, *title;
} parts[] = {{"loss", "Total loss"},           {"concepts", "Loss on concepts"},
             {"heat", "Loss on centres"},      {"presence", "Loss on presence"},
             {"position", "Loss on position"}, {"image", "Reconstruction loss"},
             {"kl", "KL divergence"}};

/* The tables of losses of every seed and fold. */
static GPtrArray *read_losses(const GPtrArray *seeds, bool *partial)
{
    GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)tabular_destroy);
    for (guint i = 0; i < seeds->len; i++) {
        const struct record *record = seeds->pdata[i];
        g_autoptr(json_t) diagnostics = diagnostics_read(record);
        g_autoptr(GPtrArray) files = diagnostics_names(json_object_get(diagnostics, "losses"));
        *partial |= !diagnostics;
        for (guint f = 0; f < files->len; f++) {
            g_autofree char *path = outcome_path(record->outcome, files->pdata[f]);
            struct tabular *table = tabular_read(path, NULL, NULL);
            if (table)
                g_ptr_array_add(tables, table);
        }
    }
    return tables;
}

/* The mean of up to `count` lines from `row` on, or NaN if there are none. */
static double mean_at(const struct tabular *table, const char *name, size_t row, size_t count)
{
    int column = tabular_find(table, name);
    size_t end = MIN(row + count, tabular_rows(table));
    double sum = 0;
    for (size_t i = row; column >= 0 && i < end; i++)
        sum += g_ascii_strtod(tabular_cell(table, i, column), NULL);
    return column >= 0 && row < end ? sum / (double)(end - row) : NAN;
}

/* Widens [*low, *high] to the series' means. */
static void add_losses(struct chart *chart, const GPtrArray *tables, const char *column,
                       double *low, double *high)
{
    size_t rows = tables->len > 0 ? tabular_rows(tables->pdata[0]) : 0;
    size_t stride = rows / MOST_POINTS + 1;
    g_autofree double *values = g_new(double, tables->len);
    for (size_t row = 0; row < rows; row += stride) {
        for (guint i = 0; i < tables->len; i++)
            values[i] = mean_at(tables->pdata[i], column, row, stride);
        struct estimate loss = estimate_of_values(values, tables->len);
        chart_add_point(chart, (struct chart_point){mean_at(tables->pdata[0], "step", row, stride),
                                                    loss.mean, loss.deviation, false});
        *low = fmin(*low, loss.mean);
        *high = fmax(*high, loss.mean);
    }
}

static void write_part(struct page *page, size_t part, const GPtrArray *levels,
                       const GPtrArray *losses, const char *subtitle)
{
    g_autoptr(Chart) chart = chart_create();
    double low = INFINITY, high = 0;
    for (guint i = 0; i < levels->len; i++) {
        g_autofree char *name =
            record_describe(records_first(levels->pdata[i]), COLUMN(SUPERVISION));
        chart_add_series(chart, name);
        add_losses(chart, losses->pdata[i], parts[part].column, &low, &high);
    }
    if (!(high > 0))
        return;
    chart->x_label = "step";
    chart->y_label = "loss";
    chart->dense = true;
    chart->log_y = low > 0 && high > 15 * low;
    g_autofree char *name = g_strdup_printf("%s: %s", parts[part].title, subtitle);
    page_figure(page, name,
                chart_draw(chart, style_figure(DRAWING_COLUMN, parts[part].title, subtitle)), NULL);
}

static void write_model(struct page *page, const GPtrArray *records)
{
    g_autoptr(GPtrArray) levels = records_split(records, COLUMN(SUPERVISION));
    g_autoptr(GPtrArray) losses = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    bool partial = false;
    for (guint i = 0; i < levels->len; i++)
        g_ptr_array_add(losses, read_losses(levels->pdata[i], &partial));
    g_autofree char *context = tables_context(records, COLUMNS_OF_SETTING & ~COLUMN(SUPERVISION));
    g_autofree char *subtitle =
        g_strconcat(context, partial ? "; some seeds are missing" : "", NULL);
    page_open(page, "grid folded", NULL);
    for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
        write_part(page, part, levels, losses, subtitle);
    page_close(page);
}

void section_training(struct page *page, const struct material *material)
{
    const uint64_t of_a_model = COLUMNS_OF_SETTING & ~COLUMN(SUPERVISION);
    g_autoptr(GPtrArray) records = merged_records(material->merged, "diagnose");
    g_autoptr(GPtrArray) models = records_split(records, of_a_model);
    uint64_t labels = records_varying(records) & of_a_model;
    page_open(page, "tabs", NULL);
    for (guint i = 0; i < models->len; i++) {
        if (!page_wants(page))
            continue;
        g_autofree char *label = record_describe(records_first(models->pdata[i]), labels);
        page_open(page, "tab", label);
        write_model(page, models->pdata[i]);
        page_close(page);
    }
    page_close(page);
}
