/* Records laid out as tables of mean ± standard deviation over seeds. */
#ifndef WORKERS_REPORT_SECTIONS_TABLES_H
#define WORKERS_REPORT_SECTIONS_TABLES_H

#include "workers/report/page/page.h"

/* What the records have in common among `columns`, with stand-in data marked. The caller frees it.
 */
char *tables_context(const GPtrArray *records, uint64_t columns);

/* Starts a table whose rows are told apart by `rows`. Of those, the ones that vary become its label
 * columns, which are stored in *labels, and the caption names the others. */
struct sheet *tables_start(const char *title, const char *explanation, const GPtrArray *records,
                           uint64_t rows, uint64_t *labels);

/* Adds a heading for each value of `column`, and returns the records of each. */
GPtrArray *tables_add_value_headings(struct sheet *sheet, const GPtrArray *records,
                                     enum column column);

/* Of a row's `parts`, split by `column`, the one that belongs under a heading's records, or NULL.
 */
const GPtrArray *tables_part_under(const GPtrArray *parts, const GPtrArray *heading,
                                   enum column column);

/* One metric, with a column for each reasoner. */
struct sheet *tables_by_reasoner(const char *title, const char *explanation,
                                 const GPtrArray *records, const char *metric);

/* A column for each of `metrics`, less `baseline` unless that is NULL. Headings leave out the first
 * `prefix_length` bytes. */
struct sheet *tables_by_metric(const char *title, const char *explanation, const GPtrArray *records,
                               const GPtrArray *metrics, size_t prefix_length,
                               const char *baseline);

/* Every metric of the records, in a tab for each family such as "accuracy.". `note` may be NULL. */
void tables_of_all_metrics(struct page *page, const char *subject, const GPtrArray *records,
                           const char *note);

/* Calls `write` in a tab for each setting among the records, with those of its seeds. */
void tables_each_setting(struct page *page, const GPtrArray *records,
                         void (*write)(struct page *page, const GPtrArray *seeds,
                                       const char *context));

#endif
