/* What `diagnose` tasks stored about each model (docs/formats.md). */
#ifndef WORKERS_REPORT_SECTIONS_DIAGNOSTICS_H
#define WORKERS_REPORT_SECTIONS_DIAGNOSTICS_H

#include "workers/report/results/records.h"

/* A new tree of the task's diagnostics.json, or NULL if it has not run or its files are gone. */
json_t *diagnostics_read(const struct record *record);

/* That of the first of the seeds that has any, which is stored in *found. */
json_t *diagnostics_read_first(const GPtrArray *seeds, const struct record **found);

/* The strings of a JSON array, which are borrowed. */
GPtrArray *diagnostics_names(const json_t *array);

/* An object's predicted values with spaces between, or the true ones if it was missed. The caller
 * frees it. */
char *diagnostics_describe(const json_t *object);

#endif
