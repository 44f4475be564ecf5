#include "workers/perception/layers.h"

#include "workers/nn/build.h"

static int apply(struct layers layers, const char *name, struct nn_layer layer, struct nn_conv conv,
                 int x, int residual)
{
    struct nn_graph *graph = layers.graph;
    conv.layer = 0;
    while (conv.layer < graph->layer_count && !g_str_equal(graph->layers[conv.layer].name, name))
        conv.layer++;
    if (conv.layer == graph->layer_count) {
        g_strlcpy(layer.name, name, sizeof layer.name);
        layer.inputs = layers_shape(layers, x).channels;
        layer.muon = layers.muon && layer.blocks <= 1 && layer.gain > GAIN_OUTPUT &&
                     MIN(layer.inputs, layer.outputs) >= 16;
        conv.layer = nn_add_layer(graph, layer);
    }
    return nn_conv(graph, x, residual, conv);
}

int layers_linear(struct layers layers, const char *name, int x, int outputs, float gain,
                  int residual)
{
    struct nn_layer layer = {.kernel = 1, .outputs = outputs, .gain = gain};
    return apply(layers, name, layer, (struct nn_conv){.stride = 1}, x, residual);
}

int layers_hidden(struct layers layers, const char *name, int x, int outputs, int residual)
{
    struct nn_layer layer = {.kernel = 1, .outputs = outputs, .gain = GAIN_RELU};
    return apply(layers, name, layer, (struct nn_conv){.stride = 1, .relu = true}, x, residual);
}

int layers_blocks(struct layers layers, const char *name, int x, int blocks, int outputs,
                  float gain)
{
    struct nn_layer layer = {
        .kernel = 1, .outputs = blocks * outputs, .blocks = blocks, .gain = gain};
    return apply(layers, name, layer, (struct nn_conv){.stride = 1}, x, NN_NONE);
}

int layers_stack(struct layers layers, const char *prefix, const struct stack *stack, int x,
                 bool ends_linear)
{
    for (int i = 0; i < stack->count; i++) {
        const struct stack_layer *spec = &stack->layers[i];
        g_autofree char *name = g_strdup_printf("%s.%d", prefix, i);
        bool relu = !ends_linear || i < stack->count - 1;
        struct nn_layer layer = {
            .kernel = spec->kernel,
            .outputs = spec->channels,
            .gain = spec->residual || !relu ? GAIN_BRANCH : GAIN_RELU,
        };
        struct nn_conv conv = {.stride = spec->stride, .pad = spec->pad, .relu = relu};
        x = apply(layers, name, layer, conv, x, spec->residual ? x : NN_NONE);
    }
    return x;
}
