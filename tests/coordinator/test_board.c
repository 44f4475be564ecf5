/* The graph's ids, and the board's order and bookkeeping under random histories. */
#include "tests/support/check.h"

#include "base/rng.h"
#include "coordinator/board.h"

enum { TASKS = 40 };

static uint32_t add(struct graph *graph, json_t *spec, double cost, unsigned flags,
                    uint32_t *parents, size_t parent_count)
{
    uint32_t index = graph_add(graph, &(struct task){.kind = "test",
                                                     .label = "test",
                                                     .spec = spec,
                                                     .parents = parents,
                                                     .parent_count = parent_count,
                                                     .cost = cost,
                                                     .flags = flags});
    json_decref(spec);
    return index;
}

static void equal_tasks_are_one_task(void **state G_GNUC_UNUSED)
{
    g_autoptr(Graph) graph = graph_create();
    assert_int_equal(add(graph, json_pack("{s{si si}}", "s", "a", 1, "b", 2), 1, 0, NULL, 0), 0);
    assert_int_equal(add(graph, json_pack("{s{si si}}", "s", "b", 2, "a", 1), 9, 0, NULL, 0), 0);
    assert_int_equal(add(graph, json_pack("{s{si si}}", "s", "a", 2, "b", 1), 1, 0, NULL, 0), 1);
    for (int repeat = 0; repeat < 2; repeat++) {
        g_autoptr(json_t) cells = json_pack("{si}", "seed", 1);
        graph_add_row(graph, 0, cells);
        graph_add_row(graph, 1, cells);
    }
    assert_int_equal(graph->row_count, 2);
}

static void the_longest_chain_goes_first(void **state G_GNUC_UNUSED)
{
    g_autoptr(Graph) graph = graph_create();
    add(graph, json_pack("{si}", "n", 0), 5, 0, NULL, 0);
    uint32_t head = add(graph, json_pack("{si}", "n", 1), 1, 0, NULL, 0);
    add(graph, json_pack("{si}", "n", 2), 10, 0, &head, 1);
    struct board *board = board_create(graph, (bool[]){true, true, true});
    assert_int_equal(board_peek(board, QUEUE_PLAIN), head);
    board_destroy(board);
}

static struct graph *random_graph(struct rng *rng)
{
    struct graph *graph = graph_create();
    for (uint32_t i = 0; i < TASKS; i++) {
        uint32_t parents[2] = {rng_below(rng, i), rng_below(rng, i)};
        add(graph, json_pack("{si}", "n", i), rng_uniform(rng), rng_below(rng, 2) * TASK_STREAMS,
            parents, i < 3 ? 0 : rng_below(rng, 3));
    }
    return graph;
}

/* Where a pending task belongs, worked out from nothing but its parents' states. */
static enum board_queue expected_queue(const struct graph *graph, const struct board *board,
                                       uint32_t i)
{
    enum board_queue queue = board_state(board, i) == TASK_PENDING ? QUEUE_PLAIN : QUEUE_COUNT;
    for (size_t p = 0; queue != QUEUE_COUNT && p < graph->tasks[i]->parent_count; p++) {
        uint32_t parent = graph->tasks[i]->parents[p];
        enum task_state state = board_state(board, parent);
        assert_true(state <= TASK_DONE);
        if (state != TASK_DONE)
            queue =
                state == TASK_RUNNING && graph->tasks[parent]->flags ? QUEUE_EARLY : QUEUE_COUNT;
    }
    return queue;
}

static void make_a_move(const struct graph *graph, struct board *board, struct rng *rng)
{
    static const enum task_state endings[] = {TASK_DONE,    TASK_DONE,    TASK_DONE,  TASK_DONE,
                                              TASK_PENDING, TASK_RESTING, TASK_FAILED};
    enum board_queue queue = rng_below(rng, 2) ? QUEUE_PLAIN : QUEUE_EARLY;
    uint32_t task = rng_below(rng, TASKS);
    if (board_state(board, task) == TASK_RUNNING) {
        board_move(board, task, endings[rng_below(rng, G_N_ELEMENTS(endings))]);
    } else if (board_state(board, task) == TASK_RESTING) {
        board_move(board, task, TASK_PENDING);
    } else if (board_peek(board, queue) >= 0) {
        task = (uint32_t)board_peek(board, queue);
        assert_int_equal(expected_queue(graph, board, task), queue);
        board_move(board, task, TASK_RUNNING);
    }
}

static void every_history_settles_with_the_right_queues(void **state G_GNUC_UNUSED)
{
    bool needed[TASKS];
    for (uint64_t trial = 0; trial < 50; trial++) {
        struct rng rng = rng_keyed(4, trial, 0);
        g_autoptr(Graph) graph = random_graph(&rng);
        for (int i = 0; i < TASKS; i++)
            needed[i] = rng_below(&rng, 5) > 0;
        struct board *board = board_create(graph, needed);
        for (int moves = 0; board_unsettled(board) > 0; moves++) {
            assert_true(moves < 100000);
            make_a_move(graph, board, &rng);
            size_t expected[QUEUE_COUNT + 1] = {0};
            for (uint32_t i = 0; i < TASKS; i++)
                expected[expected_queue(graph, board, i)]++;
            assert_int_equal(board_queued(board, QUEUE_PLAIN), expected[QUEUE_PLAIN]);
            assert_int_equal(board_queued(board, QUEUE_EARLY), expected[QUEUE_EARLY]);
        }
        assert_true(board_cost_left(board) < 1e-9);
        board_destroy(board);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_tasks_are_one_task),
        cmocka_unit_test(the_longest_chain_goes_first),
        cmocka_unit_test(every_history_settles_with_the_right_queues),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
