#include "cli/runs/reporting.h"

#include <stdlib.h>
#include <string.h>

#include "coordinator/folder.h"
#include "coordinator/journal.h"
#include "coordinator/status.h"
#include "workers/report/results/explained.h"

static void replay(void *run, const struct journal_entry *record)
{
    bool failed = strcmp(record->event, EVENT_FAILED) == 0;
    if (strcmp(record->event, EVENT_SESSION) == 0)
        run_note_session(run);
    else if (strcmp(record->event, EVENT_DONE) == 0)
        run_note_done(run, record->task, record->details, record->result);
    else if (failed || strcmp(record->event, EVENT_RETRIED) == 0)
        run_note_failure(run, record->task, record->details, failed);
}

/* A run that reports on itself holds the folder's lock, and so would be taken for a live one. */
static struct run *read_run(const char *folder, bool own, GError **error)
{
    g_autoptr(json_t) snapshot =
        own ? tree_read(folder, FOLDER_STATUS_FILE, error) : status_snapshot(folder, error);
    struct run *run = snapshot ? run_open(folder, tree_text(snapshot, "state"), error) : NULL;
    if (run && journal_read(folder, replay, run, error)) {
        run_settle(run);
        return run;
    }
    run_destroy(run);
    return NULL;
}

static bool write_page(char *const *folders, bool own, struct report_request request,
                       struct report_counts *counts, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_destroy);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    if (!report_may_replace(request.path))
        return error_input(error,
                           "%s is not a report of Groundwork's, so it was left alone; 'groundwork "
                           "report' with --out writes the page elsewhere",
                           request.path);
    for (; *folders; folders++) {
        char *real = realpath(*folders, NULL);
        if (!real)
            return error_errno(error, ERROR_INPUT, *folders);
        if (!g_hash_table_add(seen, real))
            continue;
        struct run *run = !own && explained_is_in(*folders) ? explained_open(*folders, error)
                                                            : read_run(*folders, own, error);
        if (!run)
            return false;
        g_ptr_array_add(runs, run);
    }
    request.runs = runs;
    return report_write(&request, counts, error);
}

bool reporting_write(char *const *folders, struct report_request request,
                     struct report_counts *counts, GError **error)
{
    return write_page(folders, false, request, counts, error);
}

bool reporting_write_own(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, REPORT_FILE, NULL);
    return write_page((char *[]){(char *)folder, NULL}, true,
                      (struct report_request){.path = path, .target = REPORT_USUAL_TARGET}, NULL,
                      error);
}
