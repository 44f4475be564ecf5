/* The sections that hold every measurement: their tables, and their curves against supervision. */
#include <string.h>

#include "workers/report/sections/answers.h"
#include "workers/report/sections/curves.h"
#include "workers/report/sections/tables.h"

static const struct {
    const char *metric, *title, *explanation;
} rule_metrics[] = {
    {"f1", "F1", "The whole pipeline: each learned rule on the kind of facts it was learned from."},
    {"rule_f1", "F1 on true facts",
     "Each learned rule scored on true facts, which judges the rule apart from perception."},
    {"precision", "Precision", "Of the whole pipeline."},
    {"recall", "Recall", "Of the whole pipeline."},
};

static const char *const zero_shot_metrics[] = {"accuracy.in_domain", "accuracy.zero_shot",
                                                "h_mean", "accuracy.zero_shot_with_priors", NULL};

static void write_metric_tab(struct page *page, const GPtrArray *records, const char *metric)
{
    const char *title = metric, *explanation = "";
    for (size_t i = 0; i < G_N_ELEMENTS(rule_metrics); i++)
        if (strcmp(rule_metrics[i].metric, metric) == 0) {
            title = rule_metrics[i].title;
            explanation = rule_metrics[i].explanation;
        }
    g_autofree char *heading = g_strconcat(title, " by reasoner", NULL);
    page_open(page, "tab", title);
    page_sheet(page, tables_by_reasoner(heading, explanation, records, metric));
    page_close(page);
}

static void write_metric_tabs(struct page *page, const GPtrArray *records)
{
    g_autoptr(GPtrArray) metrics = records_metrics(records, "");
    g_autoptr(GPtrArray) swapped = records_metrics(records, SWAPPED_PREFIX);
    if (records->len > 0 && metrics->len == 0) /* so that the table says what is missing */
        g_ptr_array_add(metrics, "f1");
    page_open(page, "tabs", NULL);
    for (guint i = 0; i < metrics->len; i++)
        if (!g_str_has_prefix(metrics->pdata[i], SWAPPED_PREFIX) && page_wants(page))
            write_metric_tab(page, records, metrics->pdata[i]);
    if (swapped->len > 0 && page_wants(page)) {
        g_autoptr(GPtrArray) predicted = records_where(records, COLUMN_FACTS, "predicted");
        page_open(page, "tab", "Cost of errors");
        page_sheet(page, tables_by_metric("F1 lost to each concept, by reasoner", SWAPPED_MEANING,
                                          predicted, swapped, strlen(SWAPPED_PREFIX), "f1"));
        page_close(page);
    }
    page_close(page);
}

void section_reasoning(struct page *page, const struct material *material)
{
    g_autoptr(GPtrArray) records = merged_records(material->merged, "reason");
    g_autoptr(GPtrArray) predicted = records_where(records, COLUMN_FACTS, "predicted");
    write_metric_tabs(page, records);
    page_open(page, "grid folded", NULL);
    curves_of_metric(page, "F1", predicted->len > 0 ? predicted : records, "f1", "F1");
    page_close(page);
}

GPtrArray *scores_accuracies(const GPtrArray *records, bool of_scenes)
{
    static const char *const whole[] = {"accuracy.presence", "accuracy.relations", "accuracy.scene",
                                        NULL};
    GPtrArray *metrics = records_metrics(records, "accuracy.");
    for (guint i = metrics->len; i-- > 0;)
        if (g_strv_contains(whole, metrics->pdata[i]) != of_scenes ||
            g_strv_contains(zero_shot_metrics, metrics->pdata[i]))
            g_ptr_array_remove_index(metrics, i);
    return metrics;
}

/* The tasks of kinds that no section knows still get a table, so that no result is dropped. */
static void write_other_kinds(struct page *page, const struct material *material)
{
    static const char *const known[] = {"reason", "score", "transfer", "explain", NULL};
    g_autoptr(GPtrArray) all = merged_records(material->merged, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < all->len; i++) {
        const struct outcome *outcome = ((const struct record *)all->pdata[i])->outcome;
        if (outcome->measure_count == 0 || !g_hash_table_add(seen, (void *)outcome->kind) ||
            g_strv_contains(known, outcome->kind))
            continue;
        g_autoptr(GPtrArray) records = merged_records(material->merged, outcome->kind);
        g_autofree char *subject = g_strdup_printf("Tasks of the kind %s", outcome->kind);
        tables_of_all_metrics(page, strcmp(outcome->kind, "choose") ? subject : "Choosing a model",
                              records, NULL);
    }
}

static void write_accuracy_curves(struct page *page, const GPtrArray *records)
{
    g_autoptr(GPtrArray) concepts = scores_accuracies(records, false);
    g_autoptr(GPtrArray) scenes = scores_accuracies(records, true);
    curves_of_metrics(page, "Concept accuracy", records, concepts);
    curves_of_metrics(page, "Objects and scenes", records, scenes);
}

void section_perception(struct page *page, const struct material *material)
{
    g_autoptr(GPtrArray) scores = merged_records(material->merged, "score");
    g_autoptr(GPtrArray) records = records_having(scores, COLUMN_TARGET, false);
    tables_of_all_metrics(page, "Perception", records, NULL);
    page_open(page, "grid folded", NULL);
    write_accuracy_curves(page, records);
    page_close(page);
    write_other_kinds(page, material);
}

/* The stages after the zero-shot one are scored like any model. */
void section_transfer(struct page *page, const struct material *material)
{
    g_autoptr(GPtrArray) zero_shot = merged_records(material->merged, "transfer");
    g_autoptr(GPtrArray) scores = merged_records(material->merged, "score");
    g_autoptr(GPtrArray) stages = records_having(scores, COLUMN_TARGET, true);
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    for (const char *const *metric = zero_shot_metrics; *metric; metric++)
        g_ptr_array_add(metrics, (void *)*metric);
    if (zero_shot->len > 0)
        page_sheet(page, tables_by_metric("Zero-shot transfer",
                                          "Over the concepts that the data sets share.", zero_shot,
                                          metrics, 0, NULL));
    g_ptr_array_extend(stages, zero_shot, NULL, NULL);
    tables_of_all_metrics(page, "On the target", stages, NULL);
    page_open(page, "grid folded", NULL);
    curves_of_metrics(page, "Zero-shot transfer", zero_shot, metrics);
    write_accuracy_curves(page, stages);
    page_close(page);
}
