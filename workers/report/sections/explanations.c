/* What `groundwork explain` found: each method's scores, intervention curves and some chains. */
#include <math.h>
#include <string.h>

#include "workers/data/tabular.h"
#include "workers/report/draw/chart.h"
#include "workers/report/draw/style.h"
#include "workers/report/sections/answers.h"
#include "workers/report/sections/chains.h"

static const char *text_at(const struct tabular *table, size_t row, const char *name)
{
    int column = tabular_find(table, name);
    return column < 0 ? "" : tabular_cell(table, row, column);
}

static double number_at(const struct tabular *table, size_t row, const char *name)
{
    const char *text = text_at(table, row, name);
    char *end;
    double number = g_ascii_strtod(text, &end);
    return end > text && isfinite(number) ? number : NAN;
}

static json_t *branch(json_t *parent, const char *key)
{
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

/* A new tree of the test split's scores, by facts, method and metric. Each metric is also put in
 * `metrics`, unless that is NULL. */
static json_t *read_scores(const char *folder, json_t *metrics, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "metrics.csv", NULL);
    g_autoptr(Tabular) table = tabular_read(path, NULL, error);
    json_t *scores = table ? json_object() : NULL;
    for (size_t row = 0; table && row < tabular_rows(table); row++) {
        if (strcmp(text_at(table, row, "split"), "test") != 0)
            continue;
        json_object_set_new(
            branch(branch(scores, text_at(table, row, "facts")), text_at(table, row, "method")),
            text_at(table, row, "metric"), json_real(number_at(table, row, "value")));
        json_object_set(metrics, text_at(table, row, "metric"), json_true());
    }
    return scores;
}

struct answer answer_explanation(const char *folder)
{
    g_autoptr(json_t) scores = read_scores(folder, NULL, NULL);
    bool predicted = json_object_get(json_object_get(scores, "predicted"), "nerd");
    const json_t *methods = json_object_get(scores, predicted ? "predicted" : "truth");
    const json_t *nerd = json_object_get(methods, "nerd");
    if (!json_object_get(nerd, "concepts"))
        return (struct answer){0};
    return (struct answer){
        "How short are NeRD's explanations?",
        g_strdup_printf("%.1f concepts a case", tree_real(nerd, "concepts")),
        .sentence = g_strdup_printf("From %s concepts, its diagnoses of the test cases have an "
                                    "accuracy of %.3f and an F1 of %.3f.",
                                    predicted ? "predicted" : "true", tree_real(nerd, "accuracy"),
                                    tree_real(nerd, "f1"))};
}

static void add_method(struct sheet *sheet, const char *facts, const char *method,
                       const json_t *scores)
{
    sheet_add_text(sheet, facts);
    sheet_add_text(sheet, method);
    for (guint i = sheet->labels; i < sheet->headings->len; i++) {
        const json_t *value = json_object_get(scores, sheet->headings->pdata[i]);
        sheet_add(sheet,
                  (struct entry){.estimate = {json_number_value(value), NAN, value != NULL}});
    }
}

static void write_scores(struct page *page, const char *folder, const char *name)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) metrics = json_object();
    g_autoptr(json_t) scores = read_scores(folder, metrics, &error);
    if (!scores) {
        page_printf(page, "<p class=notice>The scores are missing: %s</p>", error->message);
        return;
    }
    g_autofree char *title = g_strconcat("Methods of explanation: ", name, NULL);
    struct sheet *sheet = sheet_create(
        title, "On the test cases, from one seed. The counts of concepts are means for a case.");
    const char *key, *method;
    json_t *value, *own;
    sheet->labels = 2;
    sheet->unrepeated = true;
    sheet_add_heading(sheet, "facts");
    sheet_add_heading(sheet, "method");
    json_object_foreach (metrics, key, value)
        sheet_add_heading(sheet, key);
    json_object_foreach (scores, key, value)
        json_object_foreach (value, method, own)
            add_method(sheet, key, method, own);
    page_sheet(page, sheet);
}

/* `methods` leads from each method to the rows of its curve. */
static void write_curves(struct page *page, const struct tabular *table, json_t *methods,
                         bool all_cases, const char *metric, const char *subtitle)
{
    g_autoptr(Chart) chart = chart_create();
    const char *method, *key;
    json_t *rows, *row;
    chart->x_label = all_cases ? "most questions a case" : "most corrections a case";
    chart->y_label = strcmp(metric, "f1") == 0 ? "F1" : metric;
    chart->fraction = true;
    json_object_foreach (methods, method, rows) {
        chart_add_series(chart, method);
        chart->dense |= json_object_size(rows) > 16;
        json_object_foreach (rows, key, row) {
            size_t index = (size_t)json_integer_value(row);
            chart_add_point(chart, (struct chart_point){.x = number_at(table, index, "limit"),
                                                        .y = number_at(table, index, metric)});
        }
    }
    const char *title = all_cases ? "Intervening on every case" : "Intervening on wrong cases";
    g_autofree char *name = g_strdup_printf("%s, %s: %s", title, metric, subtitle);
    page_figure(page, name, chart_draw(chart, style_figure(DRAWING_COLUMN, title, subtitle)), NULL);
}

static void write_intervention(struct page *page, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, "intervention.csv", NULL);
    g_autoptr(Tabular) table = tabular_read(path, NULL, NULL);
    g_autoptr(json_t) curves = json_object();
    for (size_t row = 0; table && row < tabular_rows(table); row++) {
        json_t *protocols = branch(curves, text_at(table, row, "facts"));
        json_t *methods = branch(protocols, text_at(table, row, "protocol"));
        json_object_set_new(branch(methods, text_at(table, row, "method")),
                            text_at(table, row, "limit"), json_integer((json_int_t)row));
    }
    const char *facts, *protocol;
    json_t *protocols, *methods;
    page_open(page, "grid", NULL);
    json_object_foreach (curves, facts, protocols)
        json_object_foreach (protocols, protocol, methods) {
            g_autofree char *subtitle = g_strdup_printf("%s, %s concepts", name, facts);
            bool all_cases = strcmp(protocol, "all_cases") == 0;
            write_curves(page, table, methods, all_cases, "accuracy", subtitle);
            write_curves(page, table, methods, all_cases, "f1", subtitle);
        }
    page_close(page);
}

static void write_folder(struct page *page, const char *folder)
{
    if (!page_wants(page))
        return;
    g_autofree char *name = g_filename_display_basename(folder);
    page_open(page, "tab", name);
    write_scores(page, folder, name);
    write_intervention(page, folder, name);
    chains_write(page, folder);
    page_close(page);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void write_folders_of(struct page *page, const struct run *run)
{
    g_autofree char *parent = g_build_filename(run->folder, "explanations", NULL);
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(folders, g_build_filename(parent, name, NULL));
    g_ptr_array_sort(folders, by_name);
    for (guint i = 0; i < folders->len; i++)
        write_folder(page, folders->pdata[i]);
}

void section_explanations(struct page *page, const struct material *material)
{
    g_autoptr(GPtrArray) records = merged_records(material->merged, "explain");
    scores_by_reasoner(page, records, false);
    page_open(page, "tabs", NULL);
    for (guint i = 0; i < material->explanations->len; i++)
        write_folder(page, material->explanations->pdata[i]);
    for (guint i = 0; i < material->runs->len; i++)
        write_folders_of(page, material->runs->pdata[i]);
    page_close(page);
}
