#include "base/file.h"
#include "base/tree.h"
#include "tests/support/scratch_folder.h"

static const char *put(void **state, const char *text)
{
    return scratch_folder_write(state, "a.json", text, strlen(text));
}

static void a_saved_tree_is_read_back(void **state)
{
    g_autoptr(json_t) tree = json_pack("{so si}", "name", tree_string("caf\xe9"), "count", 3);
    assert_true(tree_write(*state, "deep/a.json", tree, NULL));
    assert_true(file_exists_in(*state, "deep/a.json"));
    g_autoptr(json_t) read = tree_read(*state, "deep/a.json", NULL);
    assert_string_equal(tree_text(read, "name"), "caf\xef\xbf\xbd");
    assert_int_equal(tree_int(read, "count"), 3);
}

static void a_byte_order_mark_is_passed_over(void **state)
{
    g_autoptr(json_t) tree = tree_load(put(state, "\xef\xbb\xbf{\"on\": true}"), 99, 0, NULL);
    assert_true(tree_flag(tree, "on"));
}

static void faults_name_the_file_and_place(void **state)
{
    GError *error = NULL;
    assert_null(tree_load(put(state, "{\n,}"), 99, 0, &error));
    assert_error_says(&error, "a.json:2:1: not UTF-8 JSON");
    assert_null(tree_load(put(state, "[1, 2]"), 5, 0, &error));
    assert_error_says(&error, "over the limit");
    assert_false(tree_write(*state, "b.json", NULL, &error));
    assert_error_says(&error, "b.json: a path");
    assert_false(file_exists_in(*state, "b.json"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(a_saved_tree_is_read_back),
        scratch_folder_test(a_byte_order_mark_is_passed_over),
        scratch_folder_test(faults_name_the_file_and_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
