/* The coordinator's event loop. */
#include "coordinator/coordinator.h"

#include <sys/resource.h>

#include "base/file.h"
#include "base/tree.h"
#include "coordinator/session.h"
#include "proto/process.h"

enum { TICK_MS = 100, MESSAGES_A_TURN = 1000 };

#define OPTION(field) offsetof(struct run_options, field)

const struct setting run_settings[] = {
    {"ranks", SETTING_INT, OPTION(ranks), "0",
     "MPI ranks of a training group; 0 uses more than one only when cores outnumber models", 0,
     1024, NULL},
    {"threads", SETTING_INT, OPTION(threads), "1", "threads of each rank", 1, 1024, NULL},
    {"tasks_per_gpu", SETTING_INT, OPTION(tasks_per_gpu), "4", "tasks that share one GPU", 1, 64,
     NULL},
    {"attempts", SETTING_INT, OPTION(attempts), "3", "tries before a task is given up", 1, 1000,
     NULL},
    {"patience", SETTING_REAL, OPTION(patience), "60",
     "seconds of silence after which a worker or rank counts as dead", 0.5, 86400, NULL},
    {"task_minutes", SETTING_REAL, OPTION(task_minutes), "0",
     "the longest that one attempt may take; 0 for no limit", 0, 1e6, NULL},
    {0},
};

static void handle_outcome(struct session *session, struct attempt *attempt,
                           const struct message *message)
{
    if (message->type == MESSAGE_APPEND)
        relay_append(session, attempt, message->blob);
    else if (message->type == MESSAGE_DONE)
        attempt_succeed(session, attempt, message->body);
    else if (message->type == MESSAGE_FAILED && !session->stopping)
        attempt_fail(session, attempt, tree_text(message->body, "error"),
                     tree_flag(message->body, "hopeless"));
    else
        attempt_return(session, attempt);
}

static void handle(struct session *session, struct worker *worker, const struct message *message)
{
    struct attempt *attempt = g_queue_peek_head(&worker->attempts);
    bool current = attempt && attempt->number == message->number;
    worker->heard = process_now();
    switch (message->type) {
    case MESSAGE_BEAT:
        if (current)
            attempt->share = CLAMP(tree_real(message->body, "share"), 0, 1);
        return;
    case MESSAGE_LEAVE:
        roster_drop(session, worker, NULL);
        return;
    case MESSAGE_FETCH:
        if (!attempt)
            break;
        relay_fetch(session, attempt, message);
        return;
    case MESSAGE_APPEND:
    case MESSAGE_DONE:
    case MESSAGE_FAILED:
    case MESSAGE_RETURNED:
        if (!current)
            break;
        handle_outcome(session, attempt, message);
        return;
    default:
        break;
    }
    roster_drop(session, worker, "it sent a message out of turn");
}

static bool receive_one(struct session *session)
{
    g_autoptr(GBytes) peer = NULL;
    g_autoptr(GBytes) frame = channel_receive(session->channel, &peer);
    if (!frame)
        return false;
    struct worker *worker = g_hash_table_lookup(session->workers, peer);
    g_auto(Message) message = {0};
    g_autoptr(GError) error = NULL;
    if (!message_decode(frame, &message, &error)) {
        roster_refuse(session, peer, error->message);
        if (worker)
            roster_drop(session, worker, error->message);
    } else if (worker) {
        handle(session, worker, &message);
    } else if (message.type == MESSAGE_HELLO) {
        roster_admit(session, peer, message.body);
    } else {
        channel_send(session->channel, peer, &(struct message){.type = MESSAGE_DISMISSED}, NULL);
    }
    return true;
}

/* When things were last done, by process_now. */
struct chores {
    double tick, beat, snapshot, gpu_seen, stop_deadline;
};

static void check_gpus(struct session *session, struct chores *chores)
{
    bool stranded = launch_command(session->request->launch, 0) && session->nodes->len > 0 &&
                    (board_peek(session->board, QUEUE_GPU) >= 0 ||
                     board_peek(session->board, QUEUE_GPU_GROUP) >= 0);
    for (guint i = 0; i < session->nodes->len; i++)
        stranded &= ((const struct node *)session->nodes->pdata[i])->gpus == 0;
    if (!stranded)
        chores->gpu_seen = chores->tick;
    else if (!session->fault &&
             chores->tick - chores->gpu_seen > session->request->options.patience)
        error_input(&session->fault, "the job needs a GPU, and none of the workers has one");
}

static void do_chores(struct session *session, struct chores *chores)
{
    double now = process_now(), pause = now - chores->tick;
    if (pause < TICK_MS / 1000.0)
        return;
    chores->tick = now;
    if (now - chores->beat >= MIN(session->request->options.patience / 5, 0.5)) {
        chores->beat = now;
        roster_send_all(session, MESSAGE_BEAT);
    }
    roster_check(session, MAX(pause - 2 * TICK_MS / 1000.0, 0));
    attempt_wake_rested(session);
    check_gpus(session, chores);
    if (!session->fault)
        journal_commit(session->ledger->journal, &session->fault);
    if (!session->fault && !session->stopping)
        launch_tend(session->request->launch, session->summary.ran, &session->fault);
    snapshot_show(session);
    if (now - chores->snapshot >= 1) {
        chores->snapshot = now;
        snapshot_write(session, "running");
    }
}

static bool goes_on(struct session *session, struct chores *chores)
{
    if (!session->stopping && (process_stop_count() > 0 || session->fault)) {
        session->stopping = true;
        chores->stop_deadline = process_now() + STOP_GRACE_SECONDS;
        roster_send_all(session, MESSAGE_STOP);
        if (!session->fault)
            snapshot_remark(session, "stopping, once the models in training are checkpointed");
    }
    if (!session->stopping)
        return board_unsettled(session->board) > 0;
    return board_count(session->board, TASK_RUNNING) > 0 && process_stop_count() < 2 &&
           g_hash_table_size(session->workers) > 0 && process_now() < chores->stop_deadline;
}

static void serve(struct session *session)
{
    double now = process_now();
    struct chores chores = {now, now, now, now, now};
    while (goes_on(session, &chores)) {
        if (!session->stopping)
            dispatch(session);
        channel_wait(session->channel, TICK_MS);
        for (int i = 0; i < MESSAGES_A_TURN && receive_one(session); i++)
            continue;
        do_chores(session, &chores);
    }
}

static bool needs_gpu(const struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->graph->task_count; i++)
        if (ledger->needed[i] && ledger->graph->tasks[i]->flags & TASK_NEEDS_GPU)
            return true;
    return false;
}

static bool open_doors(struct session *session, GError **error)
{
    const struct coordination *request = session->request;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) { /* each worker costs a descriptor */
        files.rlim_cur = MAX(files.rlim_cur, MIN(files.rlim_max, 1 << 16));
        setrlimit(RLIMIT_NOFILE, &files);
    }
    struct contact contact = {.patience = request->options.patience,
                              .tasks_per_gpu =
                                  needs_gpu(session->ledger) ? request->options.tasks_per_gpu : 0};
    const char *address = launch_is_local(request->launch) ? "127.0.0.1" : "0.0.0.0";
    session->channel = channel_listen(request->listen ? request->listen : address, &contact, error);
    snapshot_write(session, "running");
    return session->channel && contact_write(session->ledger->folder, &contact, error) &&
           launch_tend(request->launch, 0, error);
}

static void close_doors(struct session *session)
{
    bool settled = board_unsettled(session->board) == 0;
    if (settled)
        contact_write(session->ledger->folder, &(struct contact){.finished = true}, NULL);
    else
        contact_remove(session->ledger->folder);
    roster_send_all(session, settled ? MESSAGE_FINISHED : MESSAGE_STOP);
    g_autoptr(GList) workers = g_hash_table_get_values(session->workers);
    for (GList *each = workers; each; each = each->next)
        roster_drop(session, each->data, NULL);
    channel_close(session->channel);

    journal_commit(session->ledger->journal, session->fault ? NULL : &session->fault);
    file_remove_tree(session->ledger->store->work);
    progress_clear(&session->progress);
    bool failed = session->fault || board_count(session->board, TASK_FAILED) > 0;
    snapshot_write(session, !settled && !session->fault ? "stopped"
                            : failed                    ? "failed"
                                                        : "finished");
}

bool coordinator_run(const struct coordination *request, struct run_summary *summary,
                     GError **error)
{
    const struct graph *graph = request->ledger->graph;
    double cpu_before = process_cpu_seconds();
    g_autoptr(GHashTable) workers = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GHashTable) pace = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_autoptr(GArray) rests = g_array_new(FALSE, FALSE, sizeof(struct rest));
    g_autofree struct attempt **running = g_new0(struct attempt *, graph->task_count);
    g_autofree int *failures = g_new0(int, graph->task_count);
    struct session session = {.request = request,
                              .graph = graph,
                              .ledger = request->ledger,
                              .board = board_create(graph, request->ledger->needed),
                              .workers = workers,
                              .nodes = nodes,
                              .running = running,
                              .failures = failures,
                              .rests = rests,
                              .pace = pace,
                              .progress = progress_start("run"),
                              .cpu_before = cpu_before};
    session.total_cost = board_cost_left(session.board);
    session.summary.reused = board_count(session.board, TASK_DONE);

    if (board_unsettled(session.board) > 0 && open_doors(&session, &session.fault))
        serve(&session);
    close_doors(&session);
    bool settled = board_unsettled(session.board) == 0;
    board_destroy(session.board);
    *summary = session.summary;
    if (session.fault) {
        g_propagate_error(error, session.fault);
        return false;
    }
    return settled ||
           process_stopped(error, "stopped with the work saved; the same command carries on");
}
