/* The papers' published figures (papers.json), and the settings that they may stand beside.
 *
 * A figure is offered only for the same data at its full size or its rendered look-alike, and the
 * same model, level, rule, reasoner and metric. What still differs is said in a note.
 */
#ifndef WORKERS_REPORT_RESULTS_PAPERS_H
#define WORKERS_REPORT_RESULTS_PAPERS_H

#include "workers/report/results/records.h"

struct published {
    double mean, deviation; /* the second may be NaN */
    const char *note;       /* lasts for ever; NULL if there is no such figure */
};

struct published papers_find(const struct record *record, const char *metric);

#endif
