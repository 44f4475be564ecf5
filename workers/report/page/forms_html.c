/* A table on the page. */
#include "workers/report/page/escape.h"
#include "workers/report/page/forms.h"
#include "workers/report/page/phrasing.h"

static void append_tagged(GString *out, const char *opening, const char *text, const char *closing)
{
    if (!text || !*text)
        return;
    escape_html(g_string_append(out, opening), text);
    g_string_append(out, closing);
}

static void append_html_entry(GString *out, const struct entry *entry, int seeds)
{
    static const char *const openings[] = {"<td>", "<td class=strong>", "<td class=faint>",
                                           "<td class=warning>"};
    struct phrasing phrasing = phrasing_of(entry, seeds);
    g_string_append(out, openings[entry->estimate.missing > 0 ? TONE_WARNING : entry->tone]);
    escape_html(out, entry->text ? entry->text : phrasing.mean);
    append_tagged(out, "<i>", phrasing.spread, "</i>");
    append_tagged(out, "<small>", entry->aside, "</small>");
    append_tagged(out, "<small>", phrasing.counts, "</small>");
    append_tagged(out, "<small class=paper>", phrasing.paper, "</small>");
}

static void append_html_row(GString *out, const struct sheet *sheet, guint row)
{
    const struct entry *entries = sheet_row(sheet, row);
    bool repeated = row > 0; /* whether the labels so far are those of the row above */
    int seeds = phrasing_seeds(sheet, row);
    g_string_append(out, "<tr>");
    for (guint i = 0; i < sheet->labels; i++) {
        repeated = repeated && entries[i].text == sheet_row(sheet, row - 1)[i].text;
        escape_html(g_string_append(out, repeated ? "<th class=ditto>" : "<th>"), entries[i].text);
    }
    for (guint i = sheet->labels; i < sheet->headings->len; i++)
        append_html_entry(out, &entries[i], seeds);
    if (phrasing_counts_seeds(sheet))
        g_string_append_printf(out, "<td class=faint>%d", seeds);
}

guint forms_append_html(GString *out, const struct sheet *sheet, size_t room)
{
    size_t start = out->len;
    g_string_append(out, sheet->prose ? "<table class=prose><thead><tr>" : "<table><thead><tr>");
    for (guint i = 0; i < sheet->headings->len; i++)
        escape_html(g_string_append(out, "<th>"), sheet->headings->pdata[i]);
    g_string_append(out, phrasing_counts_seeds(sheet) ? "<th>n<tbody>" : "<tbody>");
    guint row = 0;
    for (; row < sheet_rows(sheet) && out->len - start < room; row++)
        append_html_row(out, sheet, row);
    g_string_append(out, "</table>");
    return row;
}
