/* The journal keeps every whole record, wherever it was torn or damaged. */
#include "tests/support/check.h"

#include "base/file.h"
#include "coordinator/journal.h"
#include "coordinator/store.h"

static void append(const char *folder, const char *task)
{
    struct journal *journal = journal_open(folder, NULL);
    journal_append(journal, &(struct record){EVENT_DONE, task, "{}", "{\"a\":1}"});
    assert_true(journal_commit(journal, NULL));
    journal_close(journal);
}

static void note_task(void *tasks, const struct record *record)
{
    assert_string_equal(record->result, "{\"a\":1}");
    g_string_append(tasks, record->task);
}

static void assert_holds(const char *folder, const char *expected)
{
    g_autoptr(GString) tasks = g_string_new(NULL);
    assert_true(journal_read(folder, note_task, tasks, NULL));
    assert_string_equal(tasks->str, expected);
}

static void damage_costs_only_the_damaged_record(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = g_dir_make_tmp("journal-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "journal", NULL);
    assert_holds(folder, "");
    append(folder, "a");
    append(folder, "b");
    size_t size;
    g_autofree char *whole = file_read(path, 1000, &size, NULL);
    for (size_t kept = 0; kept <= size; kept++) {
        assert_true(file_write(path, whole, kept, NULL));
        append(folder, "c");
        assert_holds(folder, kept == size ? "abc" : kept >= size / 2 ? "ac" : "c");
    }
    for (size_t at = 0; at < size / 2 - 1; at++) {
        whole[at] ^= 1;
        assert_true(file_write(path, whole, size, NULL));
        assert_holds(folder, "b");
        whole[at] ^= 1;
    }
    store_discard(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(damage_costs_only_the_damaged_record)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
