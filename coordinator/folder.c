#include "coordinator/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/tree.h"
#include "proto/hardware.h"

#define LOCK_FILE "lock"

/* A coordinator rewrites its status every second. */
enum { FRESH_SECONDS = 10, WATCH_SECONDS = 3 };

bool folder_check(const char *folder, GError **error)
{
    if (!file_exists_in(folder, FOLDER_RUN_FILE))
        return error_input(error, "%s: not a run folder (it has no %s)", folder, FOLDER_RUN_FILE);
    g_autoptr(json_t) run = tree_read(folder, FOLDER_RUN_FILE, error);
    if (run && tree_int(run, "format") != FOLDER_FORMAT)
        return error_input(error, "%s/%s: the folder has format %d, and this program reads only %d",
                           folder, FOLDER_RUN_FILE, tree_int(run, "format"), FOLDER_FORMAT);
    return run != NULL;
}

bool folder_check_name(const char *folder, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    return (*folder && g_utf8_validate(absolute, -1, NULL)) ||
           error_input(error, "'%s': a folder's path must be UTF-8 and not empty", folder);
}

bool folder_check_usable(const char *folder, GError **error)
{
    static const char *const ours[] = {
        "results.csv",  "rules.csv",       "journal",          "job.json",
        "contact.json", FOLDER_TASKS_FILE, FOLDER_STATUS_FILE, NULL};
    if (!folder_check_name(folder, error))
        return false;
    if (file_exists_in(folder, FOLDER_RUN_FILE))
        return folder_check(folder, error);
    for (const char *const *name = ours; *name; name++)
        if (file_exists_in(folder, *name))
            return error_input(error,
                               "%s is not a run folder, and a run would overwrite its %s; choose "
                               "another with --out",
                               folder, *name);
    return true;
}

/* When a coordinator on another host last wrote its status, if that was a moment ago; else 0.
 * Some cluster file systems keep locks within a node, so the lock alone cannot tell. */
static double remote_pulse(const char *folder)
{
    g_autoptr(json_t) status = tree_read(folder, FOLDER_STATUS_FILE, NULL);
    double updated = tree_real(status, "updated");
    bool fresh = (double)g_get_real_time() / G_USEC_PER_SEC - updated < FRESH_SECONDS;
    return fresh && strcmp(tree_text(status, "state"), "running") == 0 &&
                   strcmp(tree_text(status, "host"), g_get_host_name()) != 0
               ? updated
               : 0;
}

static bool is_live_elsewhere(const char *folder)
{
    double before = remote_pulse(folder);
    if (before == 0)
        return false;
    g_usleep((gulong)WATCH_SECONDS * G_USEC_PER_SEC);
    return remote_pulse(folder) > before;
}

int folder_lock(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, LOCK_FILE, NULL);
    int descriptor = -1;
    if (g_mkdir_with_parents(folder, 0777) != 0 ||
        (descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0) {
        error_errno(error, ERROR_INPUT, folder);
        return -1;
    }
    struct flock lock = {.l_type = F_WRLCK};
    bool taken = fcntl(descriptor, F_OFD_SETLK, &lock) == 0;
    if (!taken && errno != EAGAIN && errno != EACCES)
        error_input(error, "%s: this file system cannot lock files (%s); choose another with --out",
                    folder, g_strerror(errno));
    else if (!taken || is_live_elsewhere(folder))
        error_input(error,
                    "%s: another coordinator is running in this folder; add to it with "
                    "'groundwork worker --join'",
                    folder);
    else
        return descriptor;
    close(descriptor);
    return -1;
}

bool folder_is_live(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LOCK_FILE, NULL);
    struct flock lock = {.l_type = F_RDLCK};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool locked = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(descriptor);
    return locked || remote_pulse(folder) > 0;
}

static bool write_tasks(const char *folder, const struct graph *graph, GError **error)
{
    g_autofree json_t **rows = g_new0(json_t *, graph->task_count);
    for (size_t i = 0; i < graph->row_count; i++) {
        json_t **list = &rows[graph->rows[i].task];
        json_array_append(*list = *list ? *list : json_array(), graph->rows[i].cells);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < graph->task_count; i++) {
        const struct task *task = graph->tasks[i];
        json_t *parents = json_array();
        for (size_t p = 0; p < task->parent_count; p++)
            json_array_append_new(parents, json_string(graph->tasks[task->parents[p]]->id.text));
        g_autoptr(json_t) line =
            json_pack("{ss ss so so so*}", "id", task->id.text, "kind", task->kind, "label",
                      tree_string(task->label), "parents", parents, "rows", rows[i]);
        tree_append_line(text, line, JSON_COMPACT);
    }
    g_autofree char *path = g_build_filename(folder, FOLDER_TASKS_FILE, NULL);
    return file_write(path, text->str, text->len, error);
}

bool folder_describe(const char *folder, const struct graph *graph, json_t *about, GError **error)
{
    g_autoptr(json_t) earlier = tree_read(folder, FOLDER_RUN_FILE, NULL);
    g_autoptr(json_t) run = json_pack("{si ss so}", "format", FOLDER_FORMAT, "version",
                                      GROUNDWORK_VERSION, "hardware", hardware_describe());
    json_object_update(run, about);
    json_t *digest = json_string(graph_digest(graph).text);
    bool listed = json_equal(digest, json_object_get(earlier, "graph")) &&
                  file_exists_in(folder, FOLDER_TASKS_FILE);
    /* run.json comes first, as it marks the folder as ours, but vouches for the list only after. */
    bool written = listed || (tree_write(folder, FOLDER_RUN_FILE, run, error) &&
                              write_tasks(folder, graph, error));
    json_object_set_new(run, "graph", digest);
    return written && tree_write(folder, FOLDER_RUN_FILE, run, error);
}
