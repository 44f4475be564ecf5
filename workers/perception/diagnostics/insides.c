#include "workers/perception/diagnostics/insides.h"

#include <string.h>

#include "workers/nn/ops/attend.h"
#include "workers/nn/ops/decode.h"
#include "workers/perception/augment.h"
#include "workers/perception/concepts.h"
#include "workers/perception/pairing.h"

/* The first two are in the order of enum concept_scope. */
enum part { OBJECT_LATENTS, WHOLE_LATENTS, PREDICTIONS, ANCHORS, ATTENTION, DECODED, PARTS };

/* A head that reads more features than this is shown by its outputs instead. */
enum { WIDEST_LATENT = 2048 };

struct insides {
    const struct model *model;
    struct nn_engine *engine;
    const struct nn_op *attend; /* the last round, or NULL */
    int tensors[PARTS];         /* NN_NONE for what is absent */
    float *values[PARTS];       /* of every scene */
    int (*slot_of)[NN_MAX_SLOTS];
};

static struct nn_shape shape_of(const struct insides *insides, int tensor)
{
    return tensor == NN_NONE ? (struct nn_shape){0}
                             : insides->model->network.graph.tensors[tensor].shape;
}

static float *values_of(const struct insides *insides, enum part part, size_t scene)
{
    return insides->tensors[part] == NN_NONE
               ? NULL
               : insides->values[part] + scene * nn_size(shape_of(insides, insides->tensors[part]));
}

static void find_tensors(struct insides *insides, unsigned extras)
{
    const struct network *network = &insides->model->network;
    const struct nn_graph *graph = &network->graph;
    int *tensors = insides->tensors;
    for (int part = 0; part < PARTS; part++)
        tensors[part] = NN_NONE;
    tensors[PREDICTIONS] = network->predictions;
    tensors[ANCHORS] = network->anchors;
    for (const struct nn_op *op = graph->ops; op < graph->ops + graph->op_count; op++) {
        if (op->kind == NN_CONV && op->out[0] == network->predictions)
            tensors[OBJECT_LATENTS] = op->in[0];
        if (op->kind == NN_CONV && op->out[0] == network->whole)
            tensors[WHOLE_LATENTS] =
                shape_of(insides, op->in[0]).channels > WIDEST_LATENT ? op->out[0] : op->in[0];
        if (op->kind == NN_ATTEND && extras & INSIDES_ATTENTION) {
            insides->attend = op;
            tensors[ATTENTION] = op->out[1];
        }
        if (op->kind == NN_IMAGE_LOSS && op->image.fold && extras & INSIDES_RECONSTRUCTION)
            tensors[DECODED] = op->in[0];
    }
}

/* The decoder lies among the losses, which inference leaves out. */
static void infer_decoder_too(struct nn_graph *graph)
{
    for (int i = graph->inference_ops; i < graph->op_count; i++)
        if (!nn_is_loss(graph->ops[i].kind))
            graph->ops[graph->inference_ops++] = graph->ops[i];
    graph->op_count = graph->inference_ops;
}

struct insides *insides_create(const struct model *model, struct nn_options options,
                               unsigned extras, GError **error)
{
    struct insides *insides = g_new0(struct insides, 1);
    insides->model = model;
    find_tensors(insides, extras);
    g_autofree struct nn_graph *graph = g_memdup2(&model->network.graph, sizeof *graph);
    if (insides->tensors[DECODED] != NN_NONE)
        infer_decoder_too(graph);
    if ((insides->engine = nn_engine_create(graph, options, error)) &&
        nn_write(insides->engine, NN_AVERAGE, model->weights, error))
        return insides;
    insides_destroy(insides);
    return NULL;
}

void insides_destroy(struct insides *insides)
{
    if (!insides)
        return;
    nn_engine_destroy(insides->engine);
    for (int part = 0; part < PARTS; part++)
        g_free(insides->values[part]);
    g_free(insides->slot_of);
    g_free(insides);
}

/* Objects are sorted and may blend two views, so their slots are found again by place. */
static void find_slots(struct insides *insides, const struct facts *facts, size_t scene)
{
    const struct network *network = &insides->model->network;
    float objects[FACTS_MAX_OBJECTS][OBJECT_FIXED_COLUMNS];
    float slots[NN_MAX_SLOTS][OBJECT_FIXED_COLUMNS];
    int count = facts_objects_in(facts, scene);
    for (int i = 0; i < count; i++)
        memcpy(objects[i], facts_object(facts, scene, i), sizeof objects[i]);
    for (int slot = 0; slot < network->slots; slot++)
        network_locate(network, values_of(insides, PREDICTIONS, scene),
                       values_of(insides, ANCHORS, scene), slot, slots[slot]);
    pairing_find((struct object_list){(float *)objects, count},
                 (struct object_list){(float *)slots, network->slots}, OBJECT_FIXED_COLUMNS, 0,
                 PAIRING_GATE, insides->slot_of[scene]);
}

bool insides_add(struct insides *insides, const uint8_t *stored, const uint32_t *images,
                 size_t count, const struct facts *facts, GError **error)
{
    size_t scenes = facts->scene_count, first = scenes - count;
    struct nn_output outputs[PARTS];
    int output_count = 0;
    for (int part = 0; part < PARTS; part++) {
        int tensor = insides->tensors[part];
        if (tensor == NN_NONE)
            continue;
        insides->values[part] =
            g_renew(float, insides->values[part], scenes *nn_size(shape_of(insides, tensor)));
        outputs[output_count++] = (struct nn_output){tensor, values_of(insides, part, first)};
    }
    g_autofree struct nn_sample *samples = g_new(struct nn_sample, count);
    for (size_t i = 0; i < count; i++)
        samples[i] = augment_none(&insides->model->recipe, (uint32_t)i, false);
    if (!nn_set_images(insides->engine, stored, images, count, error) ||
        !nn_infer(insides->engine, samples, count, outputs, output_count, error))
        return false;
    insides->slot_of = g_realloc_n(insides->slot_of, scenes, sizeof *insides->slot_of);
    for (size_t scene = first; scene < scenes; scene++)
        if (facts_objects_in(facts, scene) > 0)
            find_slots(insides, facts, scene);
    return true;
}

int insides_slots(const struct insides *insides)
{
    return insides->model->network.slots;
}

int insides_slot_of(const struct insides *insides, size_t scene, int object)
{
    return insides->slot_of[scene][object];
}

bool insides_share_latents(const struct insides *insides)
{
    return insides->model->recipe.head_hidden == 0;
}

int insides_latent_width(const struct insides *insides, int concept)
{
    enum concept_scope scope = insides->model->schema->concepts[concept].scope;
    return insides_share_latents(insides) ? shape_of(insides, insides->tensors[scope]).channels
                                          : insides->model->recipe.latent;
}

const float *insides_latent(const struct insides *insides, int concept, size_t scene, int object)
{
    const struct network *network = &insides->model->network;
    enum concept_scope scope = insides->model->schema->concepts[concept].scope;
    int slot = scope == CONCEPT_OF_IMAGE ? 0 : insides_slot_of(insides, scene, object);
    if (slot < 0)
        return NULL;
    const float *row = values_of(insides, (enum part)scope, scene) +
                       slot * shape_of(insides, insides->tensors[scope]).channels;
    if (insides_share_latents(insides))
        return row;
    int stride = (scope == CONCEPT_OF_IMAGE ? network->whole_heads : network->graph.heads).stride;
    int head =
        network->columns[concept] < 0 ? NN_HEAD_POSITION : network->columns[concept] / stride;
    return row + head * insides->model->recipe.latent;
}

struct image_size insides_attention_size(const struct insides *insides)
{
    struct nn_shape map = shape_of(insides, insides->attend ? insides->attend->in[0] : NN_NONE);
    return (struct image_size){map.width, map.height};
}

struct image_size insides_reconstruction_size(const struct insides *insides)
{
    struct nn_shape planes = shape_of(insides, insides->tensors[DECODED]);
    return (struct image_size){planes.width, planes.height};
}

float *insides_attention(const struct insides *insides, size_t scene)
{
    const struct nn_op *op = insides->attend;
    struct nn_call call = {.op = op,
                           .in = {{.shape = shape_of(insides, op->in[0])},
                                  {.shape = shape_of(insides, op->in[1])},
                                  {.exact = values_of(insides, ANCHORS, scene)}}};
    g_assert(call.in[0].shape.width > 0);
    struct attend_layout layout;
    attend_lay_out(&call, &layout);
    const float *shares = values_of(insides, ATTENTION, scene);
    float *map = g_new0(float, nn_rows(layout.map) * layout.slots);
    for (int index = 0; index < layout.slots * layout.seen; index++) {
        struct attend_pair pair = attend_pair(&layout, index);
        map[(pair.y * layout.map.width + pair.x) * layout.slots + pair.slot] = shares[index];
    }
    return map;
}

uint8_t *insides_reconstruction(const struct insides *insides, size_t scene)
{
    struct nn_shape planes = shape_of(insides, insides->tensors[DECODED]);
    int cells = planes.height * planes.width, stride = cells * planes.channels;
    uint8_t *rgb = g_new(uint8_t, 3 * cells);
    for (int cell = 0; cell < cells; cell++) {
        const float *decoded = values_of(insides, DECODED, scene) + cell * planes.channels;
        float masks[NN_MAX_SLOTS];
        for (int slot = 0; slot < planes.planes; slot++)
            masks[slot] = decoded[slot * stride + DECODED_CHANNELS - 1];
        concepts_soften(masks, planes.planes, 1);
        for (int channel = 0; channel < 3; channel++) {
            float mixed = NETWORK_GREY + 0.5f;
            for (int slot = 0; slot < planes.planes; slot++)
                mixed += masks[slot] * decoded[slot * stride + channel] / NETWORK_GAIN;
            rgb[3 * cell + channel] = (uint8_t)fminf(fmaxf(mixed, 0), 255);
        }
    }
    return rgb;
}
