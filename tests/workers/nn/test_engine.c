/* The promises of workers/nn/engine.h, on each device that this machine has. */
#include "tests/support/batch.h"
#include "tests/support/check.h"
#include "tests/support/toys.h"
#include "workers/nn/ops/update.h"

enum { IMAGES = 5 * NN_GRAIN, STEPS = 3 };

/* A toy network with an engine for it. */
struct trial {
    struct nn_graph *graph;
    struct batch *batch;
    float *start; /* the weights before any step */
    struct nn_engine *engine;
};

static void trial_clear(struct trial *trial)
{
    nn_engine_destroy(trial->engine);
    batch_destroy(trial->batch);
    g_free(trial->start);
    g_free(trial->graph);
}

typedef struct trial Trial;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static struct trial trial_of(const char *toy, struct nn_options options)
{
    struct trial trial = {.graph = toy_graph(toy_named(toy))};
    trial.batch = batch_random(trial.graph, BATCH_AWKWARD, IMAGES, 1);
    trial.start = batch_weights(trial.graph, 2);
    trial.engine = batch_engine(trial.graph, options, trial.batch, trial.start);
    return trial;
}

/* Options for training on the test's device. Skips the test when that is missing. */
static struct nn_options training_on(void **state)
{
    enum nn_device device = *(const enum nn_device *)*state;
    if (device == NN_DEVICE_CUDA && nn_device_gpu_count() == 0)
        skip();
    return (struct nn_options){.device = device, .threads = 1, .batch = IMAGES};
}

/* Takes steps `first` to `last` and returns the total loss of the last. */
static double train(const struct trial *trial, int first, int last)
{
    double losses[NN_LOSS_COUNT] = {0};
    for (int step = first; step <= last; step++)
        batch_step(trial->engine, trial->batch, batch_update(step), losses);
    return losses[NN_LOSS_TOTAL];
}

static float *block_of(const struct trial *trial, enum nn_block block)
{
    return batch_read(trial->engine, trial->graph, block);
}

static void assert_same_blocks(const struct trial *one, const struct trial *other)
{
    for (enum nn_block block = 0; block < NN_BLOCK_COUNT; block++) {
        g_autofree float *expected = block_of(one, block), *found = block_of(other, block);
        assert_true(memcmp(expected, found, one->graph->parameter_count * sizeof *found) == 0);
    }
}

static void training_lowers_the_loss(void **state)
{
    struct nn_options options = training_on(state);
    for (const struct toy *toy = toys; toy->name; toy++) {
        g_auto(Trial) trial = trial_of(toy->name, options);
        double before = train(&trial, 1, 1);
        assert_true(train(&trial, 2, 5) < before);
    }
}

static void only_the_blocks_of_a_diagonal_layer_move(void **state)
{
    g_auto(Trial) trial = trial_of("anchored", training_on(state));
    train(&trial, 1, STEPS);
    g_autofree float *weights = block_of(&trial, NN_WEIGHTS);
    g_autofree float *average = block_of(&trial, NN_AVERAGE);
    const struct nn_layer *layer = trial.graph->layers;
    while (layer->blocks == 1)
        layer++;
    int tall = layer->inputs / layer->blocks, wide = layer->outputs / layer->blocks;
    for (int row = 0; row < layer->inputs; row++)
        for (int column = 0; column < layer->outputs; column++) {
            size_t at = layer->weights + row * layer->outputs + column;
            if (row / tall == column / wide)
                assert_true(weights[at] != trial.start[at]);
            else
                assert_true(weights[at] == 0 && average[at] == 0);
        }
}

/* AdamW's first step has the size of its rate, whatever the gradient; Muon's is orthogonal, within
 * the band that five rounds reach, which bounds its length. */
static void the_first_step_has_the_promised_size(void **state)
{
    g_auto(Trial) trial = trial_of("strides", training_on(state));
    struct nn_update update = batch_update(1);
    update.weight_decay = 0;
    double losses[NN_LOSS_COUNT];
    batch_step(trial.engine, trial.batch, update, losses);
    g_autofree float *weights = block_of(&trial, NN_WEIGHTS);
    g_autofree float *average = block_of(&trial, NN_AVERAGE);
    g_autofree float *gradient = block_of(&trial, NN_GRADIENT);
    for (int i = 0; i < trial.graph->layer_count; i++) {
        const struct nn_layer *layer = &trial.graph->layers[i];
        double squares = 0, descent = 0;
        for (int j = 0; j < nn_layer_rows(layer) * layer->outputs; j++) {
            size_t at = layer->weights + j;
            float moved = weights[at] - trial.start[at];
            squares += moved * moved;
            descent -= moved * gradient[at];
            assert_float_equal(average[at], trial.start[at] + update.averaging * moved, 1e-6);
            if (!layer->muon && fabsf(gradient[at]) > 1e-5f)
                assert_float_equal(moved, -copysignf(update.adam_rate, gradient[at]), 2e-6);
        }
        assert_true(descent > 0);
        if (layer->muon) {
            double rank = MIN(nn_layer_rows(layer), layer->outputs);
            double singular = sqrt(squares / rank) / (update.muon_rate * muon_scale(layer));
            assert_true(singular > 0.6 && singular < 1.25);
        }
    }
}

static void restored_blocks_continue_the_same_run(void **state)
{
    struct nn_options options = training_on(state);
    g_auto(Trial) unbroken = trial_of("anchored", options);
    g_auto(Trial) resumed = trial_of("anchored", options);
    train(&unbroken, 1, STEPS);
    for (enum nn_block block = 0; block < NN_GRADIENT; block++) {
        g_autofree float *values = block_of(&unbroken, block);
        assert_true(nn_write(resumed.engine, block, values, NULL));
    }
    assert_true(train(&unbroken, STEPS + 1, 2 * STEPS) == train(&resumed, STEPS + 1, 2 * STEPS));
    assert_same_blocks(&unbroken, &resumed);
}

static void threads_do_not_change_a_bit(void **state)
{
    struct nn_options options = training_on(state), shared = options;
    for (const struct toy *toy = toys; toy->name; toy++) {
        g_auto(Trial) alone = trial_of(toy->name, options);
        train(&alone, 1, 2);
        for (shared.threads = 2; shared.threads <= 3; shared.threads++) {
            g_auto(Trial) together = trial_of(toy->name, shared);
            train(&together, 1, 2);
            assert_same_blocks(&alone, &together);
        }
    }
}

/* Returns the output of the last inference operation for some of the batch's samples. */
static float *infer(const struct trial *trial, int first, int count, size_t *size)
{
    int tensor = trial->graph->ops[trial->graph->inference_ops - 1].out[0];
    *size = nn_size(trial->graph->tensors[tensor].shape);
    struct nn_output output = {tensor, g_new(float, *size *count)};
    assert_true(nn_infer(trial->engine, trial->batch->samples + first, count, &output, 1, NULL));
    return output.values;
}

static void an_image_is_inferred_alike_in_any_company(void **state)
{
    struct nn_options options = training_on(state);
    options.batch = 0;
    options.threads = 2;
    for (const struct toy *toy = toys; toy->name; toy++) {
        g_auto(Trial) trial = trial_of(toy->name, options);
        size_t size;
        g_autofree float *all = infer(&trial, 0, IMAGES, &size);
        assert_true(memcmp(all, all + size, size * sizeof *all) != 0);
        for (int count = 1; count < 8; count += 3) {
            g_autofree float *some = infer(&trial, IMAGES - count, count, &size);
            assert_true(memcmp(all + (IMAGES - count) * size, some, count * size * sizeof *all) ==
                        0);
        }
    }
}

static void inference_uses_the_average_and_leaves_training_alone(void **state)
{
    struct nn_options options = training_on(state);
    g_auto(Trial) plain = trial_of("anchored", options);
    g_auto(Trial) interrupted = trial_of("anchored", options);
    options.batch = 0;
    g_auto(Trial) inferring = trial_of("anchored", options);

    train(&interrupted, 1, STEPS);
    g_autofree float *average = block_of(&interrupted, NN_AVERAGE);
    assert_true(nn_write(inferring.engine, NN_AVERAGE, average, NULL));
    size_t size;
    g_autofree float *expected = infer(&inferring, 0, 3, &size);
    g_autofree float *found = infer(&interrupted, 0, 3, &size);
    assert_true(memcmp(expected, found, 3 * size * sizeof *found) == 0);

    train(&interrupted, STEPS + 1, STEPS + 1);
    train(&plain, 1, STEPS + 1);
    assert_same_blocks(&plain, &interrupted);
}

static int run_on(enum nn_device device)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(training_lowers_the_loss, &device),
        cmocka_unit_test_prestate(only_the_blocks_of_a_diagonal_layer_move, &device),
        cmocka_unit_test_prestate(the_first_step_has_the_promised_size, &device),
        cmocka_unit_test_prestate(restored_blocks_continue_the_same_run, &device),
        cmocka_unit_test_prestate(threads_do_not_change_a_bit, &device),
        cmocka_unit_test_prestate(an_image_is_inferred_alike_in_any_company, &device),
        cmocka_unit_test_prestate(inference_uses_the_average_and_leaves_training_alone, &device),
    };
    print_message("device %s\n", nn_device_names[device]);
    return cmocka_run_group_tests_name(nn_device_names[device], tests, NULL, NULL);
}

int main(void)
{
    int failures = run_on(NN_DEVICE_CPU);
    return failures + run_on(NN_DEVICE_CUDA) > 0;
}
