/* A table for other programs. A column becomes several, so that each cell holds one plain value. */
#include <math.h>

#include "logic/text.h"
#include "workers/report/page/forms.h"
#include "workers/report/page/phrasing.h"

enum part {
    PART_MAIN,
    PART_ASIDE,
    PART_STD,
    PART_N,
    PART_MISSING,
    PART_PAPER,
    PART_PAPER_STD,
    PARTS
};

static unsigned parts_of(const struct sheet *sheet, guint column)
{
    unsigned parts = 1 << PART_MAIN;
    if (phrasing_is_numeric(sheet, column) && !sheet->unrepeated)
        parts |= 1 << PART_STD | 1 << PART_N | 1 << PART_MISSING;
    for (guint row = 0; row < sheet_rows(sheet); row++) {
        const struct entry *entry = &sheet_row(sheet, row)[column];
        parts |= (entry->aside ? 1 << PART_ASIDE : 0) |
                 (entry->paper.note ? 1 << PART_PAPER | 1 << PART_PAPER_STD : 0);
    }
    return parts;
}

static void append_part(GString *out, const struct entry *entry, enum part part)
{
    struct estimate estimate = entry->estimate;
    double numbers[PARTS] = {estimate.count > 0 ? estimate.mean : NAN,
                             NAN,
                             estimate.count > 0 ? estimate.deviation : NAN,
                             estimate.count,
                             estimate.missing,
                             entry->paper.note ? entry->paper.mean : NAN,
                             entry->paper.note ? entry->paper.deviation : NAN};
    const char *text = part == PART_MAIN ? entry->text : part == PART_ASIDE ? entry->aside : NULL;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (text)
        text_append_cell(out, text);
    else if (!isnan(numbers[part]))
        g_string_append(out, g_ascii_formatd(digits, sizeof digits, "%.6g", numbers[part]));
}

void forms_append_csv(GString *out, const struct sheet *sheet)
{
    static const char *const suffixes[PARTS] = {"",         " note",  " std",      " n",
                                                " missing", " paper", " paper std"};
    g_autofree unsigned *parts = g_new(unsigned, sheet->headings->len);
    for (guint i = 0; i < sheet->headings->len; i++) {
        parts[i] = parts_of(sheet, i);
        for (unsigned rest = parts[i]; rest; rest &= rest - 1) {
            g_autofree char *heading =
                g_strconcat(sheet->headings->pdata[i], suffixes[__builtin_ctz(rest)], NULL);
            text_append_cell(out, heading);
            g_string_append_c(out, ',');
        }
    }
    out->str[out->len - 1] = '\n';
    for (guint row = 0; row < sheet_rows(sheet); row++) {
        for (guint i = 0; i < sheet->headings->len; i++)
            for (unsigned rest = parts[i]; rest; rest &= rest - 1) {
                append_part(out, &sheet_row(sheet, row)[i], __builtin_ctz(rest));
                g_string_append_c(out, ',');
            }
        out->str[out->len - 1] = '\n';
    }
}
