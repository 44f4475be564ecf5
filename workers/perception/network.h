/* The perception architectures as graphs. SlotVAE is the whole chain: encoder, slot attention, a
 * latent for each concept, predictors, decoder and the composite loss. The baselines leave parts
 * out, or start from a frozen backbone's features. docs/perception.md describes them. */
#ifndef WORKERS_PERCEPTION_NETWORK_H
#define WORKERS_PERCEPTION_NETWORK_H

#include "logic/facts.h"
#include "workers/backbones/backbone.h"
#include "workers/nn/graph.h"
#include "workers/perception/recipe.h"

/* The network sees a byte as (byte - NETWORK_GREY) * NETWORK_GAIN. */
#define NETWORK_GREY 120.0f
#define NETWORK_GAIN (1 / 48.0f)

struct network {
    struct nn_graph graph;
    /* Output tensors, each NN_NONE when the data or the architecture has no use for it. */
    int predictions, anchors, whole;
    int slots;
    float cells[2]; /* a predicted position is in units of 1 / cells of the image */
    struct nn_heads whole_heads;
    int whole_target; /* where the image's own target starts among its targets, in floats */
    /* Where each concept's head starts in a slot's prediction or the whole image's; -1 for a
     * position. */
    int columns[SCHEMA_MAX_CONCEPTS];
};

/* `features` is the shape of the recipe's backbone, and is ignored without one. Training
 * has room for the targets of at least `most_objects` in an image. */
bool network_build(const struct recipe *recipe, const struct schema *schema,
                   struct backbone_shape features, int most_objects, struct network *network,
                   GError **error);

/* The heat loss is a sum over objects, and its weight suits scenes like CLEVR's. Where `labels` has
 * fewer objects an image, this raises it to match, or the other losses would crowd it out. */
void network_weigh_heat(struct network *network, const struct facts *labels);

/* Writes the presence and the centre of one slot into the start of an object's row. The arguments
 * are one image's outputs, and `anchors` may be NULL. */
void network_locate(const struct network *network, const float *predictions, const float *anchors,
                    int slot, float *row);

/* True for the layers whose meaning depends on the schema. */
bool network_is_head(const struct nn_layer *layer);

#endif
