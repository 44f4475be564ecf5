/* A report's tables and figures as files of their own, named after their titles. */
#ifndef WORKERS_REPORT_PAGE_EXPORT_H
#define WORKERS_REPORT_PAGE_EXPORT_H

#include "workers/report/draw/drawing.h"
#include "workers/report/page/sheet.h"

struct export
{
    const char *folder; /* NULL if nothing is to be written */
    bool png;
    GHashTable *names; /* how often each was given out */
    int tables, figures;
    GError *error;     /* the first, after which nothing more is written */
    GError *unprinted; /* why there are no more PDF or PNG files; the rest goes on */
};

/* A file name without its ending that no other table or figure has. The caller frees it. */
char *export_name(struct export *export, const char *title);

void export_sheet(struct export *export, const char *name, const struct sheet *sheet);
void export_figure(struct export *export, const char *name, const struct drawing *drawing,
                   const char *description);

#endif
