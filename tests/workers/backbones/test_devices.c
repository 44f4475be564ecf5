/* Every way of running a backbone gives the features of the CPU's best instruction set. */
#include "tests/support/miniature.h"
#include "tests/support/scratch_folder.h"
#include "workers/backbones/backbone.h"
#include "workers/nn/cpu/isa.h"
#include "workers/nn/ops/tokens.h"

enum { IMAGES = 3 };

/* Of the error's length to the features' length. CUDA keeps activations as bf16. */
#define SAME_PRECISION 1e-5
#define BF16_PRECISION 4e-2

static float *features_on(const char *name, struct backbone_options options, enum nn_device device,
                          size_t *count)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Backbone) backbone = backbone_open(name, options, &error);
    assert_no_error(error);
    g_autofree uint8_t *rgb =
        miniature_images(IMAGES * image_bytes(backbone_shape(backbone).input));
    *count = IMAGES * backbone_values(backbone_shape(backbone));
    float *features = g_new0(float, *count);
    if (backbone_start(backbone, device, 1, &error))
        backbone_run_exact(backbone, rgb, IMAGES, features, &error);
    assert_no_error(error);
    return features;
}

static double relative_error(const float *expected, const float *got, size_t count)
{
    double error = 0, length = 0;
    for (size_t i = 0; i < count; i++) {
        error += pow(expected[i] - got[i], 2);
        length += pow(expected[i], 2);
    }
    return sqrt(error / length);
}

static void compare(const char *name, struct backbone_options options, enum nn_device device,
                    const char *isa)
{
    size_t count;
    g_unsetenv(CPU_ISA_VARIABLE);
    g_autofree float *expected = features_on(name, options, NN_DEVICE_CPU, &count);
    g_setenv(CPU_ISA_VARIABLE, isa, TRUE);
    g_autofree float *got = features_on(name, options, device, &count);
    double error = relative_error(expected, got, count);
    print_message("%s on %s %s: relative error %.1e\n", name, nn_device_names[device], isa, error);
    assert_true(error < (device == NN_DEVICE_CPU ? SAME_PRECISION : BF16_PRECISION));
}

static void compare_miniatures(void **state, enum nn_device device, const char *isa)
{
    for (enum miniature kind = 0; kind < MINIATURE_KINDS; kind++) {
        miniature_write(kind, *state, 1);
        compare(*state, (struct backbone_options){.input = {160, 96}, .grid = 4}, device, isa);
    }
}

static void instruction_sets_agree(void **state)
{
    compare_miniatures(state, NN_DEVICE_CPU, "baseline");
    g_setenv(CPU_ISA_VARIABLE, "avx2", TRUE);
    if (cpu_isa_choose(NULL))
        compare_miniatures(state, NN_DEVICE_CPU, "avx2");
}

static void cuda_agrees_on_miniatures(void **state)
{
    if (nn_device_gpu_count() == 0)
        skip();
    compare_miniatures(state, NN_DEVICE_CUDA, "");
}

static void cuda_agrees_on_the_cached_models(void **state)
{
    (void)state;
    const char *const names[] = {BACKBONE_DINOV2, BACKBONE_RESNET, "timm/resnet50.a1_in1k"};
    int compared = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && nn_device_gpu_count() > 0; i++) {
        g_autoptr(Backbone) cached = backbone_open(names[i], (struct backbone_options){0}, NULL);
        if (cached)
            compare(names[i], (struct backbone_options){0}, NN_DEVICE_CUDA, "");
        compared += cached != NULL;
    }
    if (compared == 0)
        skip();
}

/* The CPU has its own kernel, so nothing else runs the portable one without a GPU. */
static void portable_attention_agrees_with_the_cpus(void **state)
{
    (void)state;
    enum { TOKENS = 53, CHANNELS = 2 * TOKEN_HEAD, SIZE = TOKENS * CHANNELS };
    int pitch = mix_work_pitch(TOKENS);
    g_autofree float *x = g_new(float, 3 * SIZE),
                     *work = g_new0(float, MIX_WORK_ROWS *pitch + CPU_SLACK);
    g_autofree float *portable = g_new(float, SIZE), *fast = g_new0(float, SIZE + CPU_SLACK);
    struct rng rng = rng_keyed(1, 0, 0);
    for (int i = 0; i < 3 * SIZE; i++)
        x[i] = 2 * rng_normal(&rng); /* scores reach 100, past the range of expf */
    struct nn_call call = {.op = &(struct nn_op){.kind = NN_MIX},
                           .in = {{.shape = {1, 1, TOKENS, 3 * CHANNELS}, .values = x}},
                           .out = {{.shape = {1, 1, TOKENS, CHANNELS}, .values = portable},
                                   {.shape = {1, 1, MIX_WORK_ROWS, pitch}, .exact = work}}};
    mix_forward(&call);
    call.out[0].values = fast;
    g_unsetenv(CPU_ISA_VARIABLE);
    cpu_isa_choose(NULL)->run(&call, false, NULL);
    assert_true(relative_error(portable, fast, SIZE) < SAME_PRECISION);
}

static void gelu_is_within_a_millionth(void **state)
{
    (void)state;
    for (int i = -4000; i <= 4000; i++) {
        float x = (float)i / 256;
        assert_true(fabs(gelu_of(x) - 0.5 * x * erfc(-x / G_SQRT2)) < 1e-6);
    }
    assert_true(gelu_of(1e6f) == 1e6f && fabsf(gelu_of(-1e6f)) < 1e-6f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(instruction_sets_agree),
        scratch_folder_test(cuda_agrees_on_miniatures),
        cmocka_unit_test(cuda_agrees_on_the_cached_models),
        cmocka_unit_test(portable_attention_agrees_with_the_cpus),
        cmocka_unit_test(gelu_is_within_a_millionth),
    };
    g_setenv("HF_HUB_OFFLINE", "1", TRUE);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
