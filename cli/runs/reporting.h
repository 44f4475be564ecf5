/* Reports on folders: reads each run through its journal, without a lock and without writing. */
#ifndef CLI_RUNS_REPORTING_H
#define CLI_RUNS_REPORTING_H

#include "workers/report/report.h"

/* `folders` is NULL-terminated. The request's runs are filled in from them. */
bool reporting_write(char *const *folders, struct report_request request,
                     struct report_counts *counts, GError **error);

/* Writes FOLDER/report.html, as is done after a run. */
bool reporting_write_own(const char *folder, GError **error);

#endif
