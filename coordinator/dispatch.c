/* Placing tasks on idle workers, so that cores are neither left empty nor shared.
 *
 * A group takes one worker for each of its threads, all on one node: the first runs the ranks and
 * the others stand still. Quick tasks are handed out many at a time, to save round trips.
 */
#include <string.h>

#include "coordinator/session.h"

enum { MAX_AUTOMATIC_RANKS = 4, MAX_AHEAD = 128 };

/* How much work a worker may hold beyond the task that it is running. */
static const double SECONDS_AHEAD = 0.02;

void dispatch_note_pace(struct session *session, const struct task *task, double seconds)
{
    double *pace = g_hash_table_lookup(session->pace, task->kind);
    if (pace) /* quick to distrust a kind, slow to trust it again */
        *pace = MAX(seconds, 0.8 * *pace + 0.2 * seconds);
    else
        g_hash_table_insert(session->pace, (void *)task->kind, g_memdup2(&seconds, sizeof seconds));
}

static bool is_idle(const struct worker *worker)
{
    return worker->attempts.length == 0 && !worker->lent_to && !worker->trouble;
}

static bool has_gpu_of(const GPtrArray *team, const struct worker *worker)
{
    for (guint i = 0; i < team->len; i++)
        if (strcmp(((const struct worker *)team->pdata[i])->gpu, worker->gpu) == 0)
            return true;
    return false;
}

/* Up to `size` idle workers of the node: with a GPU each, or else preferably without one. */
static GPtrArray *pick_team(const struct node *node, bool gpu, int size)
{
    GPtrArray *team = g_ptr_array_new();
    for (int with_gpu = gpu; with_gpu <= 1; with_gpu++)
        for (guint i = 0; i < node->workers->len && (int)team->len < size; i++) {
            struct worker *worker = node->workers->pdata[i];
            if (is_idle(worker) && (worker->gpu != NULL) == with_gpu &&
                !(gpu && has_gpu_of(team, worker)))
                g_ptr_array_add(team, worker);
        }
    return team;
}

static int ranks_for(const struct session *session, int room, int threads, bool gpu)
{
    int ranks = session->request->options.ranks;
    if (ranks == 0 && !gpu) {
        int cores = MAX(launch_capacity(session->request->launch),
                        (int)g_hash_table_size(session->workers));
        ranks =
            MIN(cores / threads / (int)board_unsettled_groups(session->board), MAX_AUTOMATIC_RANKS);
    }
    return CLAMP(ranks, 1, MAX(room / threads, 1));
}

static void start_group(struct session *session, uint32_t task, const GPtrArray *team, int ranks)
{
    json_t *gpus = json_array();
    for (guint i = 0; session->graph->tasks[task]->flags & TASK_NEEDS_GPU && i < team->len; i++)
        json_array_append_new(gpus, json_string(((struct worker *)team->pdata[i])->gpu));
    g_autoptr(json_t) placement =
        json_pack("{si si so}", "ranks", ranks, "threads", (int)team->len / ranks, "gpus", gpus);
    struct attempt *attempt = attempt_start(session, team->pdata[0], task, placement);
    attempt->cores = (int)team->len;
    for (guint i = 1; i < team->len; i++)
        ((struct worker *)team->pdata[i])->lent_to = attempt;
}

enum placing { PLACED, NO_WORKER, TOO_FEW_WORKERS };

static enum placing place_first(struct session *session, const struct node *node,
                                enum board_queue queue)
{
    uint32_t task = (uint32_t)board_peek(session->board, queue);
    unsigned flags = session->graph->tasks[task]->flags;
    bool gpu = flags & TASK_NEEDS_GPU, group = flags & TASK_GROUP;
    int threads = group && !gpu ? MIN(session->request->options.threads, node->size) : 1;
    int ranks = group ? ranks_for(session, gpu ? node->gpus : node->size, threads, gpu) : 1;
    g_autoptr(GPtrArray) team = pick_team(node, gpu, ranks * threads);
    if ((int)team->len < ranks * threads)
        return team->len == 0 ? NO_WORKER : TOO_FEW_WORKERS;
    if (group)
        start_group(session, task, team, ranks);
    else
        attempt_start(session, team->pdata[0], task, NULL);
    return PLACED;
}

/* Of two queues, the one whose first task is more urgent, or QUEUE_COUNT if both are empty. */
static enum board_queue more_urgent(const struct board *board, enum board_queue a,
                                    enum board_queue b)
{
    int64_t first_a = board_peek(board, a), first_b = board_peek(board, b);
    if (first_a < 0 || first_b < 0)
        return first_a >= 0 ? a : first_b >= 0 ? b : QUEUE_COUNT;
    return board_priority(board, (uint32_t)first_a) >= board_priority(board, (uint32_t)first_b) ? a
                                                                                                : b;
}

/* Serves a queue of groups and one of single tasks. Returns false if the node's idle workers are
 * being saved up for a group; `*saving` counts such nodes, of which each group needs only one. */
static bool serve(struct session *session, const struct node *node, enum board_queue groups,
                  enum board_queue singles, size_t *saving)
{
    for (enum board_queue queue;
         (queue = more_urgent(session->board, groups, singles)) != QUEUE_COUNT;) {
        enum placing placing = place_first(session, node, queue);
        if (placing == NO_WORKER)
            break;
        if (placing == TOO_FEW_WORKERS && (*saving)++ < board_queued(session->board, groups))
            return false;
        if (placing == TOO_FEW_WORKERS)
            groups = singles;
    }
    return true;
}

static guint quota_for(const struct session *session, uint32_t task)
{
    const double *pace = g_hash_table_lookup(session->pace, session->graph->tasks[task]->kind);
    if (!pace || session->graph->tasks[task]->flags)
        return 0;
    size_t fair = board_queued(session->board, QUEUE_PLAIN) / g_hash_table_size(session->workers);
    return (guint)MIN(MIN(SECONDS_AHEAD / MAX(*pace, 1e-9), MAX_AHEAD), (double)fair);
}

static void top_up(struct session *session, struct worker *worker)
{
    const struct attempt *last = g_queue_peek_tail(&worker->attempts);
    guint quota = last && !worker->trouble ? quota_for(session, last->task) : 0;
    if (worker->attempts.length > quota / 2)
        return;
    const char *kind = last ? session->graph->tasks[last->task]->kind : NULL;
    for (int64_t task;
         worker->attempts.length < quota && (task = board_peek(session->board, QUEUE_PLAIN)) >= 0 &&
         session->graph->tasks[task]->kind == kind && !session->graph->tasks[task]->flags;)
        attempt_start(session, worker, (uint32_t)task, NULL);
}

void dispatch(struct session *session)
{
    size_t saving_gpus = 0, saving_cores = 0;
    for (guint i = 0; i < session->nodes->len; i++) {
        const struct node *node = session->nodes->pdata[i];
        if (!serve(session, node, QUEUE_GPU_GROUP, QUEUE_GPU, &saving_gpus) ||
            !serve(session, node, QUEUE_GROUP, QUEUE_PLAIN, &saving_cores))
            continue;
        /* An early task may have to wait for its stream, so it gets only cores that are spare. */
        serve(session, node, QUEUE_EARLY, QUEUE_EARLY, &saving_cores);
        for (guint w = 0; w < node->workers->len; w++)
            top_up(session, node->workers->pdata[w]);
    }
}
