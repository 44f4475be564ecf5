/* A few of the chains in a folder of `groundwork explain`: test cases, the wrong ones first. */
#ifndef WORKERS_REPORT_SECTIONS_CHAINS_H
#define WORKERS_REPORT_SECTIONS_CHAINS_H

#include "workers/report/page/page.h"

void chains_write(struct page *page, const char *folder, const char *seed);

#endif
