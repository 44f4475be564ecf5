/* Builds a graph, one operation at a time. Start from a zeroed struct nn_graph with its image size
 * and heads set. Each function returns the tensor that it makes. */
#ifndef WORKERS_NN_BUILD_H
#define WORKERS_NN_BUILD_H

#include "workers/nn/graph.h"

/* Returns the index of a new layer, whose offsets are filled in here. Layers are added in the
 * order of their first use, so the backward pass completes the block from its end. */
int nn_add_layer(struct nn_graph *graph, struct nn_layer layer);

int nn_conv(struct nn_graph *graph, int x, int residual, struct nn_conv conv);
int nn_view(struct nn_graph *graph, int fold);
int nn_grid(struct nn_graph *graph, int height, int width);
int nn_noise(struct nn_graph *graph, struct nn_shape shape);
int nn_stored(struct nn_graph *graph, struct nn_shape shape, int first, float dropout);
int nn_mean(struct nn_graph *graph, int x);
int nn_freeze(struct nn_graph *graph, int x);
int nn_norm(struct nn_graph *graph, int x);
int nn_pick(struct nn_graph *graph, int heat, int features, int slots, float radius, int *anchors);
int nn_attend(struct nn_graph *graph, int features, int queries, int anchors, int reach,
              float spread);
int nn_gru(struct nn_graph *graph, int update_gates, int state_gates, int state);
int nn_sample(struct nn_graph *graph, int moments, int latent);
int nn_broadcast(struct nn_graph *graph, int codes, int anchors, int height, int width);

/* `loss` gives the kind and its settings; `other` is the second input, or NN_NONE. */
void nn_loss(struct nn_graph *graph, struct nn_op loss, int x, int other);

/* For frozen graphs. */
int nn_max_pool(struct nn_graph *graph, int x);
int nn_summary(struct nn_graph *graph, int x, struct nn_summary sizes);
int nn_tokens(struct nn_graph *graph, int patches, int table);
int nn_mix(struct nn_graph *graph, int projections);
int nn_gelu(struct nn_graph *graph, int x);

/* Works out how gradients are gathered. Call it once, last. */
void nn_graph_finish(struct nn_graph *graph);

/* Fills a block of graph->parameter_count floats with starting values. */
void nn_initialise(const struct nn_graph *graph, uint64_t seed, float *parameters);

#endif
