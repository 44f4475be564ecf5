/* How a table's entries are put into words, alike in every form that is for reading. */
#ifndef WORKERS_REPORT_PAGE_PHRASING_H
#define WORKERS_REPORT_PAGE_PHRASING_H

#include "workers/report/page/sheet.h"

struct phrasing {
    char mean[40], spread[40], counts[48], paper[48];
};

/* `seeds` is the row's count, which an entry repeats only if its own differs. */
struct phrasing phrasing_of(const struct entry *entry, int seeds);

/* The most seeds that an entry of the row has or should have. */
int phrasing_seeds(const struct sheet *sheet, guint row);

bool phrasing_is_numeric(const struct sheet *sheet, guint column);

/* Whether the table gets a last column of seeds. */
bool phrasing_counts_seeds(const struct sheet *sheet);

#endif
