/* The page being written: sections of tables, figures and tabs, within a limit of size.
 *
 * Each section has an allowance of bytes. What comes after that is spent is left off the page,
 * which says so, but is still exported. The page reads without its script, which only adds
 * conveniences.
 */
#ifndef WORKERS_REPORT_PAGE_PAGE_H
#define WORKERS_REPORT_PAGE_PAGE_H

#include "workers/report/page/export.h"

#define PAGE_SIGNATURE "<!doctype html>\n<!-- Made by groundwork report -->\n"

struct page;

/* `export` is borrowed. */
struct page *page_create(struct export *export);

/* Destroys the page and returns its HTML. What was written before any section heads it. */
GString *page_finish(struct page *page, const char *title);

/* Ends the last section and starts one, which is dropped if nothing is put in it. */
void page_section(struct page *page, const char *title, const char *introduction, size_t allowance);

/* Markup, in which every argument is escaped. */
void page_printf(struct page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether anything more is wanted, for the page or for export. If not, one more item is counted as
 * left out, and the caller need not make it. */
bool page_wants(struct page *page);

/* Whether what is written now will be on the page. */
bool page_shows(const struct page *page);
bool page_exports(const struct page *page);

/* A <div> of a class of page.css, which is dropped if it stays empty. The children of one of the
 * class "tabs" are shown in turn, by their labels. `label` may be NULL. */
void page_open(struct page *page, const char *class_name, const char *label);
void page_close(struct page *page);

/* These take the table or the drawings over. The page shows `wide`, if it is not NULL, in place of
 * the drawing that is exported. */
void page_sheet(struct page *page, struct sheet *sheet);
void page_figure(struct page *page, const char *title, struct drawing *drawing,
                 struct drawing *wide);

/* A figure that is only exported. */
void page_export_figure(struct page *page, const char *title, struct drawing *drawing);

#endif
