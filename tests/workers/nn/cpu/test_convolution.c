/* Each method of convolution, on each instruction set, against the definition in double precision,
 * over seeded random shapes. Arrays are allocated one by one, so a sanitizer sees any overrun. */
#include "tests/support/isa.h"

enum { TRIALS = 120 };
enum residual { NO_RESIDUAL, OTHER_RESIDUAL, INPUT_RESIDUAL };

struct trial {
    struct rng rng;
    GPtrArray *arrays;
    struct nn_layer layer;
    struct cpu_conv conv;
    float *weights;
};

static int draw(struct trial *trial, int low, int high)
{
    return low + (int)rng_below(&trial->rng, high - low + 1);
}

/* The slack after the values is NaN, which must never reach a result. */
static float *floats(struct trial *trial, size_t count, float deviation)
{
    float *values = g_new(float, count + CPU_SLACK);
    for (size_t i = 0; i < count + CPU_SLACK; i++)
        values[i] = i >= count ? NAN : deviation ? deviation * rng_between(&trial->rng, -1, 1) : 0;
    g_ptr_array_add(trial->arrays, values);
    return values;
}

/* A copy of `start`, or zeros. */
static double *doubles(struct trial *trial, size_t count, const float *start)
{
    double *values = g_new0(double, count);
    for (size_t i = 0; start && i < count; i++)
        values[i] = start[i];
    g_ptr_array_add(trial->arrays, values);
    return values;
}

static enum residual draw_shapes(struct trial *trial, enum cpu_method_kind method)
{
    static const int widths[] = {1, 3, 4, 16, 20, 32, 48, 64, 80};
    struct cpu_conv *conv = &trial->conv;
    enum residual residual = draw(trial, NO_RESIDUAL, INPUT_RESIDUAL);
    bool same = residual == INPUT_RESIDUAL;
    int kernel = method == CPU_WINOGRAD ? 3 + 2 * draw(trial, 0, 1) : draw(trial, 1, 5) | same;
    int stride = same || method == CPU_WINOGRAD ? 1 : draw(trial, 1, 3);
    int pad = same ? kernel / 2 : draw(trial, 0, 1) * draw(trial, 0, kernel);
    int inputs = widths[draw(trial, 0, 8)], outputs = same ? inputs : widths[draw(trial, 0, 8)];
    int least = MAX(1, kernel - 2 * pad), most = inputs * outputs > 400 ? 9 : 30;
    conv->kernel = kernel;
    conv->settings = (struct nn_conv){.stride = stride,
                                      .pad = pad,
                                      .relu = draw(trial, 0, 1),
                                      .adds_to_input = same || draw(trial, 0, 1),
                                      .adds_to_residual = draw(trial, 0, 1)};
    conv->in.planes = draw(trial, 1, 2);
    conv->in.height = draw(trial, least, most);
    conv->in.width = draw(trial, least, most);
    conv->in.channels = inputs;
    conv->out =
        (struct nn_shape){conv->in.planes, (conv->in.height + 2 * pad - kernel) / stride + 1,
                          (conv->in.width + 2 * pad - kernel) / stride + 1, outputs};
    trial->layer = (struct nn_layer){.kernel = kernel, .inputs = inputs, .outputs = outputs};
    return residual;
}

static void draw_trial(struct trial *trial, const struct cpu_isa *isa, enum cpu_method_kind method)
{
    enum residual residual = draw_shapes(trial, method);
    struct cpu_conv *conv = &trial->conv;
    size_t in = nn_size(conv->in), out = nn_size(conv->out);
    size_t filter_size = cpu_filter_size(method, &trial->layer);
    int rows = nn_layer_rows(&trial->layer), outputs = trial->layer.outputs;
    float *filter = floats(trial, filter_size, 0), *reverse = floats(trial, filter_size, 0);
    trial->weights = floats(trial, rows * outputs, 2 / sqrtf((float)rows));
    conv->scratch = floats(trial, cpu_scratch_size(method, &trial->layer), 0);
    isa->methods[method]->prepare(&trial->layer, trial->weights, filter, reverse, conv->scratch);
    conv->filter = filter;
    conv->reverse = reverse;
    conv->d_filter = floats(trial, filter_size, 0);
    conv->bias = floats(trial, outputs, 1);
    conv->d_bias = floats(trial, outputs, 1);
    conv->x = floats(trial, in, 1);
    conv->y = floats(trial, out, 1);
    conv->dy = floats(trial, out, 1);
    conv->dx = draw(trial, 0, 4) ? floats(trial, in, 1) : NULL;
    if (residual != NO_RESIDUAL) {
        conv->residual = residual == INPUT_RESIDUAL ? conv->x : floats(trial, out, 1);
        conv->d_residual = residual == INPUT_RESIDUAL ? conv->dx : floats(trial, out, 1);
    }
}

/* The pixel of x under one tap of an output pixel, or -1 in the padding. */
static int pixel_under(const struct cpu_conv *conv, int pixel, int tap)
{
    struct nn_shape in = conv->in, out = conv->out;
    int stride = conv->settings.stride, pad = conv->settings.pad;
    int x = pixel % out.width * stride - pad + tap % conv->kernel;
    int y = pixel / out.width % out.height * stride - pad + tap / conv->kernel;
    bool inside = x >= 0 && x < in.width && y >= 0 && y < in.height;
    return inside ? (pixel / out.width / out.height * in.height + y) * in.width + x : -1;
}

/* Adds every product of the convolution, and of its gradients given dy. */
static void plain_products(const struct trial *trial, double *y, const double *dy, double *dx,
                           double *d_weights)
{
    const struct cpu_conv *conv = &trial->conv;
    int inputs = conv->in.channels, outputs = conv->out.channels;
    for (int pixel = 0; pixel < nn_rows(conv->out); pixel++)
        for (int tap = 0; tap < conv->kernel * conv->kernel; tap++)
            for (int i = 0, under = pixel_under(conv, pixel, tap); under >= 0 && i < inputs; i++)
                for (int o = 0; o < outputs; o++) {
                    int from = under * inputs + i, to = pixel * outputs + o;
                    int weight = (tap * inputs + i) * outputs + o;
                    y[to] += (double)conv->x[from] * trial->weights[weight];
                    dx[from] += dy[to] * trial->weights[weight];
                    d_weights[weight] += dy[to] * conv->x[from];
                }
}

static void assert_close(struct trial *trial, const char *what, const double *found,
                         const double *expected, size_t count)
{
    double largest = 1;
    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, fabs(expected[i]));
    const struct cpu_conv *conv = &trial->conv;
    for (size_t i = 0; i < count; i++)
        if (!(fabs(found[i] - expected[i]) <= 5e-5 * largest))
            fail_msg("%s[%zu] is %g, not %g (kernel %d, stride %d, pad %d, %d to %d channels)",
                     what, i, found[i], expected[i], conv->kernel, conv->settings.stride,
                     conv->settings.pad, conv->in.channels, conv->out.channels);
}

static void assert_floats(struct trial *trial, const char *what, const float *found,
                          const double *expected, size_t count)
{
    assert_close(trial, what, doubles(trial, count, found), expected, count);
    assert_true(isnan(found[count]));
}

static void check_trial(struct trial *trial, const struct cpu_method *method)
{
    const struct cpu_conv *conv = &trial->conv;
    size_t in = nn_size(conv->in), out = nn_size(conv->out), outputs = conv->out.channels;
    size_t weights = nn_layer_rows(&trial->layer) * outputs;
    method->forward(conv);

    double *y = doubles(trial, out, conv->residual), *dy = doubles(trial, out, conv->dy);
    double *d_residual =
        doubles(trial, out, conv->settings.adds_to_residual ? conv->d_residual : NULL);
    double *dx = conv->residual == conv->x
                     ? d_residual
                     : doubles(trial, in, conv->settings.adds_to_input ? conv->dx : NULL);
    double *d_bias = doubles(trial, outputs, conv->d_bias);
    double *d_weights = doubles(trial, weights, NULL), *collected = doubles(trial, weights, NULL);
    for (size_t i = 0; i < out; i++) {
        y[i] += conv->bias[i % outputs];
        dy[i] *= !conv->settings.relu || conv->y[i] > 0;
        d_residual[i] += dy[i];
        d_bias[i % outputs] += dy[i];
    }
    plain_products(trial, y, dy, dx, d_weights);
    for (size_t i = 0; i < out && conv->settings.relu; i++)
        y[i] = MAX(y[i], 0);

    method->backward(conv);
    for (int again = 0; again < 2; again++) /* the second finds nothing left */
        method->collect(&trial->layer, conv->d_filter, collected);
    assert_floats(trial, "y", conv->y, y, out);
    assert_floats(trial, "d_bias", conv->d_bias, d_bias, outputs);
    assert_close(trial, "d_weights", collected, d_weights, weights);
    if (conv->dx)
        assert_floats(trial, "dx", conv->dx, dx, in);
    if (conv->d_residual)
        assert_floats(trial, "d_residual", conv->d_residual, d_residual, out);
}

static void methods_agree_with_the_definition(void **state)
{
    const struct cpu_isa *isa = isa_or_skip(state);
    for (int i = 0; i < TRIALS; i++) {
        g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
        struct trial trial = {.rng = rng_keyed(1, i, 0), .arrays = arrays};
        enum cpu_method_kind method = i % 2 ? CPU_WINOGRAD : CPU_DIRECT;
        draw_trial(&trial, isa, method);
        check_trial(&trial, isa->methods[method]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISA_TESTS(methods_agree_with_the_definition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
