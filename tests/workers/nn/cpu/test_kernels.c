/* The vector forms of portable kernels against the portable ones, and Muon against its definition
 * in double precision. */
#include "tests/support/batch.h"
#include "tests/support/isa.h"
#include "workers/nn/build.h"
#include "workers/nn/ops/kernels.h"

static float *random_floats(GPtrArray *arrays, struct rng *rng, size_t count)
{
    float *values = g_new(float, count + CPU_SLACK);
    for (size_t i = 0; i < count + CPU_SLACK; i++)
        values[i] = rng_normal(rng);
    g_ptr_array_add(arrays, values);
    return values;
}

static struct nn_port random_port(GPtrArray *arrays, struct rng *rng, const struct nn_graph *graph,
                                  int tensor)
{
    if (tensor == NN_NONE)
        return (struct nn_port){0};
    struct nn_port port = {.shape = graph->tensors[tensor].shape};
    port.values = random_floats(arrays, rng, nn_size(port.shape));
    if (!graph->tensors[tensor].exact)
        port.gradient = random_floats(arrays, rng, nn_size(port.shape));
    return port;
}

static void place_anchors(struct rng *rng, struct nn_port anchors, struct nn_shape map)
{
    for (int slot = 0; slot < anchors.shape.width; slot++) {
        float *anchor = anchors.exact + slot * ANCHOR_COLUMNS;
        int cell = (int)rng_below(rng, nn_rows(map));
        anchor[ANCHOR_CELL] = (float)cell;
        anchor[ANCHOR_X] = cell_x(cell, map) + rng_between(rng, -0.05f, 0.05f);
        anchor[ANCHOR_Y] = cell_y(cell, map) + rng_between(rng, -0.05f, 0.05f);
    }
}

static void assert_near(const float *found, const float *expected, int count, float tolerance)
{
    for (int i = 0; expected && i < count; i++)
        if (!(fabsf(found[i] - expected[i]) <= tolerance * (1 + fabsf(expected[i]))))
            fail_msg("element %d is %g, not %g", i, found[i], expected[i]);
}

/* Runs the graph's last operation both ways, forward and backward, on the same random tensors. */
static void compare_last_operation(const struct cpu_isa *isa, const struct nn_graph *graph,
                                   uint64_t seed)
{
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Batch) batch = batch_random(graph, BATCH_AWKWARD, 1, seed);
    const struct nn_op *op = &graph->ops[graph->op_count - 1];
    struct nn_call calls[2], *fast = &calls[0], *plain = &calls[1];
    struct rng rng;
    for (struct nn_call *call = calls; call < calls + 2; call++) {
        rng = rng_keyed(seed, 0, 0);
        *call = (struct nn_call){.op = op, .sample = batch->samples, .rgb = batch->rgb};
        for (int port = 0; port < NN_PORTS; port++) {
            call->in[port] = random_port(arrays, &rng, graph, op->in[port]);
            call->out[port] = random_port(arrays, &rng, graph, op->out[port]);
        }
        if (op->in[2] != NN_NONE)
            place_anchors(&rng, call->in[2], graph->tensors[op->in[0]].shape);
    }
    float *scratch = random_floats(arrays, &rng, cpu_kernel_scratch(graph, op));
    for (int backward = 0; backward < 2; backward++) {
        isa->run(fast, backward, scratch);
        kernel_run(plain, backward);
    }
    for (int port = 0; port < 2; port++) {
        assert_near(fast->out[port].values, plain->out[port].values,
                    nn_size(plain->out[port].shape), 1e-4f);
        assert_near(fast->in[port].gradient, plain->in[port].gradient,
                    nn_size(plain->in[port].shape), 1e-4f);
    }
}

static struct nn_graph *empty_graph(int width, int height)
{
    struct nn_graph *graph = g_new0(struct nn_graph, 1);
    graph->image_width = width;
    graph->image_height = height;
    graph->heads = (struct nn_heads){.count = 2, .stride = 4, .widths = {2, 1}};
    graph->max_targets = 10;
    return graph;
}

static void views_agree(void **state)
{
    const struct cpu_isa *isa = isa_or_skip(state);
    for (int seed = 0; seed < 40; seed++) {
        int fold = 1 + seed % 8;
        g_autofree struct nn_graph *graph =
            empty_graph(fold * (2 + seed % 11), fold * (2 + seed % 3));
        nn_view(graph, fold);
        compare_last_operation(isa, graph, seed);
    }
}

static void norms_agree(void **state)
{
    const struct cpu_isa *isa = isa_or_skip(state);
    for (int seed = 0; seed < 20; seed++) {
        g_autofree struct nn_graph *graph = empty_graph(8, 8);
        nn_norm(graph,
                nn_noise(graph, (struct nn_shape){1, 1 + seed % 3, 1 + seed, 4 * (1 + seed)}));
        compare_last_operation(isa, graph, seed);
    }
}

static void attention_agrees(void **state)
{
    const struct cpu_isa *isa = isa_or_skip(state);
    for (int seed = 0; seed < 40; seed++) {
        g_autofree struct nn_graph *graph = empty_graph(8, 8);
        struct nn_shape map = {1, 1 + seed % 7, 2 + seed / 2, 16 * (1 + seed % 3)};
        int slots = 1 + seed % 13, features = nn_noise(graph, map), anchors = NN_NONE;
        if (seed % 4)
            nn_pick(graph, features, features, slots, 1, &anchors);
        int queries = nn_noise(graph, (struct nn_shape){1, 1, slots, map.channels});
        nn_attend(graph, features, queries, anchors, 1 + seed % 3, 1.5f);
        compare_last_operation(isa, graph, seed);
    }
}

/* x = A x + (B x + C x G) G, with G = x'x. */
static void plain_round(double *x, int rows, int side)
{
    g_autofree double *gram = g_new0(double, side *side), *once = g_new0(double, rows *side);
    for (int i = 0; i < rows * side; i++)
        for (int j = 0; j < side; j++)
            gram[i % side * side + j] += x[i] * x[i - i % side + j];
    for (int i = 0; i < rows * side; i++)
        for (int j = 0; j < side; j++)
            once[i] += x[i - i % side + j] * gram[j * side + i % side];
    for (int i = 0; i < rows * side; i++) {
        x[i] = MUON_A * x[i] + MUON_B * once[i];
        for (int j = 0; j < side; j++)
            x[i] += MUON_C * once[i - i % side + j] * gram[j * side + i % side];
    }
}

/* Real gradients are close to a low rank, which is the hard case for rounding. */
static void check_muon(const struct cpu_isa *isa, int rows, int columns, float noise)
{
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    g_autofree struct nn_graph *graph = empty_graph(8, 8);
    nn_add_layer(graph,
                 (struct nn_layer){.kernel = 1, .inputs = rows, .outputs = columns, .muon = true});
    struct rng rng = rng_keyed(rows, columns, 0);
    float *blocks[NN_BLOCK_COUNT];
    for (int block = 0; block < NN_BLOCK_COUNT; block++)
        g_ptr_array_add(arrays, blocks[block] = g_new0(float, graph->parameter_count));
    const float *left = random_floats(arrays, &rng, rows),
                *right = random_floats(arrays, &rng, columns);
    g_autofree double *x = g_new(double, rows *columns);
    double squares = 0;
    for (int i = 0; i < rows * columns; i++) {
        x[i] = blocks[NN_GRADIENT][i] =
            left[i / columns] * right[i % columns] + noise * rng_normal(&rng);
        squares += x[i] * x[i];
    }
    for (int i = 0; i < rows * columns; i++)
        x[i] /= sqrt(squares);
    for (int round = 0; round < MUON_ROUNDS; round++)
        plain_round(x, rows, columns);
    float *expected = random_floats(arrays, &rng, rows * columns);
    for (int i = 0; i < rows * columns; i++)
        expected[i] = (float)-x[i] * muon_scale(graph->layers);

    isa->optimise(graph->layers, &(struct nn_update){.muon_rate = 1}, blocks,
                  random_floats(arrays, &rng, cpu_optimiser_scratch(graph->layers)));
    assert_near(blocks[NN_WEIGHTS], expected, rows * columns, 1e-3f);
}

static void muon_follows_its_definition(void **state)
{
    const struct cpu_isa *isa = isa_or_skip(state);
    static const int shapes[][2] = {{288, 32}, {48, 80}, {64, 64}, {27, 20}, {5, 19}};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        check_muon(isa, shapes[i][0], shapes[i][1], 1);
        check_muon(isa, shapes[i][0], shapes[i][1], 1e-3f);
    }
}

static void an_unknown_set_is_refused(void **state)
{
    (void)state;
    GError *error = NULL;
    g_setenv(CPU_ISA_VARIABLE, "mmx", TRUE);
    assert_null(cpu_isa_choose(&error));
    assert_error_says(&error, "baseline");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISA_TESTS(views_agree),
        ISA_TESTS(norms_agree),
        ISA_TESTS(attention_agrees),
        ISA_TESTS(muon_follows_its_definition),
        cmocka_unit_test(an_unknown_set_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
