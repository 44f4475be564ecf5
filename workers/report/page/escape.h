/* Users' text as it must be written to stay text. CSV cells are in logic/text.h. Input is UTF-8. */
#ifndef WORKERS_REPORT_PAGE_ESCAPE_H
#define WORKERS_REPORT_PAGE_ESCAPE_H

#include <glib.h>

/* For HTML and SVG, between tags or inside a quoted attribute. */
void escape_html(GString *out, const char *text);

/* For a cell of a table, on one line. */
void escape_markdown(GString *out, const char *text);

/* The same for LaTeX. A letter that pdfLaTeX lacks is set by the Unicode engines, and shown by
 * pdfLaTeX as its number. */
void escape_latex(GString *out, const char *text);

#endif
