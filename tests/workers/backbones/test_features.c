/* The feature cache. Its locking and repair are those of workers/data/cache/records.h. */
#include "tests/support/miniature.h"
#include "tests/support/scratch_folder.h"
#include "workers/backbones/features.h"
#include "workers/nn/cpu/isa.h"

static struct backbone *make_backbone(void **state, uint64_t seed)
{
    const char *folder = scratch_folder_path(state, "model");
    miniature_write(MINIATURE_DINOV2, folder, seed);
    return backbone_open(folder, (struct backbone_options){.input = {42, 28}}, NULL);
}

/* Checks that the cache gives what the backbone does. */
static void check_cache(void **state, uint64_t seed, const struct dataset *dataset,
                        const uint32_t *images, size_t count)
{
    g_autoptr(Backbone) backbone = make_backbone(state, seed);
    g_autoptr(GError) error = NULL;
    g_autoptr(Features) features =
        features_open(backbone, dataset, images, count, *state, NN_DEVICE_CPU, 2, &error);
    assert_no_error(error);
    assert_int_equal(features->count, dataset_truth(dataset)->scene_count);
    struct image_size size = features->shape.input;
    size_t values = backbone_values(features->shape);
    g_autofree uint8_t *rgb = g_malloc(image_bytes(size));
    g_autofree nn_half *expected = g_new(nn_half, values);
    assert_true(backbone_start(backbone, NN_DEVICE_CPU, 1, NULL));
    for (size_t i = 0; i < count; i++) {
        assert_true(dataset_read(dataset, images[i], size.width, size.height, rgb, NULL));
        assert_true(backbone_run(backbone, rgb, 1, expected, NULL));
        assert_memory_equal(features->values + images[i] * values, expected,
                            values * sizeof *expected);
    }
}

static void the_cache_grows_and_keeps_backbones_apart(void **state)
{
    g_autoptr(Dataset) dataset = dataset_open("rendered:100", NULL);
    const uint32_t images[] = {70, 3, 99, 0, 4};
    check_cache(state, 1, dataset, images, 2);
    check_cache(state, 1, dataset, images, G_N_ELEMENTS(images));
    check_cache(state, 2, dataset, images, 2);
}

static void cached_features_need_no_engine(void **state)
{
    g_autoptr(Dataset) dataset = dataset_open("rendered:10", NULL);
    const uint32_t images[] = {1, 2};
    check_cache(state, 1, dataset, images, 1);
    g_setenv(CPU_ISA_VARIABLE, "none", TRUE); /* no engine can start */
    g_autoptr(Backbone) backbone = make_backbone(state, 1);
    g_autoptr(GError) error = NULL;
    g_autoptr(Features) features =
        features_open(backbone, dataset, images, 1, *state, NN_DEVICE_CPU, 1, &error);
    assert_no_error(error);
    assert_null(features_open(backbone, dataset, images, 2, *state, NN_DEVICE_CPU, 1, &error));
    assert_error_says(&error, CPU_ISA_VARIABLE);
    g_unsetenv(CPU_ISA_VARIABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(the_cache_grows_and_keeps_backbones_apart),
        scratch_folder_test(cached_features_need_no_engine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
