/* Confusion matrices and calibration, from counts that are added over a setting's seeds. */
#include <math.h>
#include <string.h>

#include "workers/report/draw/bars.h"
#include "workers/report/draw/chart.h"
#include "workers/report/draw/matrix.h"
#include "workers/report/draw/style.h"
#include "workers/report/sections/diagnostics.h"
#include "workers/report/sections/sections.h"
#include "workers/report/sections/tables.h"

enum { LEAST_CASES_IN_A_BIN = 10, MOST_VALUES = 100, CONCEPTS_A_FIGURE = 5 };

static double number_at(const json_t *table, size_t row, size_t column)
{
    return json_number_value(json_array_get(json_array_get(table, row), column));
}

static void add_table(const json_t *sum, const json_t *more)
{
    for (size_t row = 0; row < json_array_size(sum); row++)
        for (size_t i = 0; i < json_array_size(json_array_get(sum, row)); i++)
            json_array_set_new(json_array_get(sum, row), i,
                               json_real(number_at(sum, row, i) + number_at(more, row, i)));
}

/* The seeds' `concepts`, added up. *count is how many seeds had them. */
static json_t *add_seeds(const GPtrArray *seeds, int *count)
{
    json_t *sum = NULL;
    for (guint i = 0; i < seeds->len; i++) {
        g_autoptr(json_t) result = outcome_result(((struct record *)seeds->pdata[i])->outcome);
        json_t *concepts = json_object_get(result, "concepts");
        *count += concepts != NULL;
        for (size_t c = 0; c < json_array_size(sum); c++) {
            const json_t *own = json_array_get(sum, c), *more = json_array_get(concepts, c);
            add_table(json_object_get(own, "confusion"), json_object_get(more, "confusion"));
            add_table(json_object_get(own, "calibration"), json_object_get(more, "calibration"));
        }
        sum = sum ? sum : json_incref(concepts);
    }
    return sum;
}

/* Nobody counts the objects that are rightly not seen, so this would be half a matrix. */
static void write_presence(struct page *page, const json_t *table, const char *subtitle)
{
    struct bar bars[] = {{"found", number_at(table, 1, 1)},
                         {"missed", number_at(table, 1, 0)},
                         {"invented", number_at(table, 0, 1)}};
    g_autofree char *name = g_strconcat("Finding objects: ", subtitle, NULL);
    page_figure(page, name,
                bars_draw(bars, G_N_ELEMENTS(bars), 0, "objects",
                          style_figure(DRAWING_COLUMN, "Finding objects", subtitle)),
                NULL);
}

static void write_confusion(struct page *page, const json_t *concept, const char *subtitle)
{
    const json_t *table = json_object_get(concept, "confusion");
    g_autoptr(GPtrArray) names = diagnostics_names(json_object_get(concept, "values"));
    size_t rows = names->len;
    if (table && strcmp(tree_text(concept, "scope"), "presence") == 0) {
        write_presence(page, table, subtitle);
        return;
    }
    if (rows == 0 || rows > MOST_VALUES || !table) {
        page_printf(page, "<p class=notice>%s has too many values for a confusion matrix.</p>",
                    tree_text(concept, "name"));
        return;
    }
    if (strcmp(tree_text(concept, "scope"), "object") == 0)
        g_ptr_array_add(names, "missed");
    g_autofree double *counts = g_new(double, rows * names->len);
    for (size_t i = 0; i < rows * names->len; i++)
        counts[i] = number_at(table, i / names->len, i % names->len);
    struct matrix matrix = {rows, names->len, (const char *const *)names->pdata, counts};
    g_autofree char *title = g_strconcat("Confusion of ", tree_text(concept, "name"), NULL);
    g_autofree char *name = g_strdup_printf("%s: %s", title, subtitle);
    page_figure(page, name, matrix_draw(&matrix, style_figure(DRAWING_COLUMN, title, subtitle)),
                NULL);
}

/* Bins with too few cases to say anything are joined with the next, and the error is of all bins.
 */
static void add_reliability(struct chart *chart, const json_t *concept)
{
    const json_t *bins = json_object_get(concept, "calibration");
    double cases = 0, right = 0, chances = 0, error = 0;
    for (size_t i = 0; i < json_array_size(bins); i++) {
        cases += number_at(bins, i, 0);
        error += fabs(number_at(bins, i, 1) - number_at(bins, i, 2));
    }
    g_autofree char *name =
        g_strdup_printf("%s %.3f", tree_text(concept, "name"), error / fmax(cases, 1));
    chart_add_series(chart, name);
    cases = 0;
    for (size_t i = 0; i < json_array_size(bins); i++) {
        cases += number_at(bins, i, 0);
        right += number_at(bins, i, 1);
        chances += number_at(bins, i, 2);
        if (cases >= LEAST_CASES_IN_A_BIN || (cases > 0 && i + 1 == json_array_size(bins))) {
            chart_add_point(chart, (struct chart_point){.x = chances / cases, .y = right / cases});
            cases = right = chances = 0;
        }
    }
}

static void write_calibration(struct page *page, const json_t *concepts, size_t first,
                              const char *subtitle)
{
    g_autoptr(Chart) chart = chart_create();
    chart->x_label = "predicted probability";
    chart->y_label = "share that is right";
    chart->diagonal = true;
    for (size_t i = first; i < MIN(json_array_size(concepts), first + CONCEPTS_A_FIGURE); i++)
        add_reliability(chart, json_array_get(concepts, i));
    g_autofree char *name = g_strconcat("Calibration: ", subtitle, NULL);
    page_figure(page, name,
                chart_draw(chart, style_figure(DRAWING_COLUMN,
                                               "Calibration, and its expected error", subtitle)),
                NULL);
}

static void write_model(struct page *page, const GPtrArray *seeds, const char *context)
{
    int count = 0;
    g_autoptr(json_t) concepts = add_seeds(seeds, &count);
    g_autofree char *subtitle =
        count < (int)seeds->len
            ? g_strdup_printf("%s, only %d of %u seeds", context, count, seeds->len)
            : g_strdup_printf("%s, %d seed%s", context, count, count > 1 ? "s" : "");
    page_open(page, "grid folded", NULL);
    for (size_t i = 0; i < json_array_size(concepts); i += CONCEPTS_A_FIGURE)
        write_calibration(page, concepts, i, subtitle);
    for (size_t i = 0; i < json_array_size(concepts); i++)
        if (page_wants(page))
            write_confusion(page, json_array_get(concepts, i), subtitle);
    page_close(page);
}

void section_errors(struct page *page, const struct material *material)
{
    g_autoptr(GPtrArray) records = merged_records(material->merged, "score");
    g_ptr_array_extend_and_steal(records, merged_records(material->merged, "transfer"));
    tables_each_setting(page, records, write_model);
}
