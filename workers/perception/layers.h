/* Named layers, from which network.c puts the architectures together. A name used again means the
 * same weights. Each function returns the tensor that it makes. */
#ifndef WORKERS_PERCEPTION_LAYERS_H
#define WORKERS_PERCEPTION_LAYERS_H

#include "workers/perception/stack.h"

/* Gains of the initial weights. Branches that add to a running sum start small, which stands in
 * for normalisation. */
#define GAIN_RELU 1.414f
#define GAIN_BRANCH 0.5f
#define GAIN_OUTPUT 0.1f

struct layers {
    struct nn_graph *graph;
    bool muon; /* for the hidden layers that are wide enough */
};

static inline struct nn_shape layers_shape(struct layers layers, int tensor)
{
    return layers.graph->tensors[tensor].shape;
}

/* `residual` may be NN_NONE. */
int layers_linear(struct layers layers, const char *name, int x, int outputs, float gain,
                  int residual);
int layers_hidden(struct layers layers, const char *name, int x, int outputs, int residual);

/* A separate linear layer, of `outputs` each, for `blocks` equal runs of channels. */
int layers_blocks(struct layers layers, const char *name, int x, int blocks, int outputs,
                  float gain);

/* Layers are named "PREFIX.0" onwards. All end in a ReLU, but for the last if `ends_linear`. */
int layers_stack(struct layers layers, const char *prefix, const struct stack *stack, int x,
                 bool ends_linear);

#endif
