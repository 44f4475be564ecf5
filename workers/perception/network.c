#include "workers/perception/network.h"

#include <string.h>

#include "workers/nn/build.h"
#include "workers/nn/ops/pick.h"
#include "workers/perception/stack.h"

/* In cells of the feature map. */
#define SAME_CENTRE 0.7f
#define HEAT_SPREAD 0.7f
#define ATTENTION_SPREAD 1.5f
#define MATCH_GATE 2.0f
enum { ATTENTION_REACH = 2 };

/* Gains of the initial weights. Branches that add to a running sum start small, which stands in
 * for normalisation. */
#define GAIN_RELU 1.414f
#define GAIN_BRANCH 0.5f
#define GAIN_OUTPUT 0.1f

struct builder {
    const struct recipe *recipe;
    struct network *network;
    struct nn_graph *graph;
};

static int channels_of(const struct builder *b, int tensor)
{
    return b->graph->tensors[tensor].shape.channels;
}

/* Applies the layer of this name, adding it first if this is its first use. */
static int apply(const struct builder *b, const char *name, struct nn_layer layer,
                 struct nn_conv conv, int x, int residual)
{
    conv.layer = 0;
    while (conv.layer < b->graph->layer_count &&
           strcmp(b->graph->layers[conv.layer].name, name) != 0)
        conv.layer++;
    if (conv.layer == b->graph->layer_count) {
        g_strlcpy(layer.name, name, sizeof layer.name);
        layer.inputs = channels_of(b, x);
        layer.muon = b->recipe->optimiser == OPTIMISER_MUON && layer.blocks <= 1 &&
                     MIN(layer.inputs, layer.outputs) >= 16;
        conv.layer = nn_add_layer(b->graph, layer);
    }
    return nn_conv(b->graph, x, residual, conv);
}

static int linear(const struct builder *b, const char *name, int x, int outputs, float gain,
                  int residual)
{
    struct nn_layer layer = {.kernel = 1, .outputs = outputs, .gain = gain};
    return apply(b, name, layer, (struct nn_conv){.stride = 1}, x, residual);
}

static int hidden(const struct builder *b, const char *name, int x, int outputs)
{
    struct nn_layer layer = {.kernel = 1, .outputs = outputs, .gain = GAIN_RELU};
    return apply(b, name, layer, (struct nn_conv){.stride = 1, .relu = true}, x, NN_NONE);
}

/* A separate linear layer for each head. */
static int per_head(const struct builder *b, const char *name, int x, int outputs, float gain)
{
    int heads = b->graph->heads.count;
    struct nn_layer layer = {
        .kernel = 1, .outputs = heads * outputs, .blocks = heads, .gain = gain};
    return apply(b, name, layer, (struct nn_conv){.stride = 1}, x, NN_NONE);
}

static int convolve(const struct builder *b, const char *prefix, const char *text, int x,
                    bool ends_linear)
{
    struct stack stack;
    bool parsed = stack_parse(prefix, text, &stack, NULL);
    g_assert(parsed); /* recipe_load has checked it */
    for (int i = 0; i < stack.count; i++) {
        const struct stack_layer *spec = &stack.layers[i];
        g_autofree char *name = g_strdup_printf("%s.%d", prefix, i);
        bool relu = !ends_linear || i < stack.count - 1;
        struct nn_layer layer = {
            .kernel = spec->kernel,
            .outputs = spec->channels,
            .gain = spec->residual || !relu ? GAIN_BRANCH : GAIN_RELU,
        };
        struct nn_conv conv = {.stride = spec->stride, .pad = spec->pad, .relu = relu};
        x = apply(b, name, layer, conv, x, spec->residual ? x : NN_NONE);
    }
    return x;
}

static int embed_positions(const struct builder *b, int features)
{
    struct nn_shape map = b->graph->tensors[features].shape;
    int grid = nn_grid(b->graph, map.height, map.width);
    int x = nn_norm(b->graph, linear(b, "positions.grid", grid, map.channels, 1, features));
    x = hidden(b, "positions.hidden", x, map.channels);
    return linear(b, "positions.out", x, map.channels, 1, NN_NONE);
}

static int random_slots(const struct builder *b, int channels)
{
    /* One block a channel makes the layer a learned mean and deviation. */
    struct nn_layer layer = {.kernel = 1, .outputs = channels, .blocks = channels, .gain = 1};
    int noise = nn_noise(b->graph, (struct nn_shape){1, 1, b->recipe->slots, channels});
    return apply(b, "slots.start", layer, (struct nn_conv){.stride = 1}, noise, NN_NONE);
}

static int refine_slots(const struct builder *b, int inputs, int slots)
{
    struct nn_graph *graph = b->graph;
    int channels = channels_of(b, slots);
    int queries = linear(b, "slots.query", nn_norm(graph, slots), channels, GAIN_BRANCH, NN_NONE);
    int updates =
        nn_attend(graph, inputs, queries, b->network->anchors, ATTENTION_REACH, ATTENTION_SPREAD);
    int update_gates = linear(b, "slots.gru_update", updates, 3 * channels, GAIN_BRANCH, NN_NONE);
    int state_gates = linear(b, "slots.gru_state", slots, 3 * channels, GAIN_BRANCH, NN_NONE);
    slots = nn_gru(graph, update_gates, state_gates, slots);
    int branch = hidden(b, "slots.hidden", nn_norm(graph, slots), b->recipe->slot_hidden);
    return linear(b, "slots.out", branch, channels, GAIN_BRANCH, slots);
}

static void add_losses(const struct builder *b, int view, int heat, int latents)
{
    const struct recipe *recipe = b->recipe;
    const struct network *network = b->network;
    struct nn_op set = {.kind = NN_SET_LOSS,
                        .set = {(float)recipe->concept_weight,
                                (float)recipe->position_weight,
                                (float)recipe->presence_weight,
                                {network->cells[0], network->cells[1]},
                                heat == NN_NONE ? 100 : MATCH_GATE,
                                (float)recipe->smoothing,
                                recipe->concept_loss == CONCEPT_LOSS_HUBER}};
    nn_loss(b->graph, set, network->predictions, network->anchors);
    if (heat != NN_NONE) {
        struct nn_op loss = {.kind = NN_HEAT_LOSS,
                             .heat = {(float)recipe->heat_weight, HEAT_SPREAD}};
        nn_loss(b->graph, loss, heat, NN_NONE);
    }
    if (recipe->image_weight > 0) {
        int codes = linear(b, "heads.code", latents, recipe->decoder_channels, 1, NN_NONE);
        int planes = nn_broadcast(b->graph, codes, network->anchors,
                                  MAX(1, recipe->height / recipe->decoder_shrink),
                                  MAX(1, recipe->width / recipe->decoder_shrink));
        /* The recipe's weight is for pixel values from 0 to 1. */
        float unit = 1 / (255 * NETWORK_GAIN);
        struct nn_op loss = {.kind = NN_IMAGE_LOSS,
                             .image = {(float)recipe->image_weight * unit * unit, recipe->fold}};
        nn_loss(b->graph, loss, convolve(b, "decoder", recipe->decoder, planes, true), view);
    }
}

static bool lay_out_heads(const struct schema *schema, struct network *network, GError **error)
{
    struct nn_heads *heads = &network->graph.heads;
    *heads = (struct nn_heads){.count = NN_HEAD_FIRST_CONCEPT, .stride = 4, .widths = {2, 1}};
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        if (entry->scope != CONCEPT_OF_OBJECT || entry->kind == CONCEPT_NUMERIC)
            return error_input(error,
                               "concept '%s': only categorical concepts and positions of "
                               "objects can be perceived",
                               entry->name);
        if (entry->kind == CONCEPT_POSITION)
            continue;
        if (heads->count == NN_MAX_HEADS)
            return error_input(error, "at most %d categorical concepts can be perceived",
                               NN_MAX_HEADS - NN_HEAD_FIRST_CONCEPT);
        network->concepts[heads->count] = c;
        heads->widths[heads->count++] = (int16_t)entry->width;
        heads->stride = MAX(heads->stride, (entry->width + 3) / 4 * 4);
    }
    return true;
}

bool network_build(const struct recipe *recipe, const struct schema *schema,
                   struct network *network, GError **error)
{
    memset(network, 0, sizeof *network);
    struct nn_graph *graph = &network->graph;
    const struct builder *b = &(struct builder){recipe, network, graph};
    graph->image_width = recipe->width;
    graph->image_height = recipe->height;
    graph->max_targets = MIN(MAX(16, recipe->slots + 4), NN_MAX_SLOTS);
    network->slots = recipe->slots;
    network->anchors = NN_NONE;
    network->cells[0] = network->cells[1] = 1;
    if (!lay_out_heads(schema, network, error))
        return false;

    int view = nn_view(graph, recipe->fold), heat = NN_NONE, slots;
    int features = convolve(b, "encoder", recipe->encoder, view, false);
    if (recipe->slot_start == START_ANCHORED)
        heat = linear(b, "heat", features, HEAT_CHANNELS, GAIN_OUTPUT, NN_NONE);
    int inputs =
        nn_norm(graph, recipe->position_embedding ? embed_positions(b, features) : features);
    if (recipe->slot_start == START_ANCHORED) {
        slots = nn_pick(graph, heat, inputs, recipe->slots, SAME_CENTRE, &network->anchors);
        network->cells[0] = (float)graph->tensors[heat].shape.width;
        network->cells[1] = (float)graph->tensors[heat].shape.height;
    } else {
        slots = random_slots(b, channels_of(b, inputs));
    }
    for (int i = 0; i < recipe->iterations; i++)
        slots = refine_slots(b, inputs, slots);

    int heads = hidden(b, "heads.hidden", slots, graph->heads.count * recipe->head_hidden);
    int moments = per_head(b, "heads.moments", heads, 2 * recipe->latent, GAIN_BRANCH);
    int latents = nn_sample(graph, moments, recipe->latent);
    network->predictions =
        per_head(b, "heads.predictor", latents, graph->heads.stride, GAIN_BRANCH);
    graph->inference_ops = graph->op_count;

    add_losses(b, view, heat, latents);
    if (graph->overflowed)
        return error_input(error, "the network is too large: use fewer layers or iterations");
    nn_graph_finish(graph);
    return true;
}

bool network_is_head(const struct nn_layer *layer)
{
    return g_str_has_prefix(layer->name, "heads.");
}
