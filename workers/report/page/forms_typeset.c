/* A table for a paper, in Markdown or LaTeX. */
#include "workers/report/page/escape.h"
#include "workers/report/page/forms.h"
#include "workers/report/page/phrasing.h"

enum { LONG_TABLE_ROWS = 40 };     /* a LaTeX table with more must break across pages */
enum { NARROW_TABLE_COLUMNS = 4 }; /* one with more takes both columns of a paper */

/* How Markdown and LaTeX differ. */
struct syntax {
    void (*escape)(GString *out, const char *text);
    const char *row_start, *between, *row_end, *strong_start, *strong_end;
    const char *stack_start, *aside_start, *aside_end, *stack_end; /* of an entry with asides */
};

static void append_entry(GString *out, const struct syntax *syntax, const struct entry *entry,
                         int seeds)
{
    struct phrasing phrasing = phrasing_of(entry, seeds);
    const char *asides[] = {entry->aside ? entry->aside : "", phrasing.counts, phrasing.paper};
    bool stacked = *asides[0] || *asides[1] || *asides[2];
    g_string_append(out, stacked ? syntax->stack_start : "");
    g_string_append(out, entry->tone == TONE_STRONG ? syntax->strong_start : "");
    syntax->escape(out, entry->text ? entry->text : phrasing.mean);
    g_string_append(out, entry->tone == TONE_STRONG ? syntax->strong_end : "");
    syntax->escape(out, phrasing.spread);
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
    if (phrasing_counts_seeds(sheet))
        g_string_append_printf(out, "%sn", syntax->between);
    g_string_append(out, syntax->row_end);
}

static void append_rows(GString *out, const struct syntax *syntax, const struct sheet *sheet)
{
    for (guint row = 0; row < sheet_rows(sheet); row++) {
        int seeds = phrasing_seeds(sheet, row);
        for (guint i = 0; i < sheet->headings->len; i++)
            append_entry(g_string_append(out, i ? syntax->between : syntax->row_start), syntax,
                         &sheet_row(sheet, row)[i], seeds);
        if (phrasing_counts_seeds(sheet))
            g_string_append_printf(out, "%s%d", syntax->between, seeds);
        g_string_append(out, syntax->row_end);
    }
}

void forms_append_markdown(GString *out, const struct sheet *sheet)
{
    static const struct syntax syntax = {
        escape_markdown, "| ", " | ", " |\n", "**", "**", "", " (", ")", ""};
    escape_markdown(g_string_append(out, "**"), sheet->title);
    escape_markdown(g_string_append(out, ".** "), sheet->caption);
    append_headings(g_string_append(out, "\n\n"), &syntax, sheet);
    for (guint i = 0; i < sheet->headings->len + phrasing_counts_seeds(sheet); i++)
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
void forms_append_latex(GString *out, const struct sheet *sheet)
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
    const char *last = sheet->prose ? ">{\\raggedright\\arraybackslash}p{0.4\\linewidth}"
                       : phrasing_counts_seeds(sheet) ? "r"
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
