/* The CUDA back end against the CPU's, with the tolerances that docs/gpu.md states. Without a GPU
 * these are skipped. test_engine.c holds the promises that each back end keeps by itself. */
#include "tests/support/batch.h"
#include "tests/support/check.h"
#include "tests/support/toys.h"
#include "tests/support/workload.h"
#include "workers/nn/build.h"
#include "workers/nn/ops/pick.h"
#include "workers/nn/ops/update.h"

/* Each bounds |GPU - CPU| / |CPU|, in the Euclidean norm, over one tensor or one layer. */
#define VALUE_TOLERANCE 0.02
#define LOSS_TOLERANCE 0.01
#define SMOOTH_GRADIENT_TOLERANCE 0.03
#define GRADIENT_TOLERANCE 0.15 /* rounding turns a few ReLUs on or off */
#define ADAM_TOLERANCE 1e-3
#define MUON_TOLERANCE 0.02

enum { IMAGES = 3 * NN_GRAIN };
enum { ON_CPU, ON_GPU, SIDES };

/* One network and one batch, on both devices. */
struct pair {
    const char *name;
    const struct nn_graph *graph;
    struct batch *batch;
    float *start;
    struct nn_engine *engines[SIDES];
    double worst; /* of the errors since the last report */
    double floor;
};

static int disagreements;

static void skip_without_gpu(void)
{
    if (nn_device_gpu_count() == 0)
        skip();
}

static struct nn_options options_on(int side, int batch)
{
    return (struct nn_options){
        .device = side == ON_GPU ? NN_DEVICE_CUDA : NN_DEVICE_CPU, .threads = 4, .batch = batch};
}

static struct pair pair_of(const char *name, const struct nn_graph *graph, int images)
{
    struct pair pair = {.name = name,
                        .graph = graph,
                        .batch = batch_random(graph, BATCH_AWKWARD, images, 3),
                        .start = batch_weights(graph, 4)};
    for (int side = 0; side < SIDES; side++)
        pair.engines[side] = batch_engine(graph, options_on(side, images), pair.batch, pair.start);
    return pair;
}

static void pair_clear(struct pair *pair)
{
    for (int side = 0; side < SIDES; side++)
        nn_engine_destroy(pair->engines[side]);
    batch_destroy(pair->batch);
    g_free(pair->start);
}

typedef struct pair Pair;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)

/* Counts a disagreement instead of failing, so that one run shows them all. Returns the CPU's sum
 * of squares, which is taken to be at least pair->floor. */
static double compare(struct pair *pair, const char *what, float *const values[SIDES], size_t first,
                      size_t count, double tolerance)
{
    double misses = 0, squares = 0;
    for (size_t i = first; i < first + count; i++) {
        misses += pow(values[ON_GPU][i] - values[ON_CPU][i], 2);
        squares += pow(values[ON_CPU][i], 2);
    }
    double error = sqrt(misses / MAX(squares, pair->floor + DBL_MIN));
    pair->worst = MAX(pair->worst, error);
    if (!(error <= tolerance)) {
        print_message("%s: %s is off by %.3g, above %g\n", pair->name, what, error, tolerance);
        disagreements++;
    }
    return squares;
}

static void report(struct pair *pair, const char *what)
{
    print_message("%-14s %-10s within %.4f\n", pair->name, what, pair->worst);
    pair->worst = 0;
}

static void assert_agreement(void)
{
    int found = disagreements;
    disagreements = 0;
    assert_int_equal(found, 0);
}

static void free_both(float *values[SIDES])
{
    g_free(values[ON_CPU]);
    g_free(values[ON_GPU]);
}

/* Returns the floats on each side. */
static size_t infer_both(const struct pair *pair, int tensor, float *values[SIDES])
{
    size_t count = pair->batch->count, size = count * nn_size(pair->graph->tensors[tensor].shape);
    for (int side = 0; side < SIDES; side++) {
        values[side] = g_new(float, size);
        struct nn_output output = {tensor, values[side]};
        assert_true(nn_infer(pair->engines[side], pair->batch->samples, count, &output, 1, NULL));
    }
    return size;
}

/* Rounding can swap two nearly equal peaks, after which nothing about that image is comparable. So
 * such a sample is shifted a little until both devices pick the same cells. */
static void avoid_ties(const struct pair *pair, const struct nn_op *pick)
{
    int slots = pair->graph->tensors[pick->out[1]].shape.width, tied = 1;
    for (int attempt = 0; tied > 0; attempt++) {
        assert_true(attempt < 200);
        float *anchors[SIDES];
        infer_both(pair, pick->out[1], anchors);
        tied = 0;
        for (int i = 0; i < pair->batch->count; i++) {
            bool same = true;
            for (int slot = i * slots; slot < (i + 1) * slots; slot++)
                same &= anchor_cell(anchors[ON_CPU], slot) == anchor_cell(anchors[ON_GPU], slot);
            pair->batch->samples[i].shift[1] += same ? 0 : 0.37f;
            tied += !same;
        }
        free_both(anchors);
    }
}

static void compare_values(struct pair *pair)
{
    const struct nn_graph *graph = pair->graph;
    for (const struct nn_op *op = graph->ops; op < graph->ops + graph->inference_ops; op++)
        if (op->kind == NN_PICK)
            avoid_ties(pair, op);
    for (int i = 0; i < graph->inference_ops; i++)
        for (int port = 0; port < 2; port++) { /* the third output is only work space */
            if (graph->ops[i].out[port] == NN_NONE)
                continue;
            float *values[SIDES];
            size_t size = infer_both(pair, graph->ops[i].out[port], values);
            g_autofree char *what = g_strdup_printf("output %d of operation %d", port, i);
            compare(pair, what, values, 0, size, VALUE_TOLERANCE);
            free_both(values);
        }
    report(pair, "values");
}

/* Whether both devices charge one sample the same for positions, as they do for the same match. */
static bool matches_alike(const struct pair *pair, int sample)
{
    struct batch *batch = pair->batch;
    double losses[SIDES][NN_LOSS_COUNT];
    for (int i = 0; i < batch->count; i++)
        batch->samples[i].weight = i == sample;
    for (int side = 0; side < SIDES; side++)
        batch_step(pair->engines[side], batch, (struct nn_update){0}, losses[side]);
    for (int i = 0; i < batch->count; i++)
        batch->samples[i].weight = 1 / (float)batch->count;
    double position = losses[ON_CPU][NN_LOSS_POSITION];
    return fabs(losses[ON_GPU][NN_LOSS_POSITION] - position) <= 2 * LOSS_TOLERANCE * position;
}

/* Rounding can also tip the choice between two matches. At most a quarter of the samples may be
 * excused their labels for that. */
static void avoid_close_matches(const struct pair *pair)
{
    const struct nn_graph *graph = pair->graph;
    bool matched = false;
    for (int i = 0; i < graph->op_count; i++)
        matched |= graph->ops[i].kind == NN_SET_LOSS;
    int excused = 0;
    for (int i = 0; matched && i < pair->batch->count; i++)
        if (!matches_alike(pair, i)) {
            print_message("%s: sample %d is matched differently\n", pair->name, i);
            pair->batch->samples[i].label_weight = 0;
            excused++;
        }
    disagreements += excused > pair->batch->count / 4;
}

/* The second step also shows that the first left nothing behind. */
static void compare_losses(struct pair *pair)
{
    float terms[SIDES][NN_LOSS_COUNT];
    for (int side = 0; side < SIDES; side++) {
        double losses[NN_LOSS_COUNT];
        for (int step = 0; step < 2; step++)
            batch_step(pair->engines[side], pair->batch, (struct nn_update){0}, losses);
        for (int term = 0; term < NN_LOSS_COUNT; term++)
            terms[side][term] = (float)losses[term];
    }
    for (int term = 0; term < NN_LOSS_COUNT; term++)
        compare(pair, "a loss", (float *[]){terms[ON_CPU], terms[ON_GPU]}, term, 1, LOSS_TOLERANCE);
    report(pair, "losses");
}

static void read_both(const struct pair *pair, enum nn_block block, float *values[SIDES])
{
    for (int side = 0; side < SIDES; side++)
        values[side] = batch_read(pair->engines[side], pair->graph, block);
}

static size_t weight_count(const struct nn_layer *layer)
{
    return (size_t)nn_layer_rows(layer) * layer->outputs;
}

static void compare_gradients(struct pair *pair, double tolerance)
{
    float *gradients[SIDES];
    read_both(pair, NN_GRADIENT, gradients);
    for (int i = 0; i < pair->graph->layer_count; i++) {
        const struct nn_layer *layer = &pair->graph->layers[i];
        for (size_t j = 0; j < weight_count(layer); j++)
            if (!nn_layer_uses(layer, (int)j))
                gradients[ON_CPU][layer->weights + j] = gradients[ON_GPU][layer->weights + j] = 0;
        g_autofree char *bias = g_strdup_printf("the bias of %s", layer->name);
        double squares =
            compare(pair, layer->name, gradients, layer->weights, weight_count(layer), tolerance);
        /* A bias that a softmax cancels has no gradient, so a row of the weights sets the scale. */
        pair->floor = squares / nn_layer_rows(layer);
        compare(pair, bias, gradients, layer->bias, layer->outputs, tolerance);
        pair->floor = 0;
    }
    free_both(gradients);
    report(pair, "gradients");
}

/* Moments far above any gradient make the step depend on the optimiser alone. */
static void step_from_large_moments(const struct pair *pair)
{
    size_t count = pair->graph->parameter_count;
    g_autofree float *moments = g_new(float, count), *variances = g_new(float, count);
    struct rng rng = {5};
    for (size_t i = 0; i < count; i++) {
        moments[i] = 1e4f * rng_normal(&rng);
        variances[i] = 1e8f * rng_between(&rng, 0.5f, 2);
    }
    for (int side = 0; side < SIDES; side++) {
        double losses[NN_LOSS_COUNT];
        assert_true(nn_write(pair->engines[side], NN_MOMENT, moments, NULL));
        assert_true(nn_write(pair->engines[side], NN_VARIANCE, variances, NULL));
        batch_step(pair->engines[side], pair->batch, batch_update(10), losses);
    }
}

static void compare_updates(struct pair *pair)
{
    step_from_large_moments(pair);
    for (enum nn_block block = NN_WEIGHTS; block <= NN_AVERAGE; block++) {
        float *moves[SIDES];
        read_both(pair, block, moves);
        for (size_t i = 0; i < SIDES * pair->graph->parameter_count; i++)
            moves[i % SIDES][i / SIDES] -= pair->start[i / SIDES];
        for (int i = 0; i < pair->graph->layer_count; i++) {
            const struct nn_layer *layer = &pair->graph->layers[i];
            g_autofree char *what = g_strdup_printf("the update of %s", layer->name);
            compare(pair, what, moves, layer->weights, weight_count(layer),
                    layer->muon ? MUON_TOLERANCE : ADAM_TOLERANCE);
            compare(pair, what, moves, layer->bias, layer->outputs, ADAM_TOLERANCE);
        }
        free_both(moves);
    }
    report(pair, "updates");
}

static void compare_all(const char *name, const struct nn_graph *graph, int images,
                        double gradient_tolerance)
{
    g_auto(Pair) pair = pair_of(name, graph, images);
    compare_values(&pair);
    avoid_close_matches(&pair);
    compare_losses(&pair);
    compare_gradients(&pair, gradient_tolerance);
    compare_updates(&pair);
}

/* Each layer is given as its kernel, stride, pad and outputs. */
static int add_layers(struct nn_graph *graph, int x, const int (*layers)[4], int count)
{
    for (int i = 0; i < count; i++) {
        struct nn_layer layer = {.kernel = layers[i][0],
                                 .inputs = graph->tensors[x].shape.channels,
                                 .outputs = layers[i][3],
                                 .muon = true,
                                 .gain = 1};
        g_snprintf(layer.name, sizeof layer.name, "layer%d", graph->layer_count);
        struct nn_conv conv = {.stride = layers[i][1], .pad = layers[i][2], .relu = i % 2};
        conv.layer = nn_add_layer(graph, layer);
        x = nn_conv(graph, x, NN_NONE, conv);
    }
    return x;
}

static void end_with_heat(struct nn_graph *graph, int x)
{
    x = add_layers(graph, x, (const int[][4]){{1, 1, 0, HEAT_CHANNELS}}, 1);
    nn_loss(graph, (struct nn_op){.kind = NN_HEAT_LOSS, .heat = {1, 0.8f}}, x, NN_NONE);
}

/* Odd channel counts, a stride past the filter, and padding past it. */
static void build_ragged(struct nn_graph *graph)
{
    static const int layers[][4] = {{7, 1, 3, 5},  {1, 1, 0, 7},  {2, 3, 0, 18},
                                    {1, 1, 1, 12}, {3, 1, 3, 33}, {1, 2, 0, 9}};
    int x = add_layers(graph, nn_view(graph, 1), layers, G_N_ELEMENTS(layers));
    end_with_heat(graph, nn_norm(graph, x));
}

/* More channels than a block holds at once, and matrices too large for Muon's shared memory. */
static void build_broad(struct nn_graph *graph)
{
    static const int layers[][4] = {{3, 1, 1, 80}, {3, 1, 1, 136}, {1, 1, 0, 200}, {2, 2, 0, 72}};
    int x = add_layers(graph, nn_view(graph, 2), layers, G_N_ELEMENTS(layers));
    end_with_heat(graph, nn_norm(graph, x));
}

/* Hopper takes these in strips of 4, 3 and 2 squares, some of them cut by the edges. */
static void build_strips(struct nn_graph *graph)
{
    static const int layers[][4] = {
        {1, 1, 0, 64}, {3, 1, 1, 64}, {5, 1, 0, 64}, {4, 1, 0, 64}, {5, 1, 0, 128}};
    end_with_heat(graph, add_layers(graph, nn_view(graph, 1), layers, G_N_ELEMENTS(layers)));
}

/* Attention over several chunks of channels, and with more slots than a tile has rows. */
static void build_crowded(struct nn_graph *graph)
{
    static const int wide[][4] = {{1, 1, 0, 80}};
    int features = add_layers(graph, nn_view(graph, 2), wide, 1), updates[2];
    for (int i = 0; i < 2; i++) {
        int noise = nn_noise(graph, (struct nn_shape){1, 1, 16 + i, 16});
        updates[i] = nn_attend(graph, features, add_layers(graph, noise, wide, 1), NN_NONE, 0, 1);
    }
    end_with_heat(graph, updates[0]);
    end_with_heat(graph, updates[1]);
}

static const struct toy corners[] = {
    {"ragged", 19, 14, build_ragged},
    {"broad", 16, 12, build_broad},
    {"strips", 18, 26, build_strips},
    {"crowded", 14, 10, build_crowded},
    {0},
};

static void compare_toys(bool smooth)
{
    skip_without_gpu();
    const struct toy *const tables[] = {toys, corners};
    for (size_t table = 0; table < G_N_ELEMENTS(tables); table++)
        for (const struct toy *toy = tables[table]; toy->name; toy++) {
            g_autofree struct nn_graph *graph = toy_graph(toy);
            for (int i = 0; smooth && i < graph->op_count; i++)
                if (graph->ops[i].kind == NN_CONV)
                    graph->ops[i].conv.relu = false;
            compare_all(toy->name, graph, IMAGES,
                        smooth ? SMOOTH_GRADIENT_TOLERANCE : GRADIENT_TOLERANCE);
        }
    assert_agreement();
}

static void every_operation_agrees(void **state)
{
    (void)state;
    compare_toys(false);
}

static void gradients_agree_closely_without_relu(void **state)
{
    (void)state;
    compare_toys(true);
}

static void compare_model(const char *name, char *setting, int images)
{
    skip_without_gpu();
    g_autoptr(Model) model = workload_model((char *[]){setting, NULL});
    compare_all(name, &model->network.graph, images, GRADIENT_TOLERANCE);
    assert_agreement();
}

static void a_step_of_the_default_network_agrees(void **state)
{
    (void)state;
    compare_model("default", NULL, IMAGES);
}

static void a_step_of_the_papers_network_agrees(void **state)
{
    (void)state;
    compare_model("paper", (char[]){"preset=paper"}, NN_GRAIN);
}

/* Stands for a second rank that has the same images. */
static void double_the_sums(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] *= 2;
}

static void do_nothing(void)
{
}

static void two_ranks_take_the_step_of_one(void **state)
{
    (void)state;
    skip_without_gpu();
    struct nn_options options = options_on(ON_GPU, IMAGES);
    g_autofree struct nn_graph *graph = toy_graph(toy_named("anchored"));
    g_autoptr(Batch) batch = batch_random(graph, BATCH_AWKWARD, IMAGES, 1);
    g_autofree float *start = batch_weights(graph, 2);
    static const struct nn_reducer reducer = {0, 2, double_the_sums, do_nothing, do_nothing};
    float *weights[2];
    for (int ranks = 1; ranks <= 2; ranks++) {
        options.reducer = ranks == 2 ? &reducer : NULL;
        for (int i = 0; i < IMAGES; i++)
            batch->samples[i].weight = 1 / (float)(ranks * IMAGES);
        g_autoptr(NnEngine) engine = batch_engine(graph, options, batch, start);
        for (int step = 1; step <= 6; step++) {
            struct nn_update update = batch_update(step);
            assert_true(nn_train(engine, batch->samples, batch->targets, &update, NULL));
        }
        weights[ranks - 1] = batch_read(engine, graph, NN_WEIGHTS);
    }
    assert_true(memcmp(weights[0], weights[1], graph->parameter_count * sizeof(float)) == 0);
    free_both(weights);
}

static void running_out_of_memory_is_explained(void **state)
{
    (void)state;
    skip_without_gpu();
    g_autofree struct nn_graph *graph = toy_graph(toy_named("linear"));
    GError *error = NULL;
    g_autoptr(NnEngine) engine = nn_engine_create(graph, options_on(ON_GPU, 1), &error);
    assert_no_error(error);
    assert_false(nn_set_images(engine, (const uint8_t[]){0}, NULL, UINT32_MAX, &error));
    assert_error_says(&error, "out of memory: this job needs at least 1.8");
}

static void auto_takes_a_gpu_if_there_is_one(void **state)
{
    (void)state;
    enum nn_device device;
    assert_true(nn_device_choose("auto", &device, NULL));
    assert_int_equal(device, nn_device_gpu_count() > 0 ? NN_DEVICE_CUDA : NN_DEVICE_CPU);
    assert_true(nn_device_choose("cpu", &device, NULL));
    assert_int_equal(device, NN_DEVICE_CPU);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_agrees),
        cmocka_unit_test(gradients_agree_closely_without_relu),
        cmocka_unit_test(a_step_of_the_default_network_agrees),
        cmocka_unit_test(a_step_of_the_papers_network_agrees),
        cmocka_unit_test(two_ranks_take_the_step_of_one),
        cmocka_unit_test(running_out_of_memory_is_explained),
        cmocka_unit_test(auto_takes_a_gpu_if_there_is_one),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL) > 0;
}
