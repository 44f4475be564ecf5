#include "workers/report/page/forms.h"

#include <math.h>
#include <string.h>

#include "logic/text.h"
#include "workers/report/page/escape.h"

enum { LONG_TABLE_ROWS = 40 };     /* a LaTeX table with more must break across pages */
enum { NARROW_TABLE_COLUMNS = 4 }; /* one with more takes both columns of a paper */

struct wording {
    char mean[40], spread[40], counts[48], paper[48];
};

static void spell(char *text, size_t size, const char *before, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, fabs(number) < 1e9 ? "%.3f" : "%.3g", fabs(number));
    if (!isnan(number))
        g_snprintf(text, size, "%s%s%s", before, number <= -0.0005 ? "−" : "", digits);
}

/* `seeds` is the row's count, which an entry repeats only if its own differs. */
static struct wording word(const struct entry *entry, int seeds)
{
    struct wording wording = {"", "", "", ""};
    struct estimate estimate = entry->estimate;
    if (entry->paper.note)
        spell(wording.paper, sizeof wording.paper, "paper ", entry->paper.mean);
    if (estimate.count == 0) {
        if (estimate.missing > 0)
            g_strlcpy(wording.mean, estimate.failed > 0 ? "failed" : "missing",
                      sizeof wording.mean);
        return wording;
    }
    spell(wording.mean, sizeof wording.mean, "", estimate.mean);
    spell(wording.spread, sizeof wording.spread, " ± ", estimate.deviation);
    if (estimate.missing > 0)
        g_snprintf(wording.counts, sizeof wording.counts, "† %d of %d%s", estimate.count,
                   estimate.count + estimate.missing, estimate.failed > 0 ? ", some failed" : "");
    else if (estimate.count != seeds)
        g_snprintf(wording.counts, sizeof wording.counts, "n = %d", estimate.count);
    return wording;
}

static int seeds_of(const struct sheet *sheet, guint row)
{
    const struct entry *entries = sheet_row(sheet, row);
    int seeds = 0;
    for (guint i = 0; i < sheet->headings->len; i++)
        seeds = MAX(seeds, entries[i].estimate.count + entries[i].estimate.missing);
    return seeds;
}

static bool is_numeric(const struct sheet *sheet, guint column)
{
    return sheet_rows(sheet) > 0 && !sheet_row(sheet, 0)[column].text;
}

static bool counts_seeds(const struct sheet *sheet)
{
    bool numeric = false;
    for (guint i = 0; i < sheet->headings->len; i++)
        numeric |= is_numeric(sheet, i);
    return numeric && !sheet->unrepeated;
}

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
    struct wording wording = word(entry, seeds);
    g_string_append(out, openings[entry->estimate.missing > 0 ? TONE_WARNING : entry->tone]);
    escape_html(out, entry->text ? entry->text : wording.mean);
    append_tagged(out, "<i>", wording.spread, "</i>");
    append_tagged(out, "<small>", entry->aside, "</small>");
    append_tagged(out, "<small>", wording.counts, "</small>");
    append_tagged(out, "<small class=paper>", wording.paper, "</small>");
}

static void append_html_row(GString *out, const struct sheet *sheet, guint row)
{
    const struct entry *entries = sheet_row(sheet, row);
    bool repeated = row > 0; /* whether the labels so far are those of the row above */
    int seeds = seeds_of(sheet, row);
    g_string_append(out, "<tr>");
    for (guint i = 0; i < sheet->labels; i++) {
        repeated = repeated && entries[i].text == sheet_row(sheet, row - 1)[i].text;
        escape_html(g_string_append(out, repeated ? "<th class=ditto>" : "<th>"), entries[i].text);
    }
    for (guint i = sheet->labels; i < sheet->headings->len; i++)
        append_html_entry(out, &entries[i], seeds);
    if (counts_seeds(sheet))
        g_string_append_printf(out, "<td class=faint>%d", seeds);
}

guint forms_append_html(GString *out, const struct sheet *sheet, size_t room)
{
    size_t start = out->len;
    g_string_append(out, sheet->prose ? "<table class=prose><thead><tr>" : "<table><thead><tr>");
    for (guint i = 0; i < sheet->headings->len; i++)
        escape_html(g_string_append(out, "<th>"), sheet->headings->pdata[i]);
    g_string_append(out, counts_seeds(sheet) ? "<th>n<tbody>" : "<tbody>");
    guint row = 0;
    for (; row < sheet_rows(sheet) && out->len - start < room; row++)
        append_html_row(out, sheet, row);
    g_string_append(out, "</table>");
    return row;
}

/* How Markdown and LaTeX differ. */
struct syntax {
    void (*escape)(GString *out, const char *text);
    const char *row_start, *between, *row_end, *strong_start, *strong_end;
    const char *stack_start, *aside_start, *aside_end, *stack_end; /* of an entry with asides */
};

static void append_entry(GString *out, const struct syntax *syntax, const struct entry *entry,
                         int seeds)
{
    struct wording wording = word(entry, seeds);
    const char *asides[] = {entry->aside ? entry->aside : "", wording.counts, wording.paper};
    bool stacked = *asides[0] || *asides[1] || *asides[2];
    g_string_append(out, stacked ? syntax->stack_start : "");
    g_string_append(out, entry->tone == TONE_STRONG ? syntax->strong_start : "");
    syntax->escape(out, entry->text ? entry->text : wording.mean);
    g_string_append(out, entry->tone == TONE_STRONG ? syntax->strong_end : "");
    syntax->escape(out, wording.spread);
    for (size_t i = 0; i < G_N_ELEMENTS(asides); i++)
        if (*asides[i]) {
            syntax->escape(g_string_append(out, syntax->aside_start), asides[i]);
            g_string_append(out, syntax->aside_end);
        }
    g_string_append(out, stacked ? syntax->stack_end : "");
}

static void append_headings(GString *out, const struct syntax *syntax, const struct sheet *sheet)
{
    for (guint i = 0; i < sheet->headings->len; i++)
        syntax->escape(g_string_append(out, i ? syntax->between : syntax->row_start),
                       sheet->headings->pdata[i]);
    if (counts_seeds(sheet))
        g_string_append_printf(out, "%sn", syntax->between);
    g_string_append(out, syntax->row_end);
}

static void append_rows(GString *out, const struct syntax *syntax, const struct sheet *sheet)
{
    for (guint row = 0; row < sheet_rows(sheet); row++) {
        int seeds = seeds_of(sheet, row);
        for (guint i = 0; i < sheet->headings->len; i++)
            append_entry(g_string_append(out, i ? syntax->between : syntax->row_start), syntax,
                         &sheet_row(sheet, row)[i], seeds);
        if (counts_seeds(sheet))
            g_string_append_printf(out, "%s%d", syntax->between, seeds);
        g_string_append(out, syntax->row_end);
    }
}

static void append_markdown(GString *out, const struct sheet *sheet)
{
    static const struct syntax syntax = {
        escape_markdown, "| ", " | ", " |\n", "**", "**", "", " (", ")", ""};
    escape_markdown(g_string_append(out, "**"), sheet->title);
    escape_markdown(g_string_append(out, ".** "), sheet->caption);
    append_headings(g_string_append(out, "\n\n"), &syntax, sheet);
    for (guint i = 0; i < sheet->headings->len + counts_seeds(sheet); i++)
        g_string_append(out, "|---");
    append_rows(g_string_append(out, "|\n"), &syntax, sheet);
    for (guint i = 0; i < sheet->notes->len; i++) {
        escape_markdown(g_string_append_c(out, '\n'), sheet->notes->pdata[i]);
        g_string_append_c(out, '\n');
    }
}

static void append_latex_caption(GString *out, const struct sheet *sheet)
{
    escape_latex(g_string_append(out, "\\caption{"), sheet->title);
    escape_latex(g_string_append(out, ". "), sheet->caption);
    for (guint i = 0; i < sheet->notes->len; i++)
        escape_latex(g_string_append_c(out, ' '), sheet->notes->pdata[i]);
    g_string_append_c(out, '}');
}

/* A short table is scaled down if it is wider than the line, and never up. */
static void append_latex(GString *out, const struct sheet *sheet)
{
    static const struct syntax syntax = {escape_latex,
                                         "",
                                         " & ",
                                         " \\\\\n",
                                         "\\textbf{",
                                         "}",
                                         "\\begin{tabular}[t]{@{}l@{}}",
                                         "\\\\{\\scriptsize ",
                                         "}",
                                         "\\end{tabular}"};
    bool breaks = sheet_rows(sheet) > LONG_TABLE_ROWS;
    const char *environment = sheet->headings->len > NARROW_TABLE_COLUMNS ? "table*" : "table";
    g_autofree char *columns = g_strnfill(sheet->headings->len - sheet->prose, 'l');
    const char *last = sheet->prose          ? ">{\\raggedright\\arraybackslash}p{0.4\\linewidth}"
                       : counts_seeds(sheet) ? "r"
                                             : "";
    if (breaks) {
        g_string_append_printf(out,
                               "%% Needs \\usepackage{array,booktabs,longtable}\n"
                               "{\\footnotesize\\setlength{\\tabcolsep}{3pt}\n"
                               "\\begin{longtable}{%s%s}\n",
                               columns, last);
        append_latex_caption(out, sheet);
        append_headings(g_string_append(out, " \\\\\n\\toprule\n"), &syntax, sheet);
        g_string_append(out, "\\midrule\n\\endfirsthead");
    } else {
        g_string_append_printf(out,
                               "%% Needs \\usepackage{array,booktabs,graphicx}\n"
                               "\\begin{%s}\n\\centering\\small\n",
                               environment);
        append_latex_caption(out, sheet);
        g_string_append_printf(out,
                               "\n\\smallskip\n"
                               "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}"
                               "{!}{%%\n\\begin{tabular}{%s%s}",
                               columns, last);
    }
    append_headings(g_string_append(out, "\n\\toprule\n"), &syntax, sheet);
    append_rows(g_string_append(out, breaks ? "\\midrule\n\\endhead\n" : "\\midrule\n"), &syntax,
                sheet);
    if (breaks)
        g_string_append(out, "\\bottomrule\n\\end{longtable}}\n");
    else
        g_string_append_printf(out, "\\bottomrule\n\\end{tabular}}\n\\end{%s}\n", environment);
}

/* In CSV a column of the table becomes several, so that each cell holds one plain value. */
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
    if (is_numeric(sheet, column) && !sheet->unrepeated)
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

static void append_csv(GString *out, const struct sheet *sheet)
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

const struct form forms[3] = {{"CSV", "csv", append_csv},
                              {"Markdown", "md", append_markdown},
                              {"LaTeX", "tex", append_latex}};
