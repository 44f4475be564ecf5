#include "workers/report/sections/tables.h"

#include <math.h>
#include <string.h>

#define OVER_SEEDS "Mean ± standard deviation over n seeds."

static const struct family {
    const char *prefix, *title, *explanation;
} families[] = {
    {"accuracy.", "Accuracy", ""},
    {"balanced_accuracy.", "Balanced accuracy", "The mean recall of a concept's values."},
    {"auroc.", "AUROC", "The mean area under the ROC curve of each value against the rest."},
    {"majority.", "Majority baseline", "The accuracy of always guessing the commonest value."},
    {"error.", "Mean absolute error", "Lower is better."},
    {"ap.", "Average precision", "With every value right, and within that distance."},
    {"validation.", "Validation", "The score by which each candidate model was judged."},
    {"chosen.", "Choice", "The share of seeds for which each candidate model was chosen."},
    {"", "General", ""},
    {"corrected.", "After correction",
     "Only cases known to be wrong are edited, as in the NeRD paper."},
};

char *tables_context(const GPtrArray *records, uint64_t columns)
{
    const struct record *fullest = records_first(records); /* true facts have no model */
    for (guint i = 0; !fullest->cells[COLUMN_MODEL] && i < records->len; i++)
        fullest = records->pdata[i];
    return record_describe(fullest, columns & ~records_varying(records));
}

struct sheet *tables_start(const char *title, const char *explanation, const GPtrArray *records,
                           uint64_t rows, uint64_t *labels)
{
    *labels = records_varying(records) & rows;
    for (enum column always = COLUMN_RULE; always <= COLUMN_SUPERVISION; always++)
        if ((always == COLUMN_RULE || always == COLUMN_SUPERVISION) &&
            *record_text(records_first(records), always))
            *labels |= rows & UINT64_C(1) << always;
    g_autofree char *context = tables_context(records, rows & ~*labels);
    g_autofree char *caption = g_strconcat(explanation, *context ? " Setting: " : "",
                                           g_strchug(context), *context ? "." : "", NULL);
    struct sheet *sheet = sheet_create(title, g_strchug(caption));
    sheet_add_label_headings(sheet, records, *labels);
    return sheet;
}

GPtrArray *tables_add_value_headings(struct sheet *sheet, const GPtrArray *records,
                                     enum column column)
{
    GPtrArray *headings = records_split(records, UINT64_C(1) << column);
    for (guint i = 0; i < headings->len; i++) {
        g_autofree char *heading =
            record_describe(records_first(headings->pdata[i]), UINT64_C(1) << column);
        sheet_add_heading(sheet, heading);
    }
    return headings;
}

const GPtrArray *tables_part_under(const GPtrArray *parts, const GPtrArray *heading,
                                   enum column column)
{
    for (guint i = 0; i < parts->len; i++)
        if (records_first(parts->pdata[i])->cells[column] == records_first(heading)->cells[column])
            return parts->pdata[i];
    return NULL;
}

static void add_estimate(struct sheet *sheet, const GPtrArray *seeds, const char *metric,
                         const char *baseline)
{
    struct entry entry = {0};
    if (seeds)
        entry.estimate = estimate_of(seeds, metric, baseline);
    if (entry.estimate.count > 0 && !baseline)
        entry.paper = papers_find(records_first(seeds), metric);
    if (baseline && fabs(entry.estimate.mean) < 0.0005)
        entry.tone = TONE_FAINT;
    sheet_add(sheet, entry);
}

struct sheet *tables_by_reasoner(const char *title, const char *explanation,
                                 const GPtrArray *records, const char *metric)
{
    uint64_t labels, columns = COLUMNS_OF_SETTING & ~COLUMN(REASONER);
    g_autofree char *caption = g_strconcat(explanation, " " OVER_SEEDS, NULL);
    struct sheet *sheet = tables_start(title, caption, records, columns, &labels);
    g_autoptr(GPtrArray) reasoners = tables_add_value_headings(sheet, records, COLUMN_REASONER);
    g_autoptr(GPtrArray) rows = records_split(records, columns);
    for (guint r = 0; r < rows->len; r++) {
        g_autoptr(GPtrArray) parts = records_split(rows->pdata[r], COLUMN(REASONER));
        sheet_add_labels(sheet, records_first(rows->pdata[r]), labels);
        for (guint i = 0; i < reasoners->len; i++)
            add_estimate(sheet, tables_part_under(parts, reasoners->pdata[i], COLUMN_REASONER),
                         metric, NULL);
        sheet_stress_highest(sheet);
    }
    return sheet;
}

static bool any_applies(const GPtrArray *seeds, const GPtrArray *metrics)
{
    for (guint i = 0; i < metrics->len; i++) {
        struct estimate estimate = estimate_of(seeds, metrics->pdata[i], NULL);
        if (estimate.count + estimate.missing > 0)
            return true;
    }
    return false;
}

struct sheet *tables_by_metric(const char *title, const char *explanation, const GPtrArray *records,
                               const GPtrArray *metrics, size_t prefix_length, const char *baseline)
{
    uint64_t labels;
    g_autofree char *caption = g_strconcat(explanation, " " OVER_SEEDS, NULL);
    struct sheet *sheet = tables_start(title, caption, records, COLUMNS_OF_SETTING, &labels);
    for (guint i = 0; i < metrics->len; i++)
        sheet_add_heading(sheet, (const char *)metrics->pdata[i] + prefix_length);
    g_autoptr(GPtrArray) rows = records_split(records, COLUMNS_OF_SETTING);
    for (guint r = 0; r < rows->len; r++) {
        if (!any_applies(rows->pdata[r], metrics))
            continue;
        sheet_add_labels(sheet, records_first(rows->pdata[r]), labels);
        for (guint i = 0; i < metrics->len; i++)
            add_estimate(sheet, rows->pdata[r], metrics->pdata[i], baseline);
        if (baseline)
            sheet_stress_highest(sheet);
    }
    return sheet;
}

/* The one with the longest prefix that fits. */
static const struct family *family_of(const char *metric)
{
    const struct family *best = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_str_has_prefix(metric, families[i].prefix) && (!best || *families[i].prefix))
            best = &families[i];
    return best;
}

void tables_of_all_metrics(struct page *page, const char *subject, const GPtrArray *records,
                           const char *note)
{
    g_autoptr(GPtrArray) all = records_metrics(records, "");
    if (records->len > 0 && all->len == 0) /* so that the table says what is missing */
        g_ptr_array_add(all, "result");
    page_open(page, "tabs", NULL);
    for (size_t f = 0; f < G_N_ELEMENTS(families); f++) {
        const struct family *family = &families[f];
        g_autoptr(GPtrArray) metrics = g_ptr_array_new();
        for (guint i = 0; i < all->len; i++)
            if (family_of(all->pdata[i]) == family)
                g_ptr_array_add(metrics, all->pdata[i]);
        if (metrics->len == 0 || !page_wants(page))
            continue;
        g_autofree char *title =
            *family->prefix ? g_strdup_printf("%s: %s", subject, family->title) : g_strdup(subject);
        struct sheet *sheet = tables_by_metric(title, family->explanation, records, metrics,
                                               strlen(family->prefix), NULL);
        if (f == 0 && g_ptr_array_find(all, g_intern_string("detection_f1"), NULL))
            sheet_add_note(sheet, "A missed object counts as wrong.");
        if (note)
            sheet_add_note(sheet, note);
        page_open(page, "tab", family->title);
        page_sheet(page, sheet);
        page_close(page);
    }
    page_close(page);
}

void tables_each_setting(struct page *page, const GPtrArray *records,
                         void (*write)(struct page *page, const GPtrArray *seeds,
                                       const char *context))
{
    uint64_t varying = records_varying(records) & COLUMNS_OF_SETTING;
    g_autoptr(GPtrArray) settings = records_split(records, COLUMNS_OF_SETTING);
    page_open(page, "tabs", NULL);
    for (guint i = 0; i < settings->len; i++) {
        if (!page_wants(page))
            continue;
        g_autofree char *label = record_describe(records_first(settings->pdata[i]), varying);
        g_autofree char *context = tables_context(settings->pdata[i], COLUMNS_OF_SETTING);
        page_open(page, "tab", label);
        write(page, settings->pdata[i], context);
        page_close(page);
    }
    page_close(page);
}
