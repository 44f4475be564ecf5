#include "workers/report/page/phrasing.h"

#include <math.h>

static void spell(char *text, size_t size, const char *before, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, fabs(number) < 1e9 ? "%.3f" : "%.3g", fabs(number));
    if (!isnan(number))
        g_snprintf(text, size, "%s%s%s", before, number <= -0.0005 ? "−" : "", digits);
}

struct phrasing phrasing_of(const struct entry *entry, int seeds)
{
    struct phrasing phrasing = {"", "", "", ""};
    struct estimate estimate = entry->estimate;
    if (entry->paper.note)
        spell(phrasing.paper, sizeof phrasing.paper, "paper ", entry->paper.mean);
    if (estimate.count == 0) {
        if (estimate.missing > 0)
            g_strlcpy(phrasing.mean, estimate.failed > 0 ? "failed" : "missing",
                      sizeof phrasing.mean);
        return phrasing;
    }
    spell(phrasing.mean, sizeof phrasing.mean, "", estimate.mean);
    spell(phrasing.spread, sizeof phrasing.spread, " ± ", estimate.deviation);
    if (estimate.missing > 0)
        g_snprintf(phrasing.counts, sizeof phrasing.counts, "† %d of %d%s", estimate.count,
                   estimate.count + estimate.missing, estimate.failed > 0 ? ", some failed" : "");
    else if (estimate.count != seeds)
        g_snprintf(phrasing.counts, sizeof phrasing.counts, "n = %d", estimate.count);
    return phrasing;
}

int phrasing_seeds(const struct sheet *sheet, guint row)
{
    const struct entry *entries = sheet_row(sheet, row);
    int seeds = 0;
    for (guint i = 0; i < sheet->headings->len; i++)
        seeds = MAX(seeds, entries[i].estimate.count + entries[i].estimate.missing);
    return seeds;
}

bool phrasing_is_numeric(const struct sheet *sheet, guint column)
{
    return sheet_rows(sheet) > 0 && !sheet_row(sheet, 0)[column].text;
}

bool phrasing_counts_seeds(const struct sheet *sheet)
{
    bool numeric = false;
    for (guint i = 0; i < sheet->headings->len; i++)
        numeric |= phrasing_is_numeric(sheet, i);
    return numeric && !sheet->unrepeated;
}
