#include "tests/support/toys.h"

#include <glib.h>

#include "workers/nn/build.h"
#include "workers/nn/ops/decode.h"

enum { WIDTH = 32, SLOTS = 5, LATENT = 4 }; /* WIDTH: of a slot, and of a row of heads */

static struct nn_shape shape_of(const struct nn_graph *graph, int tensor)
{
    return graph->tensors[tensor].shape;
}

/* Adds a layer that fits `x`. Every other one is left to Muon, unless it is block-diagonal. */
static int layer_for(struct nn_graph *graph, int x, struct nn_layer layer)
{
    if (!layer.name[0])
        g_snprintf(layer.name, sizeof layer.name, "layer%d", graph->layer_count);
    layer.inputs = shape_of(graph, x).channels;
    layer.muon = graph->layer_count % 2 && layer.blocks < 2;
    layer.gain = 1;
    return nn_add_layer(graph, layer);
}

static int plain_layer(struct nn_graph *graph, int x, int kernel, int outputs)
{
    return layer_for(graph, x, (struct nn_layer){.kernel = kernel, .outputs = outputs});
}

/* Applies a layer without changing the size of the map. */
static int apply(struct nn_graph *graph, int layer, int x, int residual, bool relu)
{
    int pad = graph->layers[layer].kernel / 2;
    return nn_conv(graph, x, residual,
                   (struct nn_conv){.layer = layer, .stride = 1, .pad = pad, .relu = relu});
}

static int linear(struct nn_graph *graph, int x, int outputs)
{
    return apply(graph, plain_layer(graph, x, 1, outputs), x, NN_NONE, false);
}

static int conv(struct nn_graph *graph, int x, int kernel, int stride, int pad, int outputs)
{
    int layer = plain_layer(graph, x, kernel, outputs);
    return nn_conv(graph, x, NN_NONE,
                   (struct nn_conv){.layer = layer, .stride = stride, .pad = pad, .relu = true});
}

static void heat_loss_on(struct nn_graph *graph, int map)
{
    nn_loss(graph, (struct nn_op){.kind = NN_HEAT_LOSS, .heat = {.weight = 0.7f, .spread = 0.8f}},
            linear(graph, map, HEAT_CHANNELS), NN_NONE);
}

static void set_loss_on(struct nn_graph *graph, int predictions, int anchors, bool huber)
{
    struct nn_op loss = {.kind = NN_SET_LOSS,
                         .set = {.concepts = 1.3f,
                                 .position = 0.6f,
                                 .presence = 0.9f,
                                 .cells = {3, 2},
                                 .gate = huber ? 100 : 2.5f,
                                 .smoothing = huber ? 0 : 0.1f,
                                 .huber = huber}};
    nn_loss(graph, loss, predictions, anchors);
}

static void image_loss_on(struct nn_graph *graph, int decoded, int view, int fold)
{
    nn_loss(graph, (struct nn_op){.kind = NN_IMAGE_LOSS, .image = {.weight = 3, .fold = fold}},
            decoded, view);
}

static int pick(struct nn_graph *graph, int view, int features, int *anchors)
{
    int layer = layer_for(
        graph, view,
        (struct nn_layer){.name = TOY_ANCHOR_LAYER, .kernel = 1, .outputs = HEAT_CHANNELS});
    return nn_pick(graph, apply(graph, layer, view, NN_NONE, false), features, SLOTS, 1.2f,
                   anchors);
}

/* Two rounds of attention with shared layers. */
static int refine(struct nn_graph *graph, int features, int slots, int anchors)
{
    int query = plain_layer(graph, slots, 1, WIDTH);
    int from_update = plain_layer(graph, slots, 1, 3 * WIDTH);
    int from_state = plain_layer(graph, slots, 1, 3 * WIDTH);
    for (int round = 0; round < 2; round++) {
        int queries = apply(graph, query, nn_norm(graph, slots), NN_NONE, false);
        int updates = nn_attend(graph, features, queries, anchors, 2, 1.5f);
        int update_gates = apply(graph, from_update, updates, NN_NONE, false);
        slots = nn_gru(graph, update_gates, apply(graph, from_state, slots, NN_NONE, false), slots);
    }
    return slots;
}

static void build_linear(struct nn_graph *graph)
{
    heat_loss_on(graph, linear(graph, nn_view(graph, 2), 16));
}

/* Sizes and widths that fill no tile and no vector exactly. */
static void build_odd(struct nn_graph *graph)
{
    int x = conv(graph, nn_view(graph, 1), 3, 1, 1, 24);
    x = conv(graph, x, 3, 1, 1, 20);
    heat_loss_on(graph, conv(graph, x, 3, 1, 0, 8));
}

static void build_strides(struct nn_graph *graph)
{
    int x = conv(graph, nn_view(graph, 1), 4, 2, 1, 16);
    x = conv(graph, x, 4, 2, 1, 32);
    x = conv(graph, x, 3, 2, 1, 16);
    heat_loss_on(graph, conv(graph, x, 2, 2, 0, 48));
}

static void build_five(struct nn_graph *graph)
{
    int x = conv(graph, nn_view(graph, 1), 5, 1, 2, 16);
    x = conv(graph, x, 5, 1, 2, 32);
    heat_loss_on(graph, conv(graph, x, 5, 2, 2, 16));
}

static void build_residual(struct nn_graph *graph)
{
    int x = conv(graph, nn_view(graph, 4), 1, 1, 0, 32);
    x = apply(graph, plain_layer(graph, x, 3, 32), x, x, true);
    int inner = conv(graph, x, 3, 1, 1, 64);
    x = apply(graph, plain_layer(graph, inner, 3, 32), inner, x, false);
    int grid = nn_grid(graph, shape_of(graph, x).height, shape_of(graph, x).width);
    heat_loss_on(graph, apply(graph, plain_layer(graph, grid, 1, 32), grid, x, true));
}

/* One tensor feeds convolutions, a residual and a norm, and one layer is used three times. */
static void build_fan_out(struct nn_graph *graph)
{
    int x = conv(graph, nn_view(graph, 2), 3, 1, 1, 16);
    int shared = plain_layer(graph, x, 3, 16);
    int left = apply(graph, shared, x, NN_NONE, true);
    int right = apply(graph, shared, nn_norm(graph, x), left, true);
    int joined = apply(graph, shared, right, x, false);
    heat_loss_on(graph, conv(graph, left, 4, 2, 1, 16));
    heat_loss_on(graph, joined);
}

/* Planes of a decoder go through a 3 x 3 convolution, which must not mix them. */
static void build_decoder(struct nn_graph *graph)
{
    int view = nn_view(graph, 2), anchors;
    int slots = pick(graph, view, linear(graph, view, 16), &anchors);
    int planes = conv(graph, nn_broadcast(graph, slots, anchors, 5, 7), 3, 1, 1, 16);
    image_loss_on(graph, linear(graph, planes, DECODED_CHANNELS), view, 2);
}

/* The default model in little: its attention windows overlap and touch the edges. */
static void build_anchored(struct nn_graph *graph)
{
    int view = nn_view(graph, 4), anchors;
    int trunk = conv(graph, view, 3, 1, 1, WIDTH), features = nn_norm(graph, trunk);
    int slots = pick(graph, view, features, &anchors);
    slots = refine(graph, features, slots, anchors);
    int latent = nn_sample(graph, linear(graph, slots, 2 * graph->heads.count * LATENT), LATENT);
    int heads =
        layer_for(graph, latent,
                  (struct nn_layer){.kernel = 1, .outputs = WIDTH, .blocks = graph->heads.count});
    set_loss_on(graph, apply(graph, heads, latent, NN_NONE, false), anchors, false);
    heat_loss_on(graph, trunk);
    int planes = conv(graph, nn_broadcast(graph, latent, anchors, 3, 4), 1, 1, 0, 16);
    image_loss_on(graph, linear(graph, planes, DECODED_CHANNELS), view, 4);
}

/* The paper's model in little: slots drawn at random see every cell. */
static void build_random_slots(struct nn_graph *graph)
{
    int view = nn_view(graph, 1);
    int features = nn_norm(graph, conv(graph, view, 3, 2, 1, WIDTH));
    int slots = linear(graph, nn_noise(graph, (struct nn_shape){1, 1, SLOTS, WIDTH}), WIDTH);
    slots = refine(graph, features, slots, NN_NONE);
    set_loss_on(graph, linear(graph, slots, WIDTH), NN_NONE, true);
    int planes = nn_broadcast(graph, slots, NN_NONE, graph->image_height, graph->image_width);
    image_loss_on(graph, linear(graph, conv(graph, planes, 1, 1, 0, 16), DECODED_CHANNELS), view,
                  1);
}

/* A model on stored features, which are rebuilt, with concepts of the whole image. */
static void build_stored(struct nn_graph *graph)
{
    graph->stored_features = 20 + 3 * 4 * 20;
    int global = nn_stored(graph, (struct nn_shape){1, 1, 1, 20}, 0, 0.2f);
    int map = nn_stored(graph, (struct nn_shape){1, 3, 4, 20}, 20, 0);
    int features = linear(graph, nn_freeze(graph, map), WIDTH);
    int slots = linear(graph, nn_noise(graph, (struct nn_shape){1, 1, SLOTS, 16}), WIDTH);
    slots = refine(graph, features, slots, NN_NONE);
    int whole = linear(graph, nn_mean(graph, slots), 16);
    whole = apply(graph, plain_layer(graph, global, 1, 16), global, whole, false);
    /* Its target is the concepts of the first object. */
    struct nn_op loss = {.kind = NN_WHOLE_LOSS,
                         .whole = {1.2f, 16, {0.1f, false}, {2, 8, {3, NN_NUMERIC}}}};
    nn_loss(graph, loss, whole, NN_NONE);
    int planes = conv(graph, nn_broadcast(graph, slots, NN_NONE, 3, 4), 1, 1, 0, 16);
    image_loss_on(graph, linear(graph, planes, 24), map, 0);
}

const struct toy toys[] = {
    {"linear", 14, 10, build_linear},
    {"odd", 13, 7, build_odd},
    {"strides", 54, 38, build_strides},
    {"five", 15, 10, build_five},
    {"residual", 36, 24, build_residual},
    {"fan_out", 20, 14, build_fan_out},
    {"decoder", 18, 12, build_decoder},
    {"anchored", 36, 28, build_anchored},
    {"random_slots", 11, 8, build_random_slots},
    {"stored", 1, 1, build_stored},
    {0},
};

const struct toy *toy_named(const char *name)
{
    for (const struct toy *toy = toys; toy->name; toy++)
        if (g_str_equal(toy->name, name))
            return toy;
    return NULL;
}

struct nn_graph *toy_graph(const struct toy *toy)
{
    struct nn_graph *graph = g_new0(struct nn_graph, 1);
    graph->image_width = toy->width;
    graph->image_height = toy->height;
    graph->heads = (struct nn_heads){.count = 4, .stride = WIDTH / 4, .widths = {2, 1, 3, 8}};
    graph->max_targets = SLOTS + 2;
    toy->build(graph);
    while (!nn_is_loss(graph->ops[graph->inference_ops].kind))
        graph->inference_ops++;
    nn_graph_finish(graph);
    return graph;
}
