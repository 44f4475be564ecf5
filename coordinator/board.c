#include "coordinator/board.h"

#include <assert.h>

struct card {
    const struct task *task;
    enum task_state state;
    size_t unmet, streaming; /* parents that are not done, and those of them that are streaming */
    double priority;
    GSequenceIter *place; /* in a queue, or NULL */
    GArray *children;     /* of uint32_t, or NULL */
};

struct board {
    struct card *cards;
    size_t card_count, counts[TASK_STATES], unsettled_groups;
    double cost_left;
    GSequence *queues[QUEUE_COUNT];
};

static int by_priority(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const struct card *a = left, *b = right;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return (a > b) - (a < b);
}

static enum board_queue queue_of(const struct card *card)
{
    bool group = card->task->flags & TASK_GROUP, gpu = card->task->flags & TASK_NEEDS_GPU;
    if (card->state != TASK_PENDING)
        return QUEUE_COUNT;
    if (card->unmet > 0)
        return card->unmet == card->streaming && !group && !gpu ? QUEUE_EARLY : QUEUE_COUNT;
    if (gpu)
        return group ? QUEUE_GPU_GROUP : QUEUE_GPU;
    return group ? QUEUE_GROUP : QUEUE_PLAIN;
}

static void refile(struct board *board, struct card *card)
{
    g_clear_pointer(&card->place, g_sequence_remove);
    enum board_queue queue = queue_of(card);
    if (queue != QUEUE_COUNT)
        card->place = g_sequence_insert_sorted(board->queues[queue], card, by_priority, NULL);
}

static void link_to_parents(struct board *board, uint32_t index, const bool *needed)
{
    struct card *card = &board->cards[index];
    for (size_t p = 0; p < card->task->parent_count; p++) {
        struct card *parent = &board->cards[card->task->parents[p]];
        if (!needed[card->task->parents[p]])
            continue;
        if (!parent->children)
            parent->children = g_array_new(FALSE, FALSE, sizeof index);
        g_array_append_val(parent->children, index);
        parent->priority = MAX(parent->priority, card->priority);
        card->unmet++;
    }
}

struct board *board_create(const struct graph *graph, const bool *needed)
{
    struct board *board = g_new0(struct board, 1);
    board->cards = g_new0(struct card, graph->task_count);
    board->card_count = graph->task_count;
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        board->queues[queue] = g_sequence_new(NULL);
    for (uint32_t i = (uint32_t)graph->task_count; i-- > 0;) {
        struct card *card = &board->cards[i];
        card->task = graph->tasks[i];
        card->state = needed[i] ? TASK_PENDING : TASK_DONE;
        board->counts[card->state]++;
        if (!needed[i])
            continue;
        card->priority += card->task->cost;
        board->cost_left += card->task->cost;
        board->unsettled_groups += (card->task->flags & TASK_GROUP) != 0;
        link_to_parents(board, i, needed);
        refile(board, card);
    }
    return board;
}

void board_destroy(struct board *board)
{
    if (!board)
        return;
    for (size_t i = 0; i < board->card_count; i++)
        g_clear_pointer(&board->cards[i].children, g_array_unref);
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        g_sequence_free(board->queues[queue]);
    g_free(board->cards);
    g_free(board);
}

int64_t board_peek(const struct board *board, enum board_queue queue)
{
    if (g_sequence_is_empty(board->queues[queue]))
        return -1;
    const struct card *card = g_sequence_get(g_sequence_get_begin_iter(board->queues[queue]));
    return card - board->cards;
}

size_t board_queued(const struct board *board, enum board_queue queue)
{
    return (size_t)g_sequence_get_length(board->queues[queue]);
}

double board_priority(const struct board *board, uint32_t task)
{
    return board->cards[task].priority;
}

static bool is_streaming(const struct card *card)
{
    return card->state == TASK_RUNNING && card->task->flags & TASK_STREAMS;
}

static bool has_failed_parent(const struct board *board, const struct card *card)
{
    for (size_t p = 0; p < card->task->parent_count; p++)
        if (board->cards[card->task->parents[p]].state > TASK_DONE)
            return true;
    return false;
}

void board_move(struct board *board, uint32_t task, enum task_state state)
{
    struct card *card = &board->cards[task];
    assert(card->state < TASK_DONE);
    if (state == TASK_PENDING && has_failed_parent(board, card))
        state = TASK_BLOCKED;
    bool was_streaming = is_streaming(card);
    board->counts[card->state]--;
    board->counts[card->state = state]++;
    refile(board, card);
    if (state >= TASK_DONE) {
        board->cost_left -= card->task->cost;
        board->unsettled_groups -= (card->task->flags & TASK_GROUP) != 0;
    }
    for (guint i = 0; card->children && i < card->children->len; i++) {
        uint32_t index = g_array_index(card->children, uint32_t, i);
        struct card *child = &board->cards[index];
        child->streaming += (size_t)is_streaming(card) - (size_t)was_streaming;
        child->unmet -= state == TASK_DONE;
        if (state > TASK_DONE && child->state == TASK_PENDING)
            board_move(board, index, TASK_BLOCKED);
        else
            refile(board, child);
    }
}

enum task_state board_state(const struct board *board, uint32_t task)
{
    return board->cards[task].state;
}

size_t board_count(const struct board *board, enum task_state state)
{
    return board->counts[state];
}

size_t board_unsettled(const struct board *board)
{
    return board->counts[TASK_PENDING] + board->counts[TASK_RUNNING] + board->counts[TASK_RESTING];
}

size_t board_unsettled_groups(const struct board *board)
{
    return board->unsettled_groups;
}

double board_cost_left(const struct board *board)
{
    return MAX(board->cost_left, 0);
}
