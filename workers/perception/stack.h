/* A stack of convolutions as a recipe writes it: "1x1:32 3x3:32+ 2x2/2:64". */
#ifndef WORKERS_PERCEPTION_STACK_H
#define WORKERS_PERCEPTION_STACK_H

#include "base/error.h"
#include "workers/nn/graph.h"

enum { STACK_MAX_LAYERS = 20 };

struct stack {
    int count;
    struct stack_layer {
        int kernel, stride, pad, channels;
        bool residual;
    } layers[STACK_MAX_LAYERS];
};

/* Errors begin with `name`. */
bool stack_parse(const char *name, const char *text, struct stack *stack, GError **error);

/* Turns the shape of the stack's input into that of its output, if the layers fit it. */
bool stack_fit(const char *name, const struct stack *stack, struct nn_shape *shape, GError **error);

#endif
