/* The forms in which a table is written. All but CSV are for reading, and word each entry alike. */
#ifndef WORKERS_REPORT_PAGE_FORMS_H
#define WORKERS_REPORT_PAGE_FORMS_H

#include "workers/report/page/sheet.h"

struct form {
    const char *name, *ending;
    void (*append)(GString *out, const struct sheet *sheet);
};

/* CSV, Markdown and LaTeX. */
extern const struct form forms[3];

/* Only the <table>, with as many rows as fit in about `room` bytes. Returns their number. */
guint forms_append_html(GString *out, const struct sheet *sheet, size_t room);

#endif
