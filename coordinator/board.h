/* The board: the state of every task, and which to run next. It does no input or output.
 *
 * A task is ready when its parents are done. It may also start early, when all that it still lacks
 * are streams that are being produced right now. Within a queue, the task at the head of the
 * longest chain of remaining work comes first.
 */
#ifndef COORDINATOR_BOARD_H
#define COORDINATOR_BOARD_H

#include "proto/graph.h"

enum task_state {
    TASK_PENDING,
    TASK_RUNNING,
    TASK_RESTING, /* between two attempts */
    TASK_DONE,
    TASK_FAILED,
    TASK_BLOCKED, /* an ancestor failed */
    TASK_STATES,
};

enum board_queue { QUEUE_GPU_GROUP, QUEUE_GPU, QUEUE_GROUP, QUEUE_PLAIN, QUEUE_EARLY, QUEUE_COUNT };

struct board;

/* Tasks that are not `needed` start as done. The graph must outlive the board. */
struct board *board_create(const struct graph *graph, const bool *needed);
void board_destroy(struct board *board); /* accepts NULL */

/* The first task of a queue, or -1. */
int64_t board_peek(const struct board *board, enum board_queue queue);
size_t board_queued(const struct board *board, enum board_queue queue);

/* The estimated seconds from the start of a task to the end of its last descendant. */
double board_priority(const struct board *board, uint32_t task);

/* Moves a task, and its descendants as follows from that. The states from TASK_DONE on are final.
 */
void board_move(struct board *board, uint32_t task, enum task_state state);

enum task_state board_state(const struct board *board, uint32_t task);
size_t board_count(const struct board *board, enum task_state state);

/* Tasks that have not reached a final state: all of them, and those with TASK_GROUP. */
size_t board_unsettled(const struct board *board);
size_t board_unsettled_groups(const struct board *board);

/* The estimated cost of the unsettled tasks. */
double board_cost_left(const struct board *board);

#endif
