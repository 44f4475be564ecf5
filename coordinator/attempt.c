/* One attempt at a task: sending it, and recording how it ended. Only the attempt that holds a task
 * can finish it, so each result is recorded once. */
#include <unistd.h>

#include "base/file.h"
#include "base/tree.h"
#include "coordinator/session.h"
#include "proto/process.h"

/* The pause before another attempt, for each failure so far, up to a limit. */
static const double REST_SECONDS = 0.25, MAX_REST_SECONDS = 2;

struct attempt *attempt_start(struct session *session, struct worker *worker, uint32_t index,
                              json_t *placement)
{
    const struct task *task = session->graph->tasks[index];
    const struct store *store = session->ledger->store;
    struct attempt *attempt = g_new(struct attempt, 1);
    *attempt = (struct attempt){.task = index,
                                .number = ++session->attempt_count,
                                .worker = worker,
                                .cores = 1,
                                .started = process_now(),
                                .shard = -1,
                                .reading = -1};
    g_queue_push_tail(&worker->attempts, attempt);
    session->running[index] = attempt;
    board_move(session->board, index, TASK_RUNNING);

    g_autofree char *checkpoint = NULL;
    if (task->flags & TASK_KEEPS_FILES) {
        checkpoint = store_checkpoint(store, task->id.text);
        if (session->fault ||
            !(attempt->work = store_begin(store, attempt->number, &session->fault)))
            return attempt;
    }
    g_autoptr(json_t) body = json_pack("{ss sO sO* sO* ss* ss*}", "kind", task->kind, "spec",
                                       task->spec, "inputs", task->inputs, "group", placement,
                                       "work", attempt->work, "checkpoint", checkpoint);
    roster_send(session, worker,
                &(struct message){MESSAGE_TASK, task->id, attempt->number, body, NULL});
    return attempt;
}

static void end(struct session *session, struct attempt *attempt, enum task_state state)
{
    struct worker *worker = attempt->worker;
    bool was_first = g_queue_peek_head(&worker->attempts) == attempt;
    g_queue_remove(&worker->attempts, attempt);
    if (was_first && worker->attempts.length > 0)
        ((struct attempt *)g_queue_peek_head(&worker->attempts))->started = process_now();
    for (guint i = 0; attempt->cores > 1 && i < worker->node->workers->len; i++) {
        struct worker *other = worker->node->workers->pdata[i];
        if (other->lent_to == attempt)
            other->lent_to = NULL;
    }
    session->running[attempt->task] = NULL;
    board_move(session->board, attempt->task, state);
    if (session->graph->tasks[attempt->task]->flags & TASK_STREAMS)
        relay_end(session, attempt->task);
    if (attempt->shard >= 0)
        close(attempt->shard);
    if (attempt->work)
        file_remove_tree(attempt->work);
    g_free(attempt->work);
    g_free(attempt);
}

static json_t *details_of(const struct attempt *attempt, double seconds)
{
    json_int_t length = (json_int_t)(1000 * seconds);
    return json_pack("{ss si sI sI}", "worker", attempt->worker->name, "cores", attempt->cores,
                     "start_ms", (json_int_t)g_get_real_time() / 1000 - length, "ms", length);
}

/* A worker's own measure of time, kept within what a task can take. */
static double seconds_in(const json_t *report, const char *key)
{
    return CLAMP(tree_real(report, key), 0, 1e9);
}

void attempt_succeed(struct session *session, struct attempt *attempt, json_t *report)
{
    const struct task *task = session->graph->tasks[attempt->task];
    const json_t *result = json_object_get(report, "result");
    if (!json_is_object(result)) {
        attempt_fail(session, attempt, "the worker sent no result", false);
        return;
    }
    g_autofree char *text = json_dumps(result, JSON_COMPACT);
    if (task->flags & TASK_KEEPS_FILES &&
        (session->fault || !relay_seal(attempt, &session->fault) ||
         !store_commit(session->ledger->store, attempt->work, task->id.text, text,
                       &session->fault))) {
        attempt_return(session, attempt);
        return;
    }
    double seconds = seconds_in(report, "seconds"), cpu = seconds_in(report, "cpu");
    g_autoptr(json_t) details = details_of(attempt, seconds);
    json_object_set_new(details, "cpu_ms", json_integer((json_int_t)(1000 * cpu)));
    ledger_record(session->ledger, EVENT_DONE, task, details, text);
    dispatch_note_pace(session, task, seconds);
    session->task_cpu += cpu;
    session->task_seconds += seconds * attempt->cores;
    session->summary.ran++;
    end(session, attempt, TASK_DONE);
}

void attempt_fail(struct session *session, struct attempt *attempt, const char *reason,
                  bool hopeless)
{
    const struct task *task = session->graph->tasks[attempt->task];
    int failures = ++session->failures[attempt->task];
    bool last = hopeless || failures >= session->request->options.attempts;
    g_autoptr(json_t) details = details_of(attempt, process_now() - attempt->started);
    json_object_set_new(details, "error", tree_string(reason));
    ledger_record(session->ledger, last ? EVENT_FAILED : EVENT_RETRIED, task, details, NULL);
    snapshot_remark(session, "%s (%.8s) %s: %s", task->label, task->id.text,
                    last ? "failed" : "will be retried", reason);
    if (!last) {
        struct rest rest = {attempt->task,
                            process_now() + MIN(REST_SECONDS * failures, MAX_REST_SECONDS)};
        g_array_append_val(session->rests, rest);
    }
    end(session, attempt, last ? TASK_FAILED : TASK_RESTING);
}

void attempt_return(struct session *session, struct attempt *attempt)
{
    end(session, attempt, TASK_PENDING);
}

void attempt_wake_rested(struct session *session)
{
    double now = process_now();
    for (guint i = session->rests->len; i-- > 0;) {
        struct rest rest = g_array_index(session->rests, struct rest, i);
        if (rest.until > now)
            continue;
        g_array_remove_index_fast(session->rests, i);
        board_move(session->board, rest.task, TASK_PENDING);
    }
}
