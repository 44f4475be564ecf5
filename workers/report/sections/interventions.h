/* Curves of what correcting concepts gains, as the mean and spread over seeds. */
#ifndef WORKERS_REPORT_SECTIONS_INTERVENTIONS_H
#define WORKERS_REPORT_SECTIONS_INTERVENTIONS_H

#include "workers/report/page/page.h"

/* `seeds` holds one record of each seed's explain task. */
void interventions_write(struct page *page, const GPtrArray *seeds, const char *context);

#endif
