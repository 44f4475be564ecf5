/* The journal keeps every whole record, wherever it was torn or damaged. */
#include "tests/support/scratch_folder.h"

#include "base/file.h"
#include "coordinator/journal.h"

static void append(const char *folder, const char *task)
{
    struct journal *journal = journal_open(folder, NULL);
    journal_append(journal, &(struct journal_entry){EVENT_DONE, task, "{}", "{\"a\":1}"});
    assert_true(journal_commit(journal, NULL));
    journal_close(journal);
}

static void note_task(void *tasks, const struct journal_entry *record)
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

static void damage_costs_only_the_damaged_record(void **state)
{
    const char *folder = *state, *path = scratch_folder_path(state, "journal");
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
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_folder_test(damage_costs_only_the_damaged_record)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
