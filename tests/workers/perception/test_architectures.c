/* Every architecture learns concepts of whole images: here a tint, and a number, the brightness. */
#include <png.h>

#include "base/rng.h"
#include "tests/support/miniature.h"
#include "tests/support/scratch_folder.h"
#include "workers/perception/model.h"
#include "workers/perception/perceiver.h"
#include "workers/perception/score.h"
#include "workers/perception/train.h"

enum { SIDE = 32, POOL = 80, LABELLED = 60, HELD_OUT = 40 };

static struct dataset *write_tinted_images(void **state)
{
    static const char *const tints[] = {"red", "green", "blue"};
    g_autoptr(GString) table = g_string_new("image,tint,level\n");
    for (int i = 0; i < POOL + HELD_OUT; i++) {
        struct rng rng = rng_keyed(1, 0, i);
        float level = rng_between(&rng, 30, 130);
        uint8_t rgb[SIDE * SIDE * 3];
        for (size_t at = 0; at < sizeof rgb; at++)
            rgb[at] = (uint8_t)(level + rng_between(&rng, 0, 20) + (at % 3 == i % 3u ? 80.0f : 0));
        g_autofree char *name = g_strdup_printf("data/%03d.png", i);
        png_image image = {
            .version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE, .format = PNG_FORMAT_RGB};
        assert_true(png_image_write_to_file(&image, scratch_folder_write(state, name, "", 0), 0,
                                            rgb, 0, NULL));
        g_string_append_printf(table, "%03d.png,%s,%.1f\n", i, i % 7 ? tints[i % 3] : "", level);
    }
    GError *error = NULL;
    struct dataset *dataset = dataset_open(
        scratch_folder_write(state, "data/labels.csv", table->str, table->len), &error);
    assert_no_error(error);
    return dataset;
}

/* Trains "model" or, from it, "tuned". Returns the scores on the held-out images. */
static json_t *train_and_score(void **state, const struct dataset *dataset, const char *settings,
                               bool tuning)
{
    g_autofree char *all =
        g_strconcat("width=32;height=32;slots=2;iterations=1;steps=150;batch=8;brightness=0;"
                    "tint=0;dropout=0;rate=0.02;",
                    settings, NULL);
    g_auto(GStrv) pairs = g_strsplit(all, ";", -1);
    g_autoptr(json_t) given = settings_from_pairs(pairs, NULL);
    GError *error = NULL;
    struct recipe recipe;
    recipe_load(given, &recipe, &error);
    assert_no_error(error);
    uint32_t images[POOL + HELD_OUT];
    for (uint32_t i = 0; i < POOL + HELD_OUT; i++)
        images[i] = i;
    struct train_request request = {.recipe = &recipe,
                                    .dataset = dataset,
                                    .images = images,
                                    .image_count = POOL,
                                    .labelled = LABELLED,
                                    .from = tuning ? scratch_folder_path(state, "model") : NULL,
                                    .out = scratch_folder_path(state, tuning ? "tuned" : "model"),
                                    .cache = scratch_folder_path(state, "cache"),
                                    .device = NN_DEVICE_CPU,
                                    .threads = 1};
    train_model(&request, &error);
    assert_no_error(error);

    g_autoptr(Perceiver) perceiver = perceiver_open(request.out, NN_DEVICE_CPU, 1, &error);
    assert_no_error(error);
    perceiver_use_cache(perceiver, request.cache);
    g_autoptr(Facts) truth = facts_select(dataset_truth(dataset), images + POOL, HELD_OUT);
    g_autoptr(Facts) predicted = facts_create(truth->schema);
    assert_true(
        perceiver_run_dataset(perceiver, dataset, images + POOL, HELD_OUT, predicted, NULL));
    assert_int_equal(predicted->object_count, 0);
    return score_perception(truth, predicted);
}

static void assert_learns(void **state, const struct dataset *dataset, const char *settings,
                          bool tuning)
{
    g_autoptr(json_t) scores = train_and_score(state, dataset, settings, tuning);
    double accuracy = json_real_value(json_object_get(scores, "accuracy.tint"));
    double miss = json_real_value(json_object_get(scores, "error.level"));
    if (accuracy < 0.9 || miss <= 0 || miss > 18) /* guessing the mean level misses by 25 */
        fail_msg("%s: tint %.2f, level off by %.1f", settings, accuracy, miss);
}

#define SMALL "encoder=1x1:16 2x2/2:16;"

static void from_pixels(void **state)
{
    g_autoptr(Dataset) dataset = write_tinted_images(state);
    assert_learns(state, dataset, SMALL "architecture=slotvae", false);
    assert_learns(state, dataset, SMALL "architecture=slotvae;global_slot=false;balance=1", false);
    assert_learns(state, dataset, SMALL "architecture=global_vae", false);
}

static void from_a_backbone(void **state)
{
    static const char *const names[] = {"dinov2", "dinov2_slots", "dinov2_centre", "resnet_slots"};
    g_autoptr(Dataset) dataset = write_tinted_images(state);
    miniature_write(MINIATURE_DINOV2, scratch_folder_path(state, "dinov2"), 1);
    miniature_write(MINIATURE_RESNET, scratch_folder_path(state, "resnet"), 1);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *settings =
            g_strdup_printf("architecture=%s;backbone=%s", names[i],
                            scratch_folder_path(state, i < 3 ? "dinov2" : "resnet"));
        assert_learns(state, dataset, settings, false);
    }
    miniature_write(MINIATURE_RESNET, scratch_folder_path(state, "resnet"), 2);
    GError *error = NULL;
    assert_null(model_load(scratch_folder_path(state, "model"), &error));
    assert_error_says(&error, "not those that the model was trained on");
}

static void a_linear_probe_changes_only_the_heads(void **state)
{
    g_autoptr(Dataset) dataset = write_tinted_images(state);
    assert_learns(state, dataset, SMALL "mirror=true", false);
    assert_learns(state, dataset, SMALL "train_layers=heads;head_hidden=0", true);
    g_autoptr(Model) before = model_load(scratch_folder_path(state, "model"), NULL);
    g_autoptr(Model) after = model_load(scratch_folder_path(state, "tuned"), NULL);
    const struct nn_layer *first_head = after->network.graph.layers;
    while (!network_is_head(first_head))
        first_head++;
    assert_true(first_head->weights > 0);
    assert_memory_equal(before->weights, after->weights, sizeof(float) * first_head->weights);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(from_pixels),
        scratch_folder_test(from_a_backbone),
        scratch_folder_test(a_linear_probe_changes_only_the_heads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
