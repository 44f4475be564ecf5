/* The forms in which a table is written. */
#ifndef WORKERS_REPORT_PAGE_FORMS_H
#define WORKERS_REPORT_PAGE_FORMS_H

#include "workers/report/page/sheet.h"

struct form {
    const char *name, *ending;
    void (*append)(GString *out, const struct sheet *sheet);
};

/* CSV, Markdown and LaTeX. */
extern const struct form forms[3];

void forms_append_csv(GString *out, const struct sheet *sheet);
void forms_append_markdown(GString *out, const struct sheet *sheet);
void forms_append_latex(GString *out, const struct sheet *sheet);

/* Only the <table>, with as many rows as fit in about `room` bytes. Returns their number. */
guint forms_append_html(GString *out, const struct sheet *sheet, size_t room);

#endif
