/* Opening and running backbones. tests/e2e/backbones.bats compares their values with PyTorch's. */
#include "base/file.h"
#include "tests/support/miniature.h"
#include "tests/support/scratch_folder.h"
#include "workers/backbones/backbone.h"

static const struct backbone_options small = {.input = {60, 90}};

static const char *make(void **state, enum miniature kind)
{
    const char *folder = scratch_folder_path(state, "model");
    miniature_write(kind, folder, 1);
    return folder;
}

static struct backbone *must_open(const char *folder, struct backbone_options options)
{
    g_autoptr(GError) error = NULL;
    struct backbone *backbone = backbone_open(folder, options, &error);
    assert_no_error(error);
    return backbone;
}

static void assert_shape(const char *folder, struct backbone_options options,
                         struct backbone_shape expected)
{
    g_autoptr(Backbone) backbone = must_open(folder, options);
    struct backbone_shape shape = backbone_shape(backbone);
    assert_memory_equal(&shape, &expected, sizeof shape);
}

static void sizes_are_rounded_to_cells_and_pooled_to_the_grid(void **state)
{
    const char *folder = make(state, MINIATURE_DINOV2);
    assert_shape(folder, (struct backbone_options){0},
                 (struct backbone_shape){{224, 224}, 8, 8, 128});
    assert_shape(folder, (struct backbone_options){.input = {480, 320}, .grid = 24},
                 (struct backbone_shape){{476, 322}, 23, 24, 128});
    assert_shape(folder, (struct backbone_options){.input = {1, 1}},
                 (struct backbone_shape){{14, 14}, 1, 1, 128});
    make(state, MINIATURE_RESNET);
    assert_shape(folder, (struct backbone_options){0},
                 (struct backbone_shape){{224, 224}, 7, 7, 80});
    assert_shape(folder, small, (struct backbone_shape){{64, 96}, 3, 2, 80});
}

static bool hashes_alike(const char *folder, struct backbone_options options, struct hash other)
{
    g_autoptr(Backbone) backbone = must_open(folder, options);
    struct hash hash = backbone_hash(backbone);
    return strcmp(hash.text, other.text) == 0;
}

static void the_hash_follows_weights_and_options_and_not_the_folder(void **state)
{
    g_autoptr(Backbone) backbone = must_open(make(state, MINIATURE_DINOV2), small);
    struct hash hash = backbone_hash(backbone);
    const char *other = scratch_folder_path(state, "other");
    miniature_write(MINIATURE_DINOV2, other, 1);
    assert_true(hashes_alike(other, small, hash));
    assert_false(
        hashes_alike(other, (struct backbone_options){.input = small.input, .grid = 2}, hash));
    assert_false(hashes_alike(other, (struct backbone_options){.input = {90, 90}}, hash));
    assert_false(hashes_alike(other, (struct backbone_options){small.input, 0, true}, hash));
    miniature_write(MINIATURE_DINOV2, other, 2);
    assert_false(hashes_alike(other, small, hash));
}

static void features_depend_on_the_image_alone(void **state)
{
    enum { IMAGES = 67 }; /* more than one batch */
    for (int trial = 0; trial < 2 * MINIATURE_KINDS; trial++) {
        struct backbone_options options = {.input = {32, 32}, .centre = trial % 2};
        g_autoptr(Backbone) backbone = must_open(make(state, trial / 2), options);
        struct backbone_shape shape = backbone_shape(backbone);
        size_t bytes = image_bytes(shape.input), values = backbone_values(shape);
        g_autofree uint8_t *rgb = miniature_images(IMAGES * bytes);
        g_autofree nn_half *together = g_new(nn_half, IMAGES * values);
        g_autofree float *alone = g_new(float, values);
        assert_true(backbone_start(backbone, NN_DEVICE_CPU, 3, NULL));
        assert_true(backbone_run(backbone, rgb, IMAGES, together, NULL));
        assert_memory_not_equal(together, together + values, values * sizeof *together);
        assert_true(backbone_start(backbone, NN_DEVICE_CPU, 1, NULL));
        for (size_t image = 0; image < IMAGES; image += 11) {
            assert_true(backbone_run_exact(backbone, rgb + image * bytes, 1, alone, NULL));
            for (size_t i = 0; i < values; i++)
                assert_int_equal(nn_to_half(alone[i]), together[image * values + i]);
        }
    }
}

/* Replaces the first `from` in one of the model's files with `to`. */
static void edit(void **state, const char *name, const char *from, const char *to)
{
    size_t size;
    g_autofree char *contents = file_read(scratch_folder_path(state, name), SIZE_MAX, &size, NULL);
    const char *found = memmem(contents, size, from, strlen(from));
    assert_non_null(found);
    g_autoptr(GString) text = g_string_new_len(contents, (gssize)size);
    g_string_erase(text, found - contents, (gssize)strlen(from));
    g_string_insert(text, found - contents, to);
    scratch_folder_write(state, name, text->str, text->len);
}

static void assert_refused(const char *folder, struct backbone_options options, const char *text)
{
    g_autoptr(GError) error = NULL;
    assert_null(backbone_open(folder, options, &error));
    assert_int_equal(error_status(error), ERROR_INPUT);
    assert_error_says(&error, text);
}

static void files_that_do_not_fit_are_named(void **state)
{
    static const struct {
        enum miniature kind;
        const char *file, *from, *to, *message;
    } faults[] = {
#define DINOV2_CONFIG MINIATURE_DINOV2, "model/config.json"
        {DINOV2_CONFIG, "dinov2", "bert", "config.json: the model (bert) is none of"},
        {DINOV2_CONFIG, "14,", "14", "config.json:2:"},
        {DINOV2_CONFIG, "gelu", "relu", "only 'hidden_act' gelu"},
        {DINOV2_CONFIG, "{", "{\"use_swiglu_ffn\": true, ", "SwiGLU"},
        {DINOV2_CONFIG, "1e-6", "0", "'layer_norm_eps' should be"},
        {DINOV2_CONFIG, "14", "0", "'patch_size' should be"},
        {DINOV2_CONFIG, "14", "16", "projection.weight' should hold 98304 values"},
        {DINOV2_CONFIG, "heads\": 2", "heads\": 4", "only heads of 64 channels"},
        {DINOV2_CONFIG, "layers\": 1", "layers\": 2", "tensor 'encoder.layer.1."},
        {DINOV2_CONFIG, "layers\": 1", "layers\": 99999", "from 1 to 24"},
        {MINIATURE_DINOV2, "model/model.safetensors", "F32", "I32", "is of type I32"},
        {MINIATURE_DINOV2, "model/model.safetensors", "[512,128", "[500,128", "has 500 outputs"},
        {MINIATURE_RESNET, "model/config.json", "resnet18", "resnetblur18", "(resnetblur18)"},
        {MINIATURE_RESNET, "model/config.json", "{", "{\"pretrained_cfg\": {\"std\": [1, 0, 1]}, ",
         "'std' positive"},
        {MINIATURE_RESNET, "model/model.safetensors", "3.0.conv1", "3.0.convX",
         "model.safetensors: tensor 'layer3.0.conv1.weight' is missing"},
        {MINIATURE_RESNET, "model/model.safetensors", "2.0.downsample.0", "2.0.downsample.X",
         "do not fit its shortcut"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        const char *folder = make(state, faults[i].kind);
        edit(state, faults[i].file, faults[i].from, faults[i].to);
        assert_refused(folder, small, faults[i].message);
    }
}

static void missing_files_and_bad_options_are_refused(void **state)
{
    assert_refused(*state, small, "config.json: No such file");
    assert_refused("/no/such/folder", small, "not a folder, nor the name of a model");
    const char *folder = make(state, MINIATURE_RESNET);
    assert_refused(folder, (struct backbone_options){.input = {2000, 10}},
                   "1 to 1024 pixels a side");
    assert_refused(folder, (struct backbone_options){.grid = -1}, "grid");
}

static void a_config_saved_on_windows_is_the_same_model(void **state)
{
    const char *folder = make(state, MINIATURE_DINOV2);
    g_autoptr(Backbone) backbone = must_open(folder, small);
    edit(state, "model/config.json", "{", "\xef\xbb\xbf{");
    edit(state, "model/config.json", "\n", "\r\n");
    assert_true(hashes_alike(folder, small, backbone_hash(backbone)));
}

static void damaged_weights_are_refused(void **state)
{
    const char *folder = make(state, MINIATURE_DINOV2), *name = "model/model.safetensors";
    size_t size;
    g_autofree char *contents = file_read(scratch_folder_path(state, name), SIZE_MAX, &size, NULL);
    scratch_folder_write(state, name, contents, size - 1);
    assert_refused(folder, small, "may be cut short");

    memset(contents + size / 2, 0xff, 8);
    scratch_folder_write(state, name, contents, size);
    g_autoptr(Backbone) backbone = must_open(folder, small);
    g_autoptr(GError) error = NULL;
    assert_false(backbone_start(backbone, NN_DEVICE_CPU, 1, &error));
    assert_error_says(&error, "is not finite");
}

static void features_past_half_precision_are_refused(void **state)
{
    const char *folder = make(state, MINIATURE_RESNET);
    edit(state, "model/config.json", "{", "{\"pretrained_cfg\": {\"std\": [1e-9, 1, 1]}, ");
    g_autoptr(Backbone) backbone = must_open(folder, (struct backbone_options){.input = {32, 32}});
    uint8_t rgb[32 * 32 * 3] = {0};
    nn_half features[2 * 80];
    g_autoptr(GError) error = NULL;
    assert_true(backbone_start(backbone, NN_DEVICE_CPU, 1, NULL));
    assert_false(backbone_run(backbone, rgb, 1, features, &error));
    assert_error_says(&error, "half precision cannot hold");
}

/* Whatever digit of the header changes, the model is refused or it runs. */
static void no_header_leads_outside_the_file(void **state)
{
    struct rng rng = rng_keyed(1, 0, 0);
    for (enum miniature kind = 0; kind < MINIATURE_KINDS; kind++) {
        const char *folder = make(state, kind), *name = "model/model.safetensors";
        size_t size;
        g_autofree char *contents =
            file_read(scratch_folder_path(state, name), SIZE_MAX, &size, NULL);
        uint32_t length, refused = 0;
        memcpy(&length, contents, sizeof length);
        for (int round = 0; round < 40;) {
            char *digit = contents + 8 + rng_below(&rng, length), kept = *digit;
            if (!g_ascii_isdigit(kept))
                continue;
            *digit = (char)('0' + rng_below(&rng, 10));
            scratch_folder_write(state, name, contents, size);
            *digit = kept;
            round++;
            g_autoptr(Backbone) backbone =
                backbone_open(folder, (struct backbone_options){.input = {1, 1}}, NULL);
            uint8_t rgb[32 * 32 * 3] = {0};
            nn_half features[2 * 128];
            refused += !backbone || !backbone_start(backbone, NN_DEVICE_CPU, 1, NULL) ||
                       !backbone_run(backbone, rgb, 1, features, NULL);
        }
        assert_in_range(refused, 10, 39);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(sizes_are_rounded_to_cells_and_pooled_to_the_grid),
        scratch_folder_test(the_hash_follows_weights_and_options_and_not_the_folder),
        scratch_folder_test(features_depend_on_the_image_alone),
        scratch_folder_test(files_that_do_not_fit_are_named),
        scratch_folder_test(missing_files_and_bad_options_are_refused),
        scratch_folder_test(a_config_saved_on_windows_is_the_same_model),
        scratch_folder_test(damaged_weights_are_refused),
        scratch_folder_test(features_past_half_precision_are_refused),
        scratch_folder_test(no_header_leads_outside_the_file),
    };
    g_setenv("HF_HUB_OFFLINE", "1", TRUE);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
