#include "tests/support/workload.h"

#include "tests/support/require.h"
#include "workers/data/clevr.h"
#include "workers/nn/ops/update.h"

struct model *workload_model(char *const *settings)
{
    GError *error = NULL;
    struct recipe recipe;
    g_autoptr(json_t) given = settings_from_pairs(settings, &error);
    require(given && recipe_load(given, &recipe, &error), &error);
    g_autoptr(Schema) schema = clevr_schema();
    struct model *model = model_create(&recipe, schema, 0, 1, &error);
    require(model, &error);
    return model;
}

double workload_flop(const struct nn_graph *graph)
{
    double flop = 0;
    for (const struct nn_op *op = graph->ops; op < graph->ops + graph->op_count; op++) {
        if (op->kind != NN_CONV)
            continue;
        const struct nn_layer *layer = &graph->layers[op->conv.layer];
        double products = (double)nn_size(graph->tensors[op->out[0]].shape) * nn_layer_rows(layer);
        int passes = graph->tensors[op->in[0]].has_gradient ? 3 : 2;
        flop += 2 * products * passes / layer->blocks;
    }
    return flop;
}

void workload_parse(const GOptionEntry *options, const char *operands, int operand_count, int argc,
                    char **argv)
{
    GError *error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new(operands);
    g_option_context_add_main_entries(context, options, NULL);
    require(g_option_context_parse(context, &argc, &argv, &error) &&
                (argc == 1 + operand_count || error_input(&error, "wrong operands: see --help")),
            &error);
}
