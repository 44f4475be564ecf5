/* What is decided about a graph before it runs: each layer's method, and where everything lies.
 * Sizes and offsets count floats. */
#ifndef WORKERS_NN_CPU_PLAN_H
#define WORKERS_NN_CPU_PLAN_H

#include "workers/nn/cpu/isa.h"

/* Where tensors lie in a thread's arena. Those whose lives do not overlap share memory, which
 * keeps more of the work in the cache. */
struct cpu_layout {
    int span; /* the images that pass through an operation together; divides NN_GRAIN */
    size_t values[NN_MAX_TENSORS], gradients[NN_MAX_TENSORS];
    int first_touch[NN_MAX_TENSORS]; /* the moment at which a gradient's life begins */
    size_t size;
};

struct cpu_layer {
    const struct cpu_method *method;
    size_t filter, bias; /* in a set of filters, of reverse filters or of their gradients */
    int first_use;       /* an operation; op_count when there is none */
    bool reversed;       /* some use needs the gradient of its input */
};

struct cpu_plan {
    const struct nn_graph *graph;
    const struct cpu_isa *isa;
    struct cpu_layer layers[NN_MAX_LAYERS];
    struct cpu_layout training, inference;
    size_t filters_size, scratch_size;
};

void cpu_plan_make(struct cpu_plan *plan, const struct nn_graph *graph, const struct cpu_isa *isa);

/* Operation i runs forward at moment i, and backward at this one. */
static inline int cpu_backward_moment(const struct nn_graph *graph, int op)
{
    return 2 * graph->op_count - 1 - op;
}

/* Where a layer's parameters end in a block. */
static inline size_t cpu_layer_end(const struct nn_layer *layer)
{
    return layer->bias + cpu_padded(layer->outputs);
}

#endif
