#include "workers/report/sections/interventions.h"

#include <math.h>
#include <string.h>

#include "workers/report/draw/axis.h"
#include "workers/report/draw/chart.h"
#include "workers/report/draw/style.h"
#include "workers/report/results/explained.h"

enum { MOST_MARKERS = 16, MOST_TICKS = 8 };

static const char *const metrics[] = {"accuracy", "f1"};

/* Adds a seed's points to a tree by facts, protocol, metric, method and seed. A curve is an array
 * with a value for each limit, from 0 up. */
static void read_seed(json_t *tree, const struct record *record)
{
    g_autofree char *path = outcome_path(record->outcome, "intervention.csv");
    g_autoptr(Tabular) table =
        record->outcome->state == OUTCOME_DONE ? tabular_read(path, NULL, NULL) : NULL;
    const char *seed = record_text(record, COLUMN_SEED);
    for (size_t row = 0; table && row < tabular_rows(table); row++)
        for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++) {
            const char *keys[] = {tabular_under(table, row, "facts"),
                                  tabular_under(table, row, "protocol"), metrics[m],
                                  tabular_under(table, row, "method")};
            json_t *curves = tree;
            for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
                curves = explained_branch(curves, keys[i]);
            if (!json_object_get(curves, seed))
                json_object_set_new(curves, seed, json_array());
            json_array_append_new(json_object_get(curves, seed),
                                  json_real(explained_number(table, row, metrics[m])));
        }
}

/* A seed's curve ends when a higher limit would change nothing, so its last value carries on.
 * Returns the number of points. */
static size_t add_curve(struct chart *chart, json_t *curves, guint seeds)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    size_t limit = 0;
    for (bool more = true; more; limit++) {
        const char *seed;
        json_t *curve;
        more = false;
        g_array_set_size(values, 0);
        json_object_foreach (curves, seed, curve) {
            size_t size = json_array_size(curve);
            double value =
                size ? json_number_value(json_array_get(curve, MIN(limit, size - 1))) : NAN;
            g_array_append_val(values, value);
            more |= limit + 1 < size;
        }
        struct estimate y = estimate_of_values((double *)(void *)values->data, values->len);
        chart_add_point(
            chart, (struct chart_point){(double)limit, y.mean, y.deviation, y.count < (int)seeds});
    }
    return limit;
}

static void write_figure(struct page *page, json_t *methods, guint seeds, const char *protocol,
                         const char *metric, const char *subtitle)
{
    g_autoptr(Chart) chart = chart_create();
    bool all_cases = strcmp(protocol, "all_cases") == 0;
    const char *method;
    json_t *curves;
    size_t longest = 0;
    chart->x_label = all_cases ? "most questions a case" : "most corrections a case";
    chart->y_label = strcmp(metric, "f1") == 0 ? "F1" : metric;
    chart->fraction = true;
    json_object_foreach (methods, method, curves) {
        chart_add_series(chart, method);
        size_t points = add_curve(chart, curves, seeds);
        longest = MAX(longest, points);
    }
    chart->dense = longest > MOST_MARKERS;
    for (size_t limit = 0; longest <= MOST_TICKS && limit < longest; limit++)
        axis_add_tick(chart->ticks, (double)limit, (char[]){(char)('0' + limit), '\0'});
    const char *title = all_cases ? "Intervening on every case" : "Intervening on wrong cases";
    g_autofree char *name = g_strdup_printf("%s, %s: %s", title, metric, subtitle);
    page_figure(page, name, chart_draw(chart, style_figure(DRAWING_COLUMN, title, subtitle)), NULL);
}

void interventions_write(struct page *page, const GPtrArray *seeds, const char *context)
{
    g_autoptr(json_t) tree = json_object();
    for (guint i = 0; i < seeds->len; i++)
        read_seed(tree, seeds->pdata[i]);
    const char *facts, *protocol, *metric;
    json_t *protocols, *by_metric, *methods;
    page_open(page, "grid", NULL);
    json_object_foreach (tree, facts, protocols) {
        g_autofree char *subtitle = g_strdup_printf("%s, %s facts, %u seed%s", context, facts,
                                                    seeds->len, seeds->len > 1 ? "s" : "");
        json_object_foreach (protocols, protocol, by_metric)
            json_object_foreach (by_metric, metric, methods)
                write_figure(page, methods, seeds->len, protocol, metric, subtitle);
    }
    page_close(page);
}
