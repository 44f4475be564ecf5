/* What training may and may not change, on a tiny network with anchored slots. */
#include <string.h>

#include "tests/support/scratch_folder.h"
#include "workers/nn/ops/update.h"
#include "workers/perception/model.h"
#include "workers/perception/train.h"

enum { POOL = 32, LABELLED = 16 };

/* Trains the model `name` on one style of rendered images. `from` names an earlier one, or is NULL.
 */
static struct model *train(void **state, const char *name, const char *style, const char *from,
                           const char *settings)
{
    g_autofree char *all = g_strconcat("width=48;height=32;encoder=1x1:16 2x2/2:16;slots=6;"
                                       "slot_hidden=16;iterations=1;steps=8;batch=4;",
                                       settings, NULL);
    g_auto(GStrv) pairs = g_strsplit(all, ";", -1);
    g_autoptr(json_t) given = settings_from_pairs(pairs, NULL);
    g_autofree char *data = g_strdup_printf("%s:%d", style, POOL);
    GError *error = NULL;
    struct recipe recipe;
    recipe_load(given, &recipe, &error);
    assert_no_error(error);
    g_autoptr(Dataset) dataset = dataset_open(data, &error);
    assert_no_error(error);
    uint32_t images[POOL];
    for (uint32_t i = 0; i < POOL; i++)
        images[i] = i;
    struct train_request request = {.recipe = &recipe,
                                    .dataset = dataset,
                                    .images = images,
                                    .image_count = POOL,
                                    .labelled = LABELLED,
                                    .from = from ? scratch_folder_path(state, from) : NULL,
                                    .out = scratch_folder_path(state, name),
                                    .cache = scratch_folder_path(state, "cache"),
                                    .device = NN_DEVICE_CPU,
                                    .threads = 1};
    train_model(&request, &error);
    assert_no_error(error);
    return model_load(request.out, NULL);
}

/* Whether `other` has a layer of this name with the same values. */
static bool is_kept(const struct model *model, const struct nn_layer *layer,
                    const struct model *other)
{
    const struct nn_graph *graph = &other->network.graph;
    for (const struct nn_layer *l = graph->layers; l < graph->layers + graph->layer_count; l++)
        if (g_str_equal(l->name, layer->name) && l->inputs == layer->inputs &&
            l->outputs == layer->outputs)
            return memcmp(model->weights + layer->weights, other->weights + l->weights,
                          sizeof(float) * nn_layer_rows(l) * l->outputs) == 0 &&
                   memcmp(model->weights + layer->bias, other->weights + l->bias,
                          sizeof(float) * l->outputs) == 0;
    return false;
}

static void a_probe_trains_two_linear_layers_and_nothing_else(void **state)
{
    g_autoptr(Model) source = train(state, "source", "rendered", NULL, "unlabelled=ignore");
    g_autoptr(Model) probe = train(state, "probe", "rendered-2d", "source",
                                   "unlabelled=ignore;train_layers=heads;head_hidden=0");
    const struct nn_graph *graph = &probe->network.graph;
    g_autoptr(GString) changed = g_string_new(NULL);
    for (const struct nn_layer *l = graph->layers; l < graph->layers + graph->layer_count; l++)
        if (!is_kept(probe, l, source))
            g_string_append_printf(changed, "%s %dx%d;", l->name, l->kernel, l->kernel);
    assert_string_equal(changed->str, "heat 1x1;heads.predictor 1x1;");
}

static void a_teacher_that_fails_its_examination_teaches_nothing(void **state)
{
    g_autoptr(Model) alone = train(state, "alone", "rendered-2d", NULL, "unlabelled=ignore");
    g_autoptr(Model) examined = train(state, "examined", "rendered-2d", NULL, "teach_from=0");
    g_autoptr(Model) trusted =
        train(state, "trusted", "rendered-2d", NULL, "teach_from=0;teach_accuracy=0");
    size_t bytes = sizeof(float) * alone->network.graph.parameter_count;
    assert_memory_equal(examined->weights, alone->weights, bytes);
    assert_memory_not_equal(trusted->weights, alone->weights, bytes);
}

static void a_teacher_that_passes_teaches(void **state)
{
    const char *style = "rendered-2d";
    g_autoptr(Model) source = train(state, "source", style, NULL, "steps=300;unlabelled=ignore");
    g_autoptr(Model) examined =
        train(state, "examined", style, "source", "teach_from=0;teach_accuracy=0.01");
    g_autoptr(Model) trusted =
        train(state, "trusted", style, "source", "teach_from=0;teach_accuracy=0");
    assert_memory_equal(examined->weights, trusted->weights,
                        sizeof(float) * source->network.graph.parameter_count);
}

static float heat_weight_on(const char *data)
{
    g_autoptr(json_t) defaults = json_object();
    g_autoptr(Dataset) dataset = dataset_open(data, NULL);
    const struct facts *labels = dataset_truth(dataset);
    struct recipe recipe;
    assert_true(recipe_load(defaults, &recipe, NULL));
    g_autoptr(Model) model = model_create(&recipe, labels->schema, 0, 0, NULL);
    network_weigh_heat(&model->network, labels);
    const struct nn_op *op = model->network.graph.ops;
    while (op->kind != NN_HEAT_LOSS)
        op++;
    return op->heat.weight;
}

static void the_heat_map_weighs_more_where_objects_are_few(G_GNUC_UNUSED void **state)
{
    assert_float_equal(heat_weight_on("rendered:1"), 1, 0);
    assert_float_equal(heat_weight_on("rendered-shapes3d:1"), 6, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(a_probe_trains_two_linear_layers_and_nothing_else),
        scratch_folder_test(a_teacher_that_fails_its_examination_teaches_nothing),
        scratch_folder_test(a_teacher_that_passes_teaches),
        cmocka_unit_test(the_heat_map_weighs_more_where_objects_are_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
