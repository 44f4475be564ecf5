/* Turns the rows of several runs into one list of records. */
#ifndef WORKERS_REPORT_RESULTS_MERGED_H
#define WORKERS_REPORT_RESULTS_MERGED_H

#include "workers/report/results/records.h"

struct merged;

/* Merges runs, which must outlive the result. A point that several runs of one setup have is
 * counted once. */
struct merged *merged_create(const GPtrArray *runs, GError **error);
void merged_destroy(struct merged *merged); /* accepts NULL */

/* The records of the tasks of one kind, or of all if `kind` is NULL. */
GPtrArray *merged_records(const struct merged *merged, const char *kind);

#endif
