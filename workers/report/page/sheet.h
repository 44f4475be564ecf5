/* A table of a report, apart from the form in which it is written (see forms.h). */
#ifndef WORKERS_REPORT_PAGE_SHEET_H
#define WORKERS_REPORT_PAGE_SHEET_H

#include "workers/report/results/estimate.h"
#include "workers/report/results/papers.h"

enum tone { TONE_PLAIN, TONE_STRONG, TONE_FAINT, TONE_WARNING };

/* Either a text, with a lesser one beside it, or else an estimate. */
struct entry {
    const char *text, *aside;
    struct estimate estimate;
    struct published paper;
    enum tone tone;
};

struct sheet {
    char *title, *caption;
    GPtrArray *headings;
    guint labels;    /* how many of the first columns name the row */
    bool unrepeated; /* its numbers are single measurements, so it has no column of counts */
    bool prose;      /* its last column holds sentences */
    GArray *entries; /* row by row */
    GPtrArray *notes;
    GStringChunk *texts;
};

struct sheet *sheet_create(const char *title, const char *caption);
void sheet_destroy(struct sheet *sheet); /* accepts NULL */

/* All headings come before any entry, and those of labels first. Texts are copied. */
void sheet_add_heading(struct sheet *sheet, const char *heading);
void sheet_add(struct sheet *sheet, struct entry entry);
void sheet_add_text(struct sheet *sheet, const char *text);

/* Labels from records: headings for the columns, and then their texts at the start of each row. */
void sheet_add_label_headings(struct sheet *sheet, const GPtrArray *records, uint64_t columns);
void sheet_add_labels(struct sheet *sheet, const struct record *record, uint64_t columns);

/* A note under the table. Repeats are ignored. */
void sheet_add_note(struct sheet *sheet, const char *note);

/* A formatted text that lasts as long as the sheet. */
const char *sheet_format(struct sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline guint sheet_rows(const struct sheet *sheet)
{
    return sheet->entries->len / MAX(sheet->headings->len, 1);
}

static inline struct entry *sheet_row(const struct sheet *sheet, guint row)
{
    return &g_array_index(sheet->entries, struct entry, row * sheet->headings->len);
}

/* Makes the last row's highest means stand out, unless all are equal. */
void sheet_stress_highest(struct sheet *sheet);

#endif
