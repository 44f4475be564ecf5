/* Tables in each of their forms, and text that must stay text in them. */
#include <math.h>
#include <string.h>

#include "tests/support/check.h"
#include "workers/report/page/escape.h"
#include "workers/report/page/forms.h"

enum { CSV, MARKDOWN, LATEX };

static struct sheet *make_sheet(const char *label)
{
    struct sheet *sheet = sheet_create("Scores", "Over seeds.");
    sheet->labels = 1;
    for (const char *const *heading = (const char *const[]){"rule", "a", "b", "c", NULL}; *heading;
         heading++)
        sheet_add_heading(sheet, *heading);
    sheet_add_text(sheet, label);
    sheet_add(sheet,
              (struct entry){.estimate = {0.91234, 0.01, 3, 0, 0}, .paper = {0.5, NAN, "Theirs."}});
    sheet_add(sheet, (struct entry){.estimate = {-0.25, 0.5, 2, 0, 1}});
    sheet_add(sheet, (struct entry){.estimate = {NAN, NAN, 0, 3, 3}});
    sheet_stress_highest(sheet);
    return sheet;
}

static char *written(int form, const char *label)
{
    struct sheet *sheet = make_sheet(label);
    GString *out = g_string_new(NULL);
    forms[form].append(out, sheet);
    sheet_destroy(sheet);
    return g_string_free(out, FALSE);
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in:\n%s", part, text);
}

static void csv_has_one_plain_value_a_cell(void **state)
{
    (void)state;
    g_autofree char *text = written(CSV, "=1+1, twice");
    assert_string_equal(text,
                        "rule,a,a std,a n,a missing,a paper,a paper std,b,b std,b n,b missing,"
                        "c,c std,c n,c missing\n"
                        "\"'=1+1, twice\",0.91234,0.01,3,0,0.5,,-0.25,0.5,2,1,,,0,3\n");
}

static void markdown_and_latex_mark_what_is_missing(void **state)
{
    (void)state;
    g_autofree char *markdown = written(MARKDOWN, "a|b *c* <i> snake_case _x_");
    assert_holds(markdown,
                 "| a\\|b \\*c\\* \\<i\\> snake_case \\_x\\_ | **0.912** ± 0.010 (paper 0.500) | "
                 "−0.250 ± 0.500 († 2 of 3) | failed | 3 |\n");
    g_autofree char *latex = written(LATEX, "[a] & 5% \\b");
    assert_holds(latex, "\\midrule\n{[}a{]} \\& 5\\% \\textbackslash{}b & ");
    assert_holds(latex, "\\textbf{0.912} $\\pm$ 0.010\\\\{\\scriptsize paper 0.500}");
    assert_holds(latex, "\\dag{} 2 of 3}\\end{tabular} & failed & 3 \\\\\n\\bottomrule");
    assert_holds(latex, "Theirs.");
}

static char *random_text(GRand *random)
{
    static const char *const pieces[] = {"<",  ">",    "&", "\"", "'", "\\", "{",     "}",
                                         "$",  "%",    "#", "_",  "^", "~",  "|",     "\n",
                                         "\r", "\x01", "a", " ",  "é", "字", "&amp;", "]]>"};
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 1, 12); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, FALSE);
}

static void gather_text(GMarkupParseContext *context, const char *text, gsize size, void *out,
                        GError **error)
{
    (void)context;
    (void)error;
    g_string_append_len(out, text, (gssize)size);
}

static void any_text_reads_back_from_markup(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        g_autofree char *text = random_text(random);
        g_autoptr(GString) markup = g_string_new("<a b=\"");
        g_autoptr(GString) read = g_string_new(NULL);
        escape_html(markup, text);
        escape_html(g_string_append(markup, "\">"), text);
        g_string_append(markup, "</a>");
        GMarkupParser parser = {.text = gather_text};
        g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, read, NULL);
        assert_true(g_markup_parse_context_parse(context, markup->str, -1, NULL));
        assert_string_equal(read->str, g_strdelimit(text, "\r\x01", ' '));
    }
}

static void no_text_breaks_out_of_its_cell(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GRegex) safe_markdown =
        g_regex_new("^(\\\\[[:punct:]]|[^\\\\|<>$&\\n\\r])*$", G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GRegex) safe_latex =
        g_regex_new("^(\\\\[#$%&_{}]|\\\\text[a-z]+\\{\\}|\\\\texttt\\{\\\\char34\\}|\\{\\]\\}|"
                    "\\\\ifdefined\\\\Umathcode 字\\\\else U\\+5B57\\\\fi\\{\\}|[a-z é;'])*$",
                    G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    for (int i = 0; i < 2000; i++) {
        g_autofree char *text = random_text(random);
        g_autoptr(GString) out = g_string_new(NULL);
        escape_markdown(out, text);
        assert_true(g_regex_match(safe_markdown, out->str, 0, NULL));
        escape_latex(g_string_truncate(out, 0), text);
        assert_true(g_regex_match(safe_latex, out->str, 0, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_has_one_plain_value_a_cell),
        cmocka_unit_test(markdown_and_latex_mark_what_is_missing),
        cmocka_unit_test(any_text_reads_back_from_markup),
        cmocka_unit_test(no_text_breaks_out_of_its_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
