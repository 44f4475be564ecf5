/* A folder of `groundwork explain`, read as a run of one task, so that it is reported like one. */
#ifndef WORKERS_REPORT_RESULTS_EXPLAINED_H
#define WORKERS_REPORT_RESULTS_EXPLAINED_H

#include "workers/data/tabular.h"
#include "workers/report/results/run.h"

#define EXPLAINED_FILE "explanation.json"

bool explained_is_in(const char *folder);
struct run *explained_open(const char *folder, GError **error);

/* A cell of one of the folder's tables, or NaN if there is no such column or number. */
double explained_number(const struct tabular *table, size_t row, const char *column);

/* The object under `key`, which is added if it is not there. */
json_t *explained_branch(json_t *parent, const char *key);

#endif
