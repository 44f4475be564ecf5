/* Records drawn as curves against supervision, or against whatever else was varied in its place. */
#ifndef WORKERS_REPORT_SECTIONS_CURVES_H
#define WORKERS_REPORT_SECTIONS_CURVES_H

#include "workers/report/draw/chart.h"
#include "workers/report/page/page.h"

/* A chart of `metric`, with a series for each value of the columns in `series`. The records must
 * not differ in anything else but seeds and the x axis. */
struct chart *curves_chart(const GPtrArray *records, uint64_t series, const char *metric,
                           const char *y_label);

/* Figures of one metric. Runs, reasoners and models share a figure as far as it stays legible, and
 * each has figures that compare it. */
void curves_of_metric(struct page *page, const char *title, const GPtrArray *records,
                      const char *metric, const char *y_label);

/* Figures of several metrics: together if there is one setting, and else each by itself. */
void curves_of_metrics(struct page *page, const char *title, const GPtrArray *records,
                       const GPtrArray *metrics);

#endif
