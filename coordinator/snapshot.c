/* What a running coordinator shows: the progress line, remarks, and status.json. */
#include <stdio.h>

#include "base/tree.h"
#include "coordinator/folder.h"
#include "coordinator/session.h"
#include "proto/process.h"

void snapshot_remark(struct session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress_clear(&session->progress);
    fprintf(stderr, "groundwork: %s\n", text);
}

/* The attempts that workers are busy with, node by node. */
static GPtrArray *active_attempts(const struct session *session)
{
    GPtrArray *active = g_ptr_array_new();
    for (guint n = 0; n < session->nodes->len; n++) {
        const struct node *node = session->nodes->pdata[n];
        for (guint w = 0; w < node->workers->len; w++) {
            struct worker *worker = node->workers->pdata[w];
            if (worker->attempts.length > 0)
                g_ptr_array_add(active, g_queue_peek_head(&worker->attempts));
        }
    }
    return active;
}

/* Of the estimated cost that was left when this session began. */
static double share_done(const struct session *session, const GPtrArray *active)
{
    double left = board_cost_left(session->board);
    for (guint i = 0; i < active->len; i++) {
        const struct attempt *attempt = active->pdata[i];
        left -= attempt->share * session->graph->tasks[attempt->task]->cost;
    }
    return session->total_cost > 0 ? CLAMP(1 - left / session->total_cost, 0, 1) : 1;
}

void snapshot_show(struct session *session)
{
    g_autoptr(GPtrArray) active = active_attempts(session);
    const struct attempt *first = active->len > 0 ? active->pdata[0] : NULL;
    g_autofree char *note = g_strdup_printf(
        "%zu/%zu tasks, %s", board_count(session->board, TASK_DONE), session->graph->task_count,
        first ? session->graph->tasks[first->task]->label : "waiting for workers");
    progress_update(&session->progress, share_done(session, active), note);
}

static void summarise(struct session *session)
{
    struct run_summary *summary = &session->summary;
    summary->failed = board_count(session->board, TASK_FAILED);
    summary->blocked = board_count(session->board, TASK_BLOCKED);
    summary->seconds = process_now() - session->request->started;
    summary->own_cpu = process_cpu_seconds() - session->cpu_before;
    double capacity = MAX(summary->workers, 1) * MAX(summary->seconds, 1e-6);
    summary->busy = (session->task_cpu + process_cpu_seconds()) / capacity;
    summary->occupied = session->task_seconds / capacity;
}

static json_t *describe_running(const struct session *session, const GPtrArray *active)
{
    json_t *running = json_array();
    for (guint i = 0; i < active->len; i++) {
        const struct attempt *attempt = active->pdata[i];
        json_array_append_new(running, json_pack("{ss ss si sf sf}", "id",
                                                 session->graph->tasks[attempt->task]->id.text,
                                                 "worker", attempt->worker->name, "cores",
                                                 attempt->cores, "share", attempt->share, "seconds",
                                                 process_now() - attempt->started));
    }
    return running;
}

/* The file is only a view, so it is replaced without waiting for the disk and may fail quietly. */
void snapshot_write(struct session *session, const char *state)
{
    summarise(session);
    const struct run_summary *summary = &session->summary;
    g_autoptr(GPtrArray) active = active_attempts(session);
    g_autoptr(json_t) status = json_pack(
        "{ss so sf sf sf si si sI sf sf sf so}", "state", state, "host",
        tree_string(g_get_host_name()), "updated", (double)g_get_real_time() / G_USEC_PER_SEC,
        "seconds", summary->seconds, "share", share_done(session, active), "workers",
        (int)g_hash_table_size(session->workers), "peak_workers", summary->workers, "ran",
        (json_int_t)summary->ran, "busy", summary->busy, "occupied", summary->occupied,
        "coordinator_cpu", summary->own_cpu, "running", describe_running(session, active));
    g_autofree char *path = g_build_filename(session->ledger->folder, FOLDER_STATUS_FILE, NULL);
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    if (json_dump_file(status, draft, JSON_INDENT(2) | JSON_REAL_PRECISION(13)) != 0 ||
        rename(draft, path) != 0)
        remove(draft);
}
