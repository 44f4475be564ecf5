/* One page, and files to publish, from the stored results of runs (docs/reports.md). */
#ifndef WORKERS_REPORT_REPORT_H
#define WORKERS_REPORT_REPORT_H

#include "workers/report/results/run.h"

#define REPORT_FILE "report.html"
#define REPORT_USUAL_TARGET 0.9

struct report_request {
    const GPtrArray *runs;     /* of struct run, settled; their names may be changed */
    const char *path;          /* of the page */
    const char *export_folder; /* or NULL */
    bool png;                  /* whether figures are exported as PNG too */
    bool without_images;       /* leaves out the gallery, whose pictures may be private */
    double target;             /* the score that "how few labels" asks about */
};

struct report_counts {
    int tables, figures; /* exported */
};

/* The page is written even if the export then fails. `counts` may be NULL. */
bool report_write(const struct report_request *request, struct report_counts *counts,
                  GError **error);

/* Whether `path` is missing or an earlier report, so that writing there loses nothing. */
bool report_may_replace(const char *path);

#endif
