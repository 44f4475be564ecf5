#include "coordinator/ledger.h"

#include <string.h>

#include "base/file.h"
#include "proto/hardware.h"

static void keep_result(struct ledger *ledger, const char *id, const char *result)
{
    int64_t task = graph_find(ledger->graph, id);
    if (task < 0)
        return;
    char *copy = g_strdup(result);
    g_free(ledger->results[task]);
    ledger->results[task] = copy;
}

static void replay(void *ledger, const struct journal_entry *record)
{
    if (strcmp(record->event, EVENT_DONE) == 0)
        keep_result(ledger, record->task, record->result);
}

static void consult_store(struct ledger *ledger, size_t task, bool files_wanted)
{
    g_autofree char *stored = store_result(ledger->store, ledger->graph->tasks[task]->id.text);
    if (stored && !ledger->results[task]) {
        ledger->results[task] = g_steal_pointer(&stored);
        ledger->borrowed[task] = true;
    } else if (!stored && files_wanted) {
        g_clear_pointer(&ledger->results[task], g_free);
    }
}

/* A task must run if it lacks a result and either reports it or feeds a task that must run. */
static void find_needs(struct ledger *ledger)
{
    const struct graph *graph = ledger->graph;
    g_autofree bool *reported = g_new0(bool, graph->task_count);
    g_autofree bool *awaited = g_new0(bool, graph->task_count);
    for (size_t i = 0; i < graph->row_count; i++)
        reported[graph->rows[i].task] = true;
    for (size_t i = graph->task_count; i-- > 0;) {
        const struct task *task = graph->tasks[i];
        if (task->flags & TASK_KEEPS_FILES)
            consult_store(ledger, i, awaited[i]);
        ledger->needed[i] = !ledger->results[i] && (reported[i] || awaited[i]);
        for (size_t p = 0; ledger->needed[i] && p < task->parent_count; p++)
            awaited[task->parents[p]] = true;
    }
}

struct ledger *ledger_read(const char *folder, const char *cache, const struct graph *graph,
                           GError **error)
{
    g_autoptr(Ledger) ledger = g_new0(struct ledger, 1);
    ledger->graph = graph;
    ledger->folder = g_canonicalize_filename(folder, NULL);
    ledger->store = store_create(ledger->folder, cache);
    ledger->results = g_new0(char *, graph->task_count);
    ledger->needed = g_new0(bool, graph->task_count);
    ledger->borrowed = g_new0(bool, graph->task_count);
    if (!journal_read(folder, replay, ledger, error))
        return NULL;
    find_needs(ledger);
    return g_steal_pointer(&ledger);
}

void ledger_destroy(struct ledger *ledger)
{
    if (!ledger)
        return;
    for (size_t i = 0; i < ledger->graph->task_count; i++)
        g_free(ledger->results[i]);
    g_free(ledger->results);
    g_free(ledger->needed);
    g_free(ledger->borrowed);
    journal_close(ledger->journal);
    store_destroy(ledger->store);
    g_free(ledger->folder);
    g_free(ledger);
}

bool ledger_begin(struct ledger *ledger, GError **error)
{
    if (!(ledger->journal = journal_open(ledger->folder, error)))
        return false;
    file_remove_tree(ledger->store->work);
    g_autoptr(json_t) session =
        json_pack("{sI ss so}", "start_ms", (json_int_t)g_get_real_time() / 1000, "version",
                  GROUNDWORK_VERSION, "hardware", hardware_describe());
    g_autoptr(json_t) borrowed = json_pack("{sb}", "cached", true);
    ledger_record(ledger, EVENT_SESSION, NULL, session, NULL);
    for (size_t i = 0; i < ledger->graph->task_count; i++) {
        const struct task *task = ledger->graph->tasks[i];
        if (ledger->borrowed[i])
            ledger_record(ledger, EVENT_DONE, task, borrowed, ledger->results[i]);
        else if (!ledger->needed[i] && !ledger->results[i])
            ledger_record(ledger, EVENT_SPARED, task, NULL, NULL);
    }
    return journal_commit(ledger->journal, error);
}

void ledger_record(struct ledger *ledger, const char *event, const struct task *task,
                   const json_t *details, const char *result)
{
    g_autofree char *text = details ? json_dumps(details, JSON_COMPACT) : NULL;
    journal_append(ledger->journal,
                   &(struct journal_entry){event, task ? task->id.text : "", text ? text : "",
                                           result ? result : ""});
    if (task && result)
        keep_result(ledger, task->id.text, result);
}
