/* Writes a folder from which the PyTorch twin (tests/peers/twin/) rebuilds a network and a batch.
 *
 *     bench_case [--set KEY=VALUE]... [--model FILE | --toys] [--record] FOLDER
 *
 * case.json describes the graph, samples and optimiser. `rgb`, `targets` and `before.weights` are
 * raw arrays, laid out as workers/nn/engine.h says. With --record, the batch is an awkward one and
 * a step is taken on it: case.json gains its losses, and every block is stored as before.BLOCK and
 * after.BLOCK.
 */
#include <string.h>

#include "base/file.h"
#include "tests/support/describe.h"
#include "tests/support/require.h"
#include "tests/support/toys.h"
#include "tests/support/workload.h"

enum { TOY_BATCH = 10, RECORDED_STEP = 3 }; /* by then the optimiser has a history */

static char **settings;
static const char *model_path;
static gboolean all_toys, recording;

static const GOptionEntry option_entries[] = {
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &settings, "A setting of the recipe", "KEY=VALUE"},
    {"model", 0, 0, G_OPTION_ARG_FILENAME, &model_path, "Take a trained model", "FILE"},
    {"toys", 0, 0, G_OPTION_ARG_NONE, &all_toys, "Write a subfolder for each toy network", NULL},
    {"record", 0, 0, G_OPTION_ARG_NONE, &recording, "Record a step on the CPU", NULL},
    {0},
};

static void store(const char *folder, const char *name, const void *bytes, size_t size)
{
    GError *error = NULL;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    require(file_write(path, bytes, size, &error), &error);
}

static void store_blocks(const char *folder, const char *when, struct nn_engine *engine,
                         const struct nn_graph *graph)
{
    static const char *const names[] = {"weights", "average", "moment", "variance", "gradient"};
    for (enum nn_block block = 0; block < NN_BLOCK_COUNT; block++) {
        g_autofree char *name = g_strdup_printf("%s.%s", when, names[block]);
        g_autofree float *values = batch_read(engine, graph, block);
        store(folder, name, values, graph->parameter_count * sizeof *values);
    }
}

static void record(const char *folder, const struct nn_graph *graph, const struct batch *batch,
                   double losses[NN_LOSS_COUNT])
{
    struct nn_options options = {.device = NN_DEVICE_CPU, .threads = 1, .batch = batch->count};
    g_autofree float *weights = batch_weights(graph, 1);
    g_autoptr(NnEngine) engine = batch_engine(graph, options, batch, weights);
    for (int step = 1; step < RECORDED_STEP; step++)
        batch_step(engine, batch, batch_update(step), losses);
    store_blocks(folder, "before", engine, graph);
    batch_step(engine, batch, batch_update(RECORDED_STEP), losses);
    store_blocks(folder, "after", engine, graph);
}

/* Takes over `described`, and adds to it. */
static void write_case(const char *folder, const struct nn_graph *graph, const float *weights,
                       int images, json_t *described)
{
    g_autoptr(Batch) batch =
        batch_random(graph, recording ? BATCH_AWKWARD : BATCH_TYPICAL, images, 1);
    store(folder, "rgb", batch->rgb, (size_t)images * graph->image_width * graph->image_height * 3);
    store(folder, "targets", batch->targets,
          sizeof(float) * images * graph->max_targets * nn_target_width(&graph->heads));
    double losses[NN_LOSS_COUNT] = {0};
    if (recording)
        record(folder, graph, batch, losses);
    else
        store(folder, "before.weights", weights, graph->parameter_count * sizeof *weights);

    struct nn_update update = batch_update(RECORDED_STEP);
    json_object_update_new(described,
                           json_pack("{so so so si so}", "graph", describe_graph(graph), "samples",
                                     describe_samples(batch), "update", describe_update(&update),
                                     "step", RECORDED_STEP, "losses", describe_losses(losses)));
    g_autofree char *text = json_dumps(described, 0);
    store(folder, "case.json", text, strlen(text));
    json_decref(described);
}

static void write_toys(const char *folder)
{
    for (const struct toy *toy = toys; toy->name; toy++) {
        g_autofree char *subfolder = g_build_filename(folder, toy->name, NULL);
        g_autofree struct nn_graph *graph = toy_graph(toy);
        g_autofree float *weights = batch_weights(graph, 1);
        if (describe_covers(graph))
            write_case(subfolder, graph, weights, TOY_BATCH, json_object());
    }
}

/* What it takes to turn an image into objects, besides the graph. */
static json_t *describe_reading(const struct model *model)
{
    const struct network *network = &model->network;
    json_t *concepts = json_array();
    for (int c = 0; c < model->schema->concept_count; c++) {
        const struct schema_concept *entry = &model->schema->concepts[c];
        if (entry->kind != CONCEPT_CATEGORICAL)
            continue;
        json_t *values = json_array();
        for (int i = 0; i < entry->width; i++)
            json_array_append_new(values, json_string(entry->values[i]));
        json_array_append_new(concepts,
                              json_pack("[sio]", entry->name, network->columns[c], values));
    }
    return json_pack("{s{sf sf si si si s[ff] so}}", "reading", "grey", NETWORK_GREY, "gain",
                     NETWORK_GAIN, "views", model->recipe.mirror ? model->recipe.views : 1,
                     "predictions", network->predictions, "anchors", network->anchors, "cells",
                     network->cells[0], network->cells[1], "concepts", concepts);
}

int main(int argc, char **argv)
{
    workload_parse(option_entries, "FOLDER", 1, argc, argv);
    if (all_toys) {
        write_toys(argv[1]);
        return 0;
    }
    GError *error = NULL;
    g_autoptr(Model) model = model_path ? model_load(model_path, &error) : workload_model(settings);
    require(model && (describe_covers(&model->network.graph) ||
                      error_input(&error, "the twin lacks an operation of this network")),
            &error);
    write_case(argv[1], &model->network.graph, model->weights, model->recipe.batch,
               describe_reading(model));
    return 0;
}
