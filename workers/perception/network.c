#include "workers/perception/network.h"

#include <string.h>

#include "logic/facts.h"
#include "workers/nn/build.h"
#include "workers/nn/ops/pick.h"
#include "workers/perception/layers.h"

/* In cells of the feature map. */
#define SAME_CENTRE 0.7f
#define HEAT_SPREAD 0.7f
#define ATTENTION_SPREAD 1.5f
#define MATCH_GATE 2.0f
enum { ATTENTION_REACH = 2 };

enum { USUAL_OBJECTS = 6 }; /* in an image */
struct builder {
    const struct recipe *recipe;
    struct backbone_shape stored;
    struct network *network;
    struct nn_graph *graph;
    struct layers layers;
    struct stack encoder, decoder;
    bool has_objects;
    /* Tensors, or NN_NONE. */
    int view, heat, inputs, slots, global, slot_latents, whole_latents;
};

static int channels_of(const struct builder *b, int tensor)
{
    return layers_shape(b->layers, tensor).channels;
}

static int stored_map(const struct builder *b, double dropout)
{
    struct nn_shape shape = {1, b->stored.rows, b->stored.columns, b->stored.channels};
    return nn_stored(b->graph, shape, b->stored.channels, (float)dropout);
}

static int embed_positions(const struct builder *b, int features)
{
    struct nn_shape map = layers_shape(b->layers, features);
    int grid = nn_grid(b->graph, map.height, map.width);
    int x = layers_linear(b->layers, "positions.grid", grid, map.channels, 1, features);
    x = layers_hidden(b->layers, "positions.hidden", nn_norm(b->graph, x), map.channels, NN_NONE);
    return layers_linear(b->layers, "positions.out", x, map.channels, 1, NN_NONE);
}

/* The heat map counts as a head: it is linear, and says where objects are. */
static int head_input(const struct builder *b, int x)
{
    return b->recipe->train_layers == TRAIN_HEADS ? nn_freeze(b->graph, x) : x;
}

/* Makes the map that slots attend to, and for anchored slots the heat map. */
static void encode(struct builder *b, bool anchored)
{
    const struct recipe *recipe = b->recipe;
    int x = *recipe->backbone ? stored_map(b, recipe->dropout)
                              : (b->view = nn_view(b->graph, recipe->fold));
    x = layers_stack(b->layers, "encoder", &b->encoder, x, false);
    if (anchored)
        b->heat =
            layers_linear(b->layers, "heat", head_input(b, x), HEAT_CHANNELS, GAIN_OUTPUT, NN_NONE);
    b->inputs = nn_norm(b->graph, recipe->position_embedding ? embed_positions(b, x) : x);
}

static int start_slots(const struct builder *b)
{
    struct network *network = b->network;
    struct nn_shape map = layers_shape(b->layers, b->inputs);
    if (b->heat != NN_NONE) {
        network->cells[0] = (float)map.width;
        network->cells[1] = (float)map.height;
        return nn_pick(b->graph, b->heat, b->inputs, network->slots, SAME_CENTRE,
                       &network->anchors);
    }
    /* One block a channel makes the layer a learned mean and deviation. */
    int noise = nn_noise(b->graph, (struct nn_shape){1, 1, network->slots, map.channels});
    return layers_blocks(b->layers, "slots.start", noise, map.channels, 1, 1);
}

static int refine_slots(const struct builder *b, int slots)
{
    struct nn_graph *graph = b->graph;
    struct layers layers = b->layers;
    int width = channels_of(b, slots);
    int queries =
        layers_linear(layers, "slots.query", nn_norm(graph, slots), width, GAIN_BRANCH, NN_NONE);
    int updates = nn_attend(graph, b->inputs, queries, b->network->anchors, ATTENTION_REACH,
                            ATTENTION_SPREAD);
    int update_gates =
        layers_linear(layers, "slots.gru_update", updates, 3 * width, GAIN_BRANCH, NN_NONE);
    int state_gates =
        layers_linear(layers, "slots.gru_state", slots, 3 * width, GAIN_BRANCH, NN_NONE);
    slots = nn_gru(graph, update_gates, state_gates, slots);
    int branch = layers_hidden(layers, "slots.hidden", nn_norm(graph, slots),
                               b->recipe->slot_hidden, NN_NONE);
    return layers_linear(layers, "slots.out", branch, width, GAIN_BRANCH, slots);
}

static int stored_global(const struct builder *b)
{
    struct nn_shape shape = {1, 1, 1, b->stored.channels};
    return nn_stored(b->graph, shape, 0, (float)b->recipe->dropout);
}

/* Whether the heads read a backbone's global vector, with no encoder, slots or decoder. */
static bool is_heads_alone(const struct recipe *recipe)
{
    return recipe->architecture == ARCHITECTURE_DINOV2 ||
           recipe->architecture == ARCHITECTURE_DINOV2_CENTRE;
}

/* Everything below the heads. An architecture without slots has one: the whole image. */
static void build_trunk(struct builder *b)
{
    const struct recipe *recipe = b->recipe;
    b->network->slots = 1;
    if (is_heads_alone(recipe)) {
        b->slots = stored_global(b);
    } else if (recipe->architecture == ARCHITECTURE_GLOBAL_VAE) {
        encode(b, false);
        b->slots = nn_norm(b->graph, nn_mean(b->graph, b->inputs));
    } else {
        /* Without annotated objects, nothing could teach a heat map. */
        encode(b, recipe->slot_start == START_ANCHORED && b->has_objects);
        b->network->slots = recipe->slots;
        b->slots = start_slots(b);
        for (int i = 0; i < recipe->iterations; i++)
            b->slots = refine_slots(b, b->slots);
        if (recipe->global_slot && b->network->whole_heads.count > 0)
            b->global = *recipe->backbone ? stored_global(b)
                                          : nn_norm(b->graph, nn_mean(b->graph, b->inputs));
    }
}

/* For each head a two-layer MLP, a latent and a linear predictor; or with no hidden width, only the
 * predictor. `extra`, a second input, may be NN_NONE. */
static int predict(const struct builder *b, const char *prefix, const struct nn_heads *heads, int x,
                   int extra, int *latents)
{
    const struct recipe *recipe = b->recipe;
    g_autofree char *global = g_strconcat(prefix, ".global", NULL);
    g_autofree char *hidden = g_strconcat(prefix, ".hidden", NULL);
    g_autofree char *moments = g_strconcat(prefix, ".moments", NULL);
    g_autofree char *predictor = g_strconcat(prefix, ".predictor", NULL);
    bool deep = recipe->head_hidden > 0;
    int width = heads->count * (deep ? recipe->head_hidden : heads->stride);
    if (extra != NN_NONE)
        extra = layers_linear(b->layers, global, head_input(b, extra), width,
                              deep ? 1 : GAIN_OUTPUT, NN_NONE);
    *latents = x = head_input(b, x);
    if (!deep)
        return layers_linear(b->layers, predictor, x, width, GAIN_OUTPUT, extra);
    x = layers_hidden(b->layers, hidden, x, width, extra);
    x = layers_blocks(b->layers, moments, x, heads->count, 2 * recipe->latent, GAIN_BRANCH);
    *latents = nn_sample(b->graph, x, recipe->latent);
    return layers_blocks(b->layers, predictor, *latents, heads->count, heads->stride, GAIN_BRANCH);
}

static void build_heads(struct builder *b)
{
    struct network *network = b->network;
    b->slot_latents = b->slots;
    if (b->has_objects)
        network->predictions =
            predict(b, "heads", &b->graph->heads, b->slots, NN_NONE, &b->slot_latents);
    if (network->whole_heads.count > 0) {
        int pooled = network->slots > 1 ? nn_mean(b->graph, b->slots) : b->slots;
        network->whole =
            predict(b, "heads.whole", &network->whole_heads, pooled, b->global, &b->whole_latents);
    }
}

/* Slots that describe no annotated objects still pass through a latent on the way to the decoder.
 */
static int decoder_codes(const struct builder *b)
{
    const struct recipe *recipe = b->recipe;
    int latents = b->slot_latents, whole = NN_NONE;
    if (!b->has_objects) {
        int width = recipe->decoder_channels;
        latents = layers_linear(b->layers, "heads.free", latents, 2 * width, GAIN_BRANCH, NN_NONE);
        latents = nn_sample(b->graph, latents, width);
    }
    if (b->whole_latents != NN_NONE && b->network->slots == 1)
        whole = layers_linear(b->layers, "heads.whole.code", b->whole_latents,
                              recipe->decoder_channels, 1, NN_NONE);
    return layers_linear(b->layers, "heads.code", latents, recipe->decoder_channels, 1, whole);
}

/* On a backbone, the decoder rebuilds its features instead of pixels. */
static void add_reconstruction(struct builder *b)
{
    const struct recipe *recipe = b->recipe;
    /* The recipe's weight is for pixel values from 0 to 1. */
    float unit = 1 / (255 * NETWORK_GAIN);
    struct nn_op loss = {.kind = NN_IMAGE_LOSS,
                         .image = {(float)recipe->image_weight * unit * unit, recipe->fold}};
    struct nn_shape plane = recipe_decoder_plane(recipe);
    if (*recipe->backbone) {
        b->view = stored_map(b, 0);
        plane = layers_shape(b->layers, b->view);
        b->decoder.layers[b->decoder.count - 1].channels = plane.channels + 16;
        loss.image.weight = (float)recipe->image_weight;
        loss.image.fold = 0;
    }
    int planes =
        nn_broadcast(b->graph, decoder_codes(b), b->network->anchors, plane.height, plane.width);
    nn_loss(b->graph, loss, layers_stack(b->layers, "decoder", &b->decoder, planes, true), b->view);
}

static void add_losses(struct builder *b)
{
    const struct recipe *recipe = b->recipe;
    const struct network *network = b->network;
    struct nn_concept_loss how = {(float)recipe->smoothing,
                                  recipe->concept_loss == CONCEPT_LOSS_HUBER};
    struct nn_op set = {.kind = NN_SET_LOSS,
                        .set = {.concepts = (float)recipe->concept_weight,
                                .position = (float)recipe->position_weight,
                                .presence = (float)recipe->presence_weight,
                                .cells = {network->cells[0], network->cells[1]},
                                .gate = b->heat == NN_NONE ? 100 : MATCH_GATE,
                                .smoothing = how.smoothing,
                                .huber = how.huber}};
    struct nn_op heat = {.kind = NN_HEAT_LOSS, .heat = {(float)recipe->heat_weight, HEAT_SPREAD}};
    struct nn_op whole = {
        .kind = NN_WHOLE_LOSS,
        .whole = {set.set.concepts, network->whole_target, how, network->whole_heads}};

    if (network->predictions != NN_NONE)
        nn_loss(b->graph, set, network->predictions, network->anchors);
    if (b->heat != NN_NONE)
        nn_loss(b->graph, heat, b->heat, NN_NONE);
    if (network->whole != NN_NONE)
        nn_loss(b->graph, whole, network->whole, NN_NONE);
    if (recipe->image_weight > 0 && recipe->train_layers == TRAIN_ALL && !is_heads_alone(recipe))
        add_reconstruction(b);
}

static bool lay_out_heads(struct builder *b, const struct schema *schema, GError **error)
{
    struct network *network = b->network;
    struct nn_heads *of[] = {
        [CONCEPT_OF_OBJECT] = &b->graph->heads, [CONCEPT_OF_IMAGE] = &network->whole_heads};
    b->graph->heads =
        (struct nn_heads){.count = NN_HEAD_FIRST_CONCEPT, .stride = 4, .widths = {2, 1}};
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        struct nn_heads *heads = of[entry->scope];
        b->has_objects |= entry->scope == CONCEPT_OF_OBJECT;
        if (entry->kind == CONCEPT_POSITION)
            continue;
        if (heads->count == NN_MAX_HEADS)
            return error_input(error,
                               "concept '%s': at most %d concepts of objects, and as many "
                               "of whole images, can be perceived",
                               entry->name, NN_MAX_HEADS - NN_HEAD_FIRST_CONCEPT);
        network->columns[c] = heads->count;
        heads->widths[heads->count++] =
            (int16_t)(entry->kind == CONCEPT_NUMERIC ? NN_NUMERIC : entry->width);
        heads->stride = MAX(heads->stride, (entry->width + 3) / 4 * 4);
    }
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        network->columns[c] =
            entry->kind == CONCEPT_POSITION ? -1 : network->columns[c] * of[entry->scope]->stride;
    }
    b->has_objects |= network->whole_heads.count == 0;
    return true;
}

/* The image's own target follows those of its objects, so it leaves room for as many as can be. */
static void lay_out_targets(const struct builder *b, int most_objects)
{
    struct network *network = b->network;
    int width = nn_target_width(&b->graph->heads), whole = nn_target_width(&network->whole_heads);
    int objects = !b->has_objects ? 0
                  : whole         ? NN_MAX_SLOTS
                          : CLAMP(MAX(b->recipe->slots + 4, most_objects), 16, NN_MAX_SLOTS);
    network->whole_target = objects * width;
    b->graph->max_targets = objects + (whole + width - 1) / width;
}

bool network_build(const struct recipe *recipe, const struct schema *schema,
                   struct backbone_shape features, int most_objects, struct network *network,
                   GError **error)
{
    memset(network, 0, sizeof *network);
    struct nn_graph *graph = &network->graph;
    struct builder b = {.recipe = recipe,
                        .stored = features,
                        .network = network,
                        .graph = graph,
                        .layers = {graph, recipe->optimiser == OPTIMISER_MUON}};
    b.view = b.heat = b.global = b.whole_latents = NN_NONE;
    network->predictions = network->anchors = network->whole = NN_NONE;
    network->cells[0] = network->cells[1] = 1;
    graph->image_width = recipe->width;
    graph->image_height = recipe->height;
    struct nn_shape map = {1, features.rows, features.columns, features.channels};
    if (*recipe->backbone)
        graph->stored_features = (int)backbone_values(features);
    if (!lay_out_heads(&b, schema, error) ||
        !stack_parse("encoder", recipe->encoder, &b.encoder, error) ||
        !stack_parse("decoder", recipe->decoder, &b.decoder, error) ||
        (features.rows > 0 && !stack_fit("encoder", &b.encoder, &map, error)))
        return false;
    if (recipe->architecture == ARCHITECTURE_DINOV2_CENTRE && b.has_objects)
        return error_input(error, "dinov2_centre is for concepts of whole images; for those of "
                                  "objects, use slotvae or dinov2_slots");
    lay_out_targets(&b, most_objects);
    build_trunk(&b);
    build_heads(&b);
    graph->inference_ops = graph->op_count;
    add_losses(&b);
    if (graph->overflowed)
        return error_input(error, "the network is too large: use fewer layers or iterations");
    nn_graph_finish(graph);
    return true;
}

void network_weigh_heat(struct network *network, const struct facts *labels)
{
    size_t usual = 0;
    for (size_t scene = 0; scene < labels->scene_count; scene++)
        usual += facts_objects_in(labels, scene) > 0 ? USUAL_OBJECTS : 0;
    struct nn_graph *graph = &network->graph;
    for (int i = 0; i < graph->op_count; i++)
        if (graph->ops[i].kind == NN_HEAT_LOSS && labels->object_count < usual)
            graph->ops[i].heat.weight *= (float)usual / (float)labels->object_count;
}

void network_locate(const struct network *network, const float *predictions, const float *anchors,
                    int slot, float *row)
{
    const struct nn_heads *heads = &network->graph.heads;
    const float *predicted = predictions + slot * nn_target_width(heads);
    row[OBJECT_PRESENCE] = team_sigmoid(predicted[NN_HEAD_PRESENCE * heads->stride]);
    for (int axis = 0; axis < 2; axis++) {
        float origin = anchors ? anchors[slot * ANCHOR_COLUMNS + axis] : 0.5f;
        row[OBJECT_X + axis] = origin + predicted[axis] / network->cells[axis];
    }
}

bool network_is_head(const struct nn_layer *layer)
{
    return g_str_has_prefix(layer->name, "heads.");
}
