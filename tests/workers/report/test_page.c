/* A page keeps to its allowance, says what it left out, and exports all of it. */
#include <string.h>

#include "base/file.h"
#include "tests/support/scratch_folder.h"
#include "workers/report/page/page.h"

enum { ALLOWANCE = 5000, ROWS = 5000 };

static struct sheet *long_sheet(void)
{
    struct sheet *sheet = sheet_create("../Many rows", "");
    sheet_add_heading(sheet, "number");
    for (int row = 0; row < ROWS; row++)
        sheet_add_text(sheet, sheet_format(sheet, "row %d", row));
    return sheet;
}

static void a_full_section_says_what_it_left_out_and_exports_it(void **state)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct export export = {.folder = *state, .names = names};
    struct page *page = page_create(&export);
    page_section(page, "Empty", "Nothing comes.", ALLOWANCE);
    page_open(page, "tabs", NULL);
    page_close(page);
    page_section(page, "Full", "", ALLOWANCE);
    page_sheet(page, long_sheet());
    page_open(page, "tab", "hidden label");
    page_printf(page, "hidden text");
    page_sheet(page, long_sheet());
    page_close(page);
    page_sheet(page, long_sheet());
    g_autoptr(GString) html = page_finish(page, "title");
    assert_no_error(export.error);
    assert_null(strstr(html->str, "Empty"));
    assert_null(strstr(html->str, "hidden label"));
    assert_null(strstr(html->str, "hidden text"));
    assert_null(strstr(html->str, "row 4999"));
    assert_non_null(strstr(html->str, " of this table's 5000 rows"));
    assert_non_null(strstr(html->str, "2 more parts are left out"));
    assert_int_equal(export.tables, 3);
    g_autofree char *last =
        file_read(scratch_folder_path(state, "tables/many-rows--3.csv"), 1 << 20, NULL, NULL);
    assert_non_null(last);
    assert_true(g_str_has_suffix(last, "\nrow 4999\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(a_full_section_says_what_it_left_out_and_exports_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
