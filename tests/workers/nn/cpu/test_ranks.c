/* What the CPU engine asks of a reducer. Ranks run one after another here, each adding its sums to
 * those of the ranks before, so the last one sees what all of them would. */
#include "tests/support/batch.h"
#include "tests/support/isa.h"
#include "tests/support/toys.h"
#include "workers/nn/build.h"

enum { BATCH = 4 * NN_GRAIN };

static struct {
    GThread *caller;
    double *totals; /* in the order of sending */
    struct {
        double *values;
        size_t count;
    } buckets[NN_MAX_LAYERS];
    int started, polls_before_last_start, polls;
    size_t finished; /* values */
} exchange;

static void start(double *values, size_t count)
{
    g_assert_true(g_thread_self() == exchange.caller);
    exchange.buckets[exchange.started].values = values;
    exchange.buckets[exchange.started++].count = count;
    exchange.polls_before_last_start = exchange.polls;
}

static void make_progress(void)
{
    g_assert_true(g_thread_self() == exchange.caller);
    exchange.polls++;
}

static void finish(void)
{
    for (int b = 0; b < exchange.started; b++)
        for (size_t i = 0; i < exchange.buckets[b].count; i++)
            exchange.buckets[b].values[i] = exchange.totals[exchange.finished++] +=
                exchange.buckets[b].values[i];
}

/* Enough parameters for several buckets. The first wide layer is used again at the end. */
static void build_wide(struct nn_graph *graph)
{
    struct nn_layer square = {.kernel = 3, .inputs = 64, .outputs = 64};
    struct nn_layer layers[] = {{.kernel = 1, .inputs = 12, .outputs = 64},
                                square,
                                square,
                                square,
                                {.kernel = 1, .inputs = 64, .outputs = 4}};
    static const int uses[] = {0, 1, 2, 3, 1, 4};
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        layers[i].gain = 1;
        layers[i].muon = i % 2;
        nn_add_layer(graph, layers[i]);
    }
    int x = nn_view(graph, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        x = nn_conv(
            graph, x, NN_NONE,
            (struct nn_conv){.layer = uses[i], .stride = 1, .pad = layers[uses[i]].kernel / 2});
    nn_loss(graph, (struct nn_op){.kind = NN_HEAT_LOSS, .heat = {1, 1}}, x, NN_NONE);
}

static const struct toy wide = {"wide", 12, 8, build_wide};

/* Returns the weights after one step, for the caller to g_free. */
static float *train_on_ranks(const struct nn_graph *graph, int ranks, int threads)
{
    g_autoptr(Batch) batch = batch_random(graph, BATCH_TYPICAL, BATCH, 5);
    g_autofree float *weights = batch_weights(graph, 6);
    g_autofree double *totals = g_new0(double, graph->parameter_count);
    for (int rank = 0;; rank++) {
        memset(&exchange, 0, sizeof exchange);
        exchange.caller = g_thread_self();
        exchange.totals = totals;
        struct nn_reducer reducer = {rank, ranks, start, make_progress, finish};
        struct nn_options options = {NN_DEVICE_CPU, threads, .batch = BATCH / ranks,
                                     .reducer = ranks > 1 ? &reducer : NULL};
        g_autoptr(NnEngine) engine = batch_engine(graph, options, batch, weights);
        struct batch share = *batch;
        share.samples += rank * options.batch;
        share.targets += rank * options.batch * graph->max_targets * nn_target_width(&graph->heads);
        double losses[NN_LOSS_COUNT];
        batch_step(engine, &share, batch_update(1), losses);
        if (rank == ranks - 1)
            return batch_read(engine, graph, NN_WEIGHTS);
    }
}

static void ranks_and_threads_do_not_change_a_bit(void **state)
{
    isa_or_skip(state);
    g_autofree struct nn_graph *graph = toy_graph(&wide);
    g_autofree float *alone = train_on_ranks(graph, 1, 1);
    static const int layouts[][2] = {{2, 1}, {4, 1}, {2, 2}, {2, 3}};
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autofree float *shared = train_on_ranks(graph, layouts[i][0], layouts[i][1]);
        assert_int_equal(exchange.finished, graph->parameter_count);
        assert_memory_equal(shared, alone, graph->parameter_count * sizeof *alone);
    }
}

static void sums_start_during_the_backward_pass(void **state)
{
    isa_or_skip(state);
    g_autofree struct nn_graph *graph = toy_graph(&wide);
    g_free(train_on_ranks(graph, 2, 1));
    assert_int_equal(exchange.started, 4);
    assert_true(exchange.polls_before_last_start >= 3); /* one follows each operation */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISA_TESTS(ranks_and_threads_do_not_change_a_bit),
        ISA_TEST(sums_start_during_the_backward_pass, "baseline"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
