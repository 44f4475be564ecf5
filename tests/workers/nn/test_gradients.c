/* The gradient of every toy network against finite differences of its total loss.
 *
 * Along a direction of independent standard normal entries, the slope misses by about the length
 * of the gradient's error, so a few directions check a whole layer at once.
 */
#include "tests/support/batch.h"
#include "tests/support/check.h"
#include "tests/support/toys.h"
#include "workers/nn/ops/update.h"

enum { IMAGES = 5, DIRECTIONS = 2, POINTS = 8 };
#define TOLERANCE 0.01 /* as a share of the gradient's length */
#define ROUNDING 2e-5  /* for a gradient that is zero, as of a bias under a softmax */

struct subject {
    struct nn_graph *graph;
    struct batch *batch;
    struct nn_engine *engine;
    float *weights, *gradient;
};

static double loss_along(const struct subject *subject, const float *direction, float distance)
{
    g_autofree float *moved = g_new(float, subject->graph->parameter_count);
    for (size_t i = 0; i < subject->graph->parameter_count; i++)
        moved[i] = subject->weights[i] + distance * direction[i];
    assert_true(nn_write(subject->engine, NN_WEIGHTS, moved, NULL));
    double losses[NN_LOSS_COUNT];
    batch_step(subject->engine, subject->batch, (struct nn_update){0}, losses);
    return losses[NN_LOSS_TOTAL];
}

static double slope_here(const struct subject *subject, const float *direction)
{
    g_autofree float *gradient = batch_read(subject->engine, subject->graph, NN_GRADIENT);
    double slope = 0;
    for (size_t i = 0; i < subject->graph->parameter_count; i++)
        slope += (double)gradient[i] * direction[i];
    return slope;
}

/* The finite difference over [-step, step], less the mean slope at POINTS places along the way.
 * One place would not do: any step that rounding allows crosses the kinks of some ReLUs. */
static double miss_along(const struct subject *subject, const float *direction, float step)
{
    double rise = loss_along(subject, direction, step) - loss_along(subject, direction, -step);
    double slopes = 0;
    for (int i = 0; i < POINTS; i++) {
        loss_along(subject, direction, step * ((float)(2 * i + 1) / POINTS - 1));
        slopes += slope_here(subject, direction);
    }
    return rise / (2 * step) - slopes / POINTS;
}

/* A long step may change a match, and a short one drowns in rounding: one of several must agree. */
static bool slope_agrees(const struct subject *subject, const float *direction, double allowed)
{
    static const float steps[] = {1e-3f, 3e-4f, 3e-3f, 1e-4f, 1e-2f, 3e-2f};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (fabs(miss_along(subject, direction, steps[i])) <= allowed)
            return true;
    return false;
}

static void check_part(const struct subject *subject, const struct nn_layer *layer, bool bias)
{
    size_t first = bias ? layer->bias : layer->weights;
    int count = (bias ? 1 : nn_layer_rows(layer)) * layer->outputs;
    g_autofree float *direction = g_new0(float, subject->graph->parameter_count);
    for (int trial = 0; trial < DIRECTIONS; trial++) {
        struct rng rng = rng_keyed(3, first, trial);
        double length = 0;
        for (int i = 0; i < count; i++) {
            if (!bias && !nn_layer_uses(layer, i))
                continue;
            direction[first + i] = rng_normal(&rng);
            length = hypot(length, subject->gradient[first + i]);
        }
        if (g_str_equal(layer->name, TOY_ANCHOR_LAYER))
            assert_true(length == 0);
        else if (!slope_agrees(subject, direction, TOLERANCE * length + ROUNDING))
            fail_msg("the gradient of the %s of %s is wrong", bias ? "bias" : "weights",
                     layer->name);
    }
}

static void gradients_match_finite_differences(void **state)
{
    g_autofree struct nn_graph *graph = toy_graph(*state);
    g_autoptr(Batch) batch = batch_random(graph, BATCH_AWKWARD, IMAGES, 1);
    g_autofree float *weights = batch_weights(graph, 2);
    struct nn_options options = {.device = NN_DEVICE_CPU, .threads = 1, .batch = IMAGES};
    g_autoptr(NnEngine) engine = batch_engine(graph, options, batch, weights);
    double losses[NN_LOSS_COUNT];
    for (int step = 0; step < 2; step++) /* the second would show what the first left behind */
        batch_step(engine, batch, (struct nn_update){0}, losses);
    g_autofree float *gradient = batch_read(engine, graph, NN_GRADIENT);

    struct subject subject = {graph, batch, engine, weights, gradient};
    for (int i = 0; i < graph->layer_count; i++) {
        check_part(&subject, &graph->layers[i], false);
        check_part(&subject, &graph->layers[i], true);
    }
}

static void the_toys_use_every_operation(void **state)
{
    (void)state;
    unsigned kinds = 0;
    for (const struct toy *toy = toys; toy->name; toy++) {
        g_autofree struct nn_graph *graph = toy_graph(toy);
        assert_false(graph->overflowed);
        for (int i = 0; i < graph->op_count; i++)
            kinds |= 1u << graph->ops[i].kind;
    }
    assert_int_equal(kinds, (1u << NN_OP_KINDS) - 1);
}

int main(void)
{
    const struct CMUnitTest coverage[] = {cmocka_unit_test(the_toys_use_every_operation)};
    int failures = cmocka_run_group_tests(coverage, NULL, NULL);
    for (const struct toy *toy = toys; toy->name; toy++) {
        const struct CMUnitTest tests[] = {
            {toy->name, gradients_match_finite_differences, NULL, NULL, (void *)toy}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures > 0;
}
