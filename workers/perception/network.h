/* SlotVAE as a graph: encoder, slot attention, a latent for each concept, predictors, decoder and
 * the composite loss. docs/perception.md describes it. */
#ifndef WORKERS_PERCEPTION_NETWORK_H
#define WORKERS_PERCEPTION_NETWORK_H

#include "logic/schema.h"
#include "workers/nn/graph.h"
#include "workers/perception/recipe.h"

/* The network sees a byte as (byte - NETWORK_GREY) * NETWORK_GAIN. */
#define NETWORK_GREY 120.0f
#define NETWORK_GAIN (1 / 48.0f)

struct network {
    struct nn_graph graph;
    int predictions, anchors; /* tensors; no anchors when slots start at random */
    int slots;
    float cells[2];             /* a predicted position is in units of 1 / cells of the image */
    int concepts[NN_MAX_HEADS]; /* for each concept's head, its index in the schema */
};

bool network_build(const struct recipe *recipe, const struct schema *schema,
                   struct network *network, GError **error);

/* True for the layers whose meaning depends on the schema. */
bool network_is_head(const struct nn_layer *layer);

#endif
