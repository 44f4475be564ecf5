#include "coordinator/status.h"

#include <string.h>

#include "base/tree.h"
#include "coordinator/folder.h"
#include "coordinator/journal.h"

const char *const status_states[] = {"done", "running", "waiting", "failed", "blocked", NULL};

struct history {
    GHashTable *done; /* of ids */
    json_t *failures; /* of the last session: from ids to details */
    json_int_t retries;
};

static void replay(void *context, const struct journal_entry *record)
{
    struct history *history = context;
    if (strcmp(record->event, EVENT_SESSION) == 0)
        json_object_clear(history->failures);
    else if (strcmp(record->event, EVENT_DONE) == 0 || strcmp(record->event, EVENT_SPARED) == 0)
        g_hash_table_add(history->done, g_strdup(record->task));
    else if (strcmp(record->event, EVENT_FAILED) == 0)
        json_object_set_new(history->failures, record->task, json_loads(record->details, 0, NULL));
    else if (strcmp(record->event, EVENT_RETRIED) == 0)
        history->retries++;
}

/* Sets the task's `state`, and its `error` or what `running` says about it. */
static void judge(json_t *task, struct history *history, const json_t *running)
{
    const char *id = tree_text(task, "id"), *state = "waiting";
    json_t *failure = json_object_get(history->failures, id), *parent;
    size_t index;
    json_array_foreach (json_object_get(task, "parents"), index, parent)
        if (json_is_string(parent) && json_object_get(history->failures, json_string_value(parent)))
            state = "blocked";
    if (failure) {
        state = "failed";
        json_object_set(task, "error", json_object_get(failure, "error"));
    } else if (g_hash_table_contains(history->done, id)) {
        state = "done";
    } else if (json_object_get(running, id)) {
        state = "running";
        json_object_update(task, json_object_get(running, id));
    } else if (strcmp(state, "blocked") == 0) {
        json_object_set(history->failures, id, json_null()); /* which blocks its own children */
    }
    json_object_set_new(task, "state", json_string(state));
    json_object_del(task, "parents");
    json_object_del(task, "rows");
}

static json_t *read_tasks(const char *folder, const json_t *snapshot, json_int_t *retries,
                          GError **error)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) failures = json_object();
    struct history history = {done, failures, 0};
    if (!journal_read(folder, replay, &history, error))
        return NULL;
    *retries = history.retries;
    g_autoptr(json_t) running = json_object();
    size_t index, room = 0;
    json_t *attempt;
    json_array_foreach (json_object_get(snapshot, "running"), index, attempt)
        json_object_set(running, tree_text(attempt, "id"), attempt);

    json_t *tasks = json_array();
    g_autofree char *path = g_build_filename(folder, FOLDER_TASKS_FILE, NULL);
    g_autofree char *line = NULL;
    FILE *file = fopen(path, "re"); /* missing if the run was killed as it began */
    while (file && getline(&line, &room, file) > 0) {
        g_autoptr(json_t) task = json_loads(line, 0, NULL);
        if (json_is_object(task) && json_array_append(tasks, task) == 0)
            judge(task, &history, running);
    }
    if (file)
        fclose(file);
    return tasks;
}

json_t *status_snapshot(const char *folder, GError **error)
{
    if (!folder_check(folder, error))
        return NULL;
    bool was_live = folder_is_live(folder);
    g_autoptr(json_t) stored = tree_read(folder, FOLDER_STATUS_FILE, NULL);
    json_t *snapshot =
        json_is_object(stored) ? json_incref(stored) : json_pack("{ss}", "state", "running");
    if (was_live || folder_is_live(folder)) {
        json_object_set_new(snapshot, "state", json_string("running"));
    } else if (strcmp(tree_text(snapshot, "state"), "running") == 0) {
        json_object_set_new(snapshot, "state", json_string("dead"));
        json_object_set_new(snapshot, "workers", json_integer(0));
        json_object_del(snapshot, "running");
    }
    return snapshot;
}

json_t *status_tasks(const char *folder, GError **error)
{
    g_autoptr(json_t) snapshot = status_snapshot(folder, error);
    json_int_t retries;
    return snapshot ? read_tasks(folder, snapshot, &retries, error) : NULL;
}

static json_t *new_counts(void)
{
    json_t *counts = json_pack("{si}", "total", 0);
    for (const char *const *state = status_states; *state; state++)
        json_object_set_new(counts, *state, json_integer(0));
    return counts;
}

static void count(json_t *counts, const char *state)
{
    json_integer_set(json_object_get(counts, "total"), tree_int(counts, "total") + 1);
    json_integer_set(json_object_get(counts, state), tree_int(counts, state) + 1);
}

json_t *status_read(const char *folder, GError **error)
{
    g_autoptr(json_t) status = status_snapshot(folder, error);
    json_int_t retries = 0;
    g_autoptr(json_t) tasks = status ? read_tasks(folder, status, &retries, error) : NULL;
    if (!tasks)
        return NULL;
    json_t *all = new_counts(), *kinds = json_object(), *task;
    json_object_update_new(status, json_pack("{so so sI s[] s[]}", "tasks", all, "kinds", kinds,
                                             "retries", retries, "running", "failed"));
    size_t index;
    json_array_foreach (tasks, index, task) {
        const char *kind = tree_text(task, "kind"), *state = tree_text(task, "state");
        if (!json_object_get(kinds, kind))
            json_object_set_new(kinds, kind, new_counts());
        count(all, state);
        count(json_object_get(kinds, kind), state);
        if (strcmp(state, "running") == 0 || strcmp(state, "failed") == 0)
            json_array_append(json_object_get(status, state), task);
    }
    return g_steal_pointer(&status);
}
