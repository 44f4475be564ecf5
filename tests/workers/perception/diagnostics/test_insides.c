/* The insides of untrained models of every architecture, on each device that there is. */
#include <string.h>

#include "tests/support/miniature.h"
#include "tests/support/scenes.h"
#include "tests/support/scratch_folder.h"
#include "workers/perception/augment.h"
#include "workers/perception/concepts.h"
#include "workers/perception/diagnostics/paint.h"
#include "workers/perception/perceiver.h"

enum { SIDE = 32, IMAGES = 3, SLOTS = 4 };

#define SMALL "encoder=1x1:16 2x2/2:16;decoder_shrink=4;"

struct trial {
    struct model *model;
    struct perceiver *perceiver;
    const struct insides *insides;
    uint8_t *rgb;
    struct facts *facts;
    float tolerance;
};

static void trial_clear(struct trial *trial)
{
    model_destroy(trial->model);
    perceiver_destroy(trial->perceiver);
    g_free(trial->rgb);
    facts_destroy(trial->facts);
}

typedef struct trial Trial;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static struct trial run_trial(void **state, const char *settings, bool objects,
                              enum nn_device device)
{
    g_autofree char *all = g_strconcat("width=32;height=32;slots=4;views=1;", settings, NULL);
    g_auto(GStrv) pairs = g_strsplit(all, ";", -1);
    g_autoptr(json_t) given = settings_from_pairs(pairs, NULL);
    g_autoptr(Schema) schema = objects ? scenes_schema() : schema_create();
    schema_add_concept(schema, "age", CONCEPT_NUMERIC, CONCEPT_OF_IMAGE, NULL);
    schema_add_concept(schema, "weather", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       (const char *[]){"dry", "wet", "icy", NULL});
    GError *error = NULL;
    struct recipe recipe;
    struct trial trial = {.facts = facts_create(schema),
                          .tolerance = device == NN_DEVICE_CPU ? 1e-4f : 0.05f};
    const char *path = scratch_folder_path(state, "model");
    if (recipe_load(given, &recipe, &error) &&
        (trial.model = model_create(&recipe, schema, 0, 1, &error)) &&
        model_save(trial.model, path, &error) &&
        (trial.perceiver = perceiver_open(path, device, 1, &error)))
        trial.insides = perceiver_look_inside(trial.perceiver,
                                              INSIDES_ATTENTION | INSIDES_RECONSTRUCTION, &error);
    assert_no_error(error);
    g_assert(trial.model);
    size_t bytes = image_bytes(perceiver_size(trial.perceiver));
    trial.rgb = miniature_images(IMAGES * bytes);
    /* In two calls, the second of which appends. */
    assert_true(perceiver_run(trial.perceiver, trial.rgb, 1, trial.facts, NULL));
    assert_true(perceiver_run(trial.perceiver, trial.rgb + bytes, IMAGES - 1, trial.facts, NULL));
    return trial;
}

/* The predictor of a concept, applied by hand to its latent, gives the row's probabilities. */
static void assert_latent_predicts(const struct trial *trial, int concept, size_t scene, int object)
{
    const struct schema_concept *entry = &trial->model->schema->concepts[concept];
    const struct network *network = &trial->model->network;
    bool whole = entry->scope == CONCEPT_OF_IMAGE;
    const struct nn_layer *layer = network->graph.layers;
    while (strcmp(layer->name, whole ? "heads.whole.predictor" : "heads.predictor") != 0)
        layer++;
    int width = insides_latent_width(trial->insides, concept), column = network->columns[concept];
    int first = column / (layer->outputs / MAX(layer->blocks, 1)) * width;
    const float *latent = insides_latent(trial->insides, concept, scene, object);
    const float *weights = trial->model->weights;
    float values[SCHEMA_MAX_VALUES];
    for (int value = 0; value < entry->width; value++) {
        values[value] = weights[layer->bias + column + value];
        for (int i = 0; i < width; i++)
            values[value] +=
                latent[i] * weights[layer->weights + (first + i) * layer->outputs + column + value];
    }
    concepts_soften(values, entry->width, 1);
    const float *row =
        whole ? facts_image(trial->facts, scene) : facts_object(trial->facts, scene, object);
    for (int value = 0; value < entry->width; value++)
        assert_float_equal(values[value], row[entry->column + value], trial->tolerance);
}

static void assert_latents_predict(const struct trial *trial)
{
    const struct schema *schema = trial->model->schema;
    for (size_t scene = 0; scene < IMAGES; scene++)
        for (int c = 0; c < schema->concept_count; c++) {
            const struct schema_concept *entry = &schema->concepts[c];
            int rows = entry->scope == CONCEPT_OF_IMAGE ? 1 : facts_objects_in(trial->facts, scene);
            assert_true(rows > 0);
            for (int i = 0; entry->kind == CONCEPT_CATEGORICAL && i < rows; i++)
                assert_latent_predicts(trial, c, scene, i);
        }
}

/* Slots that start as noise share out every cell; anchored ones leave the rest to the background.
 */
static void assert_attention_is_shared_out(const struct trial *trial)
{
    struct image_size size = insides_attention_size(trial->insides);
    bool anchored = trial->model->network.anchors != NN_NONE;
    g_autofree float *shares = insides_attention(trial->insides, IMAGES - 1);
    float most = 0;
    for (int cell = 0; cell < size.width * size.height; cell++) {
        float sum = 0;
        for (int slot = 0; slot < SLOTS; slot++)
            sum += shares[cell * SLOTS + slot];
        assert_true(sum < 1.001f && (anchored || sum > 0.999f));
        most = MAX(most, sum);
    }
    assert_true(most > 0.1f);
}

static void check(void **state, const char *settings, bool slots, bool pixels)
{
    int stride = strstr(settings, "dinov2_centre") ? 2 : 1; /* it takes no concepts of objects */
    for (int i = 0; i < (nn_device_gpu_count() > 0 ? 4 : 2); i += stride) {
        g_auto(Trial) trial =
            run_trial(state, settings, i % 2, i < 2 ? NN_DEVICE_CPU : NN_DEVICE_CUDA);
        assert_latents_predict(&trial);
        uint8_t rgb[SIDE * SIDE * 3] = {0}, black[sizeof rgb] = {0};
        assert_int_equal(
            paint_slots(trial.insides, trial.facts, 0, (struct image_size){SIDE, SIDE}, rgb),
            slots);
        if (slots)
            assert_attention_is_shared_out(&trial);
        if (slots && i % 2 == 0)
            assert_memory_not_equal(rgb, black, sizeof rgb);
        assert_int_equal(insides_reconstruction_size(trial.insides).width > 0, pixels);
    }
}

static void models_of_pixels(void **state)
{
    check(state, SMALL "architecture=slotvae", true, true);
    check(state, SMALL "slot_start=random;image_weight=0", true, false);
    check(state, SMALL "head_hidden=0;global_slot=false;train_layers=heads", true, false);
    check(state, SMALL "architecture=global_vae", false, true);
}

static void models_on_a_backbone(void **state)
{
    static const char *const names[] = {"dinov2", "dinov2_centre", "dinov2_slots", "resnet_slots"};
    miniature_write(MINIATURE_DINOV2, scratch_folder_path(state, "dinov2"), 1);
    miniature_write(MINIATURE_RESNET, scratch_folder_path(state, "resnet"), 1);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *settings =
            g_strdup_printf("global_slot=false;architecture=%s;backbone=%s", names[i],
                            scratch_folder_path(state, i < 3 ? "dinov2" : "resnet"));
        check(state, settings, i >= 2, false);
    }
}

/* The image loss of one training step on black images. */
static double loss_on_black(const struct model *model, const uint8_t *black)
{
    const struct nn_graph *graph = &model->network.graph;
    struct nn_options options = {.device = NN_DEVICE_CPU, .threads = 1, .batch = 1};
    g_autoptr(NnEngine) engine = nn_engine_create(graph, options, NULL);
    g_autofree float *targets = g_new0(float, graph->max_targets *nn_target_width(&graph->heads));
    struct nn_sample sample = augment_none(&model->recipe, 0, false);
    sample.weight = 1;
    double losses[NN_LOSS_COUNT] = {0};
    assert_true(nn_write(engine, NN_WEIGHTS, model->weights, NULL) &&
                nn_set_images(engine, black, NULL, 1, NULL) &&
                nn_train(engine, &sample, targets, &(struct nn_update){0}, NULL) &&
                nn_take_losses(engine, losses, NULL));
    return losses[NN_LOSS_IMAGE];
}

/* With linear heads no latent is sampled, so training draws what inference does. */
static void the_reconstruction_is_what_the_loss_sees(void **state)
{
    for (int gpu = 0; gpu <= (nn_device_gpu_count() > 0); gpu++) {
        g_auto(Trial) trial =
            run_trial(state, SMALL "head_hidden=0", true, gpu ? NN_DEVICE_CUDA : NN_DEVICE_CPU);
        uint8_t black[SIDE * SIDE * 3] = {0};
        assert_true(perceiver_run(trial.perceiver, black, 1, trial.facts, NULL));
        g_autofree uint8_t *drawn = insides_reconstruction(trial.insides, IMAGES);
        size_t bytes = image_bytes(insides_reconstruction_size(trial.insides));
        double loss = 0;
        for (size_t i = 0; i < bytes; i++)
            loss += pow(drawn[i] * NETWORK_GAIN, 2) / (double)bytes;
        assert_true(fabs(loss / loss_on_black(trial.model, black) - 1) < 0.003 + trial.tolerance);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(models_of_pixels),
        scratch_folder_test(models_on_a_backbone),
        scratch_folder_test(the_reconstruction_is_what_the_loss_sees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
