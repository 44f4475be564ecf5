/* CSV files as people save them, and what their cells mean. */
#include <string.h>

#include "base/rng.h"
#include "tests/support/scratch_folder.h"
#include "workers/data/readers/cells.h"
#include "workers/data/tabular.h"

static struct tabular *read_text(void **state, const char *text, const char *encoding,
                                 GError **error)
{
    return tabular_read(scratch_folder_write(state, "t.csv", text, strlen(text)), encoding, error);
}

static void every_spelling_gives_the_same_table(void **state)
{
    const char *spellings[] = {
        "file,site,size\na,caf\xc3\xa9,1\nb,,2\n",
        "\357\273\277file;site;size\r\na;caf\xc3\xa9;1\r\nb;;2",
        "file\tsite\tsize\r\"a\"\t\"cafe\xcc\x81\"\t1\rb\t\t2\r",
        "sep=|\nfile | site | size\n\na | caf\xc3\xa9\xc2\xa0 | 1\n||\nb | | 2\n\n",
        "Export of May,,,\nby,me,,\n,,,\nFile,Site,Size,\na,caf\xc3\xa9,1,\nb,,2,\n",
        "# one, two, three\nfile,site,size\na,caf\xc3\xa9,1\nfile,site,size\nb,,2\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Tabular) table = read_text(state, spellings[i], NULL, &error);
        assert_no_error(error);
        assert_true(tabular_rows(table) == 2 && tabular_columns(table) == 3);
        assert_int_equal(tabular_find(table, "file"), 0);
        assert_string_equal(tabular_cell(table, 0, 1), "caf\xc3\xa9");
        assert_string_equal(tabular_cell(table, 1, 1), "");
        assert_string_equal(tabular_cell(table, 1, 2), "2");
    }
    g_autoptr(Tabular) table = read_text(state, "a,b\n1,caf\xe9\n", "windows-1252", NULL);
    assert_string_equal(tabular_cell(table, 0, 1), "caf\xc3\xa9");
}

static void row_numbers_may_stand_last_without_a_name(void **state)
{
    g_autoptr(Tabular) table = read_text(state, "a,b,\n0,0,0\n1,0,1\n", NULL, NULL);
    assert_true(table && tabular_rows(table) == 2 && tabular_columns(table) == 3);
    assert_int_equal(tabular_find(table, "b"), 1);
}

static void quoted_cells_come_back(void **state)
{
    enum { ROWS = 130, COLUMNS = 3 };
    struct rng rng = rng_keyed(1, 0, 0);
    for (const char *separator = ",;\t|"; *separator; separator++) {
        char cells[ROWS * COLUMNS][8] = {0};
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "a%cb%cc\n", *separator, *separator);
        for (int i = 0; i < ROWS * COLUMNS; i++) {
            for (int j = 0; j < 7; j++)
                cells[i][j] = (char)(j % 6 ? "ab,;\t|\"\n "[rng_below(&rng, 9)] : 'x');
            g_autoptr(GString) cell = g_string_new(cells[i]);
            g_string_replace(cell, "\"", "\"\"", 0);
            g_string_append_printf(text, "\"%s\"%c", cell->str,
                                   (i + 1) % COLUMNS ? *separator : '\n');
        }
        g_autoptr(Tabular) table = read_text(state, text->str, NULL, NULL);
        assert_int_equal(tabular_rows(table), ROWS);
        for (int i = 0; i < ROWS * COLUMNS; i++)
            assert_string_equal(tabular_cell(table, i / COLUMNS, i % COLUMNS), cells[i]);
    }
}

static void faults_name_their_line(void **state)
{
    const char *cases[][2] = {
        {"\n\n", "t.csv: the file is empty"},
        {"a,b,A\n1,2,3\n", "t.csv:1: two columns are named 'A'"},
        {"a,b,c\r\n1,\"x\r\ny\",3\r\n4,5\r\n", "t.csv:4: 2 cells, but the header has 3"},
        {"a,b\n1,2\n3,4,5\n", "t.csv:3: 3 cells"},
        {"a,b\n1,2\n3,5\" wide\n", "t.csv:3: a stray quotation mark"},
        {"a,b\n1,2\n3,\"open\n4,5\n", "t.csv:3: a quotation mark is never closed"},
        {"a,b\n1,caf\xe9\n", "t.csv:2: the text is not in the encoding UTF-8"},
    };
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_null(read_text(state, cases[i][0], NULL, &error));
        assert_error_says(&error, cases[i][1]);
    }
    g_autoptr(GString) wide = g_string_new(NULL);
    for (int i = 0; i <= TABULAR_MAX_COLUMNS; i++)
        g_string_append_printf(wide, "c%d,", i);
    assert_null(read_text(state, wide->str, NULL, &error));
    assert_error_says(&error, "more than 1024 columns");
}

static void numbers_are_plain_or_refused(G_GNUC_UNUSED void **state)
{
    double number;
    assert_true(cell_number("-1.5e2", '.', &number) && number == -150);
    assert_true(cell_number("1,5", ',', &number) && number == 1.5);
    assert_true(cell_has_decimal_comma("0,125") && !cell_has_decimal_comma("1,250"));
    const char *nearly[] = {"1,250", "12%", "$5", "(3)", "1 000", "12 mm", "2.5kg", "1.2.3"};
    for (size_t i = 0; i < G_N_ELEMENTS(nearly); i++)
        assert_true(cell_looks_numeric(nearly[i]) && !cell_number(nearly[i], '.', &number));
    const char *words[] = {"0x10", "inf", "10-20", "3d", "2024-05-01", "e", "1e999"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        assert_false(cell_looks_numeric(words[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(every_spelling_gives_the_same_table),
        scratch_folder_test(row_numbers_may_stand_last_without_a_name),
        scratch_folder_test(quoted_cells_come_back),
        scratch_folder_test(faults_name_their_line),
        cmocka_unit_test(numbers_are_plain_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
