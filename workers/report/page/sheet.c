#include "workers/report/page/sheet.h"

#include <math.h>

struct sheet *sheet_create(const char *title, const char *caption)
{
    struct sheet *sheet = g_new(struct sheet, 1);
    *sheet = (struct sheet){g_strdup(title),
                            g_strdup(caption),
                            g_ptr_array_new_with_free_func(g_free),
                            .entries = g_array_new(FALSE, FALSE, sizeof(struct entry)),
                            .notes = g_ptr_array_new_with_free_func(g_free),
                            .texts = g_string_chunk_new(4096)};
    return sheet;
}

void sheet_destroy(struct sheet *sheet)
{
    if (!sheet)
        return;
    g_free(sheet->title);
    g_free(sheet->caption);
    g_ptr_array_unref(sheet->headings);
    g_array_unref(sheet->entries);
    g_ptr_array_unref(sheet->notes);
    g_string_chunk_free(sheet->texts);
    g_free(sheet);
}

void sheet_add_heading(struct sheet *sheet, const char *heading)
{
    g_ptr_array_add(sheet->headings, g_strdup(heading));
}

void sheet_add(struct sheet *sheet, struct entry entry)
{
    entry.text = entry.text ? g_string_chunk_insert_const(sheet->texts, entry.text) : NULL;
    entry.aside = entry.aside ? g_string_chunk_insert_const(sheet->texts, entry.aside) : NULL;
    g_array_append_val(sheet->entries, entry);
    if (entry.paper.note)
        sheet_add_note(sheet, entry.paper.note);
    if (entry.estimate.missing > 0 && entry.estimate.count > 0)
        sheet_add_note(sheet, "† Some seeds have no result. The mean is of those that have one.");
}

void sheet_add_text(struct sheet *sheet, const char *text)
{
    sheet_add(sheet, (struct entry){.text = text});
}

void sheet_add_label_headings(struct sheet *sheet, const GPtrArray *records, uint64_t columns)
{
    for (; columns; columns &= columns - 1, sheet->labels++) {
        int column = __builtin_ctzll(columns);
        const struct cell *cell = NULL;
        for (guint i = 0; !cell && i < records->len; i++)
            cell = ((const struct record *)records->pdata[i])->cells[column];
        sheet_add_heading(sheet, column == COLUMN_SUPERVISION ? (cell ? "labels" : "facts")
                                 : cell                       ? cell->column
                                                              : "");
    }
}

void sheet_add_labels(struct sheet *sheet, const struct record *record, uint64_t columns)
{
    for (; columns; columns &= columns - 1) {
        int column = __builtin_ctzll(columns);
        const char *text = record_text(record, column);
        sheet_add_text(sheet, record_is_stand_in(record, column)
                                  ? sheet_format(sheet, "%s" STAND_IN_MARK, text)
                                  : text);
    }
}

void sheet_add_note(struct sheet *sheet, const char *note)
{
    if (!g_ptr_array_find_with_equal_func(sheet->notes, note, g_str_equal, NULL))
        g_ptr_array_add(sheet->notes, g_strdup(note));
}

const char *sheet_format(struct sheet *sheet, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(sheet->texts, text);
}

/* As it is printed, since a difference that cannot be seen should not be stressed. */
static double shown_mean(const struct entry *entry)
{
    return entry->estimate.count > 0 ? round(1000 * entry->estimate.mean) : NAN;
}

void sheet_stress_highest(struct sheet *sheet)
{
    struct entry *row = sheet_row(sheet, sheet_rows(sheet) - 1);
    double highest = NAN, lowest = NAN;
    for (guint i = sheet->labels; i < sheet->headings->len; i++) {
        highest = fmax(highest, shown_mean(&row[i]));
        lowest = fmin(lowest, shown_mean(&row[i]));
    }
    for (guint i = sheet->labels; highest > lowest && i < sheet->headings->len; i++)
        if (shown_mean(&row[i]) == highest)
            row[i].tone = TONE_STRONG;
}
