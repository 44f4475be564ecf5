/* A network as a static list of operations, which any back end can run (workers/nn/engine.h).
 *
 * Shapes are those of one image, and no operation looks across images, so a batch can be cut
 * anywhere without changing the result. Convolution is the only operation with parameters, and
 * they all lie in one flat block. The other operations are defined by their kernels in ops/.
 */
#ifndef WORKERS_NN_GRAPH_H
#define WORKERS_NN_GRAPH_H

#include <stdbool.h>
#include <stddef.h>

#include "base/rng.h"

enum {
    NN_NONE = -1, /* an absent tensor */
    NN_MAX_TENSORS = 320,
    NN_MAX_OPS = 256,
    NN_MAX_LAYERS = 160,
    NN_MAX_SLOTS = 64,
    NN_MAX_HEADS = 66,
    NN_PORTS = 3, /* the most inputs, or outputs, that an operation has */
};

/* Channels vary fastest. A set of slots is {1, 1, slots, channels}; a decoder has a plane a slot.
 */
struct nn_shape {
    int planes, height, width, channels;
};

PORTABLE int nn_rows(struct nn_shape shape)
{
    return shape.planes * shape.height * shape.width;
}

PORTABLE int nn_size(struct nn_shape shape)
{
    return nn_rows(shape) * shape.channels;
}

struct nn_tensor {
    struct nn_shape shape;
    bool exact;        /* holds `float` on every back end; otherwise `nn_value` (ops/team.h) */
    bool has_gradient; /* never when exact */
    bool cleared;      /* its gradient must be zero when the forward pass starts */
};

/* The parameters of one convolution, which several operations may share. */
struct nn_layer {
    char name[32];
    int kernel, inputs, outputs;
    size_t weights; /* offset of [kernel][kernel][inputs][outputs] in the block */
    size_t bias;    /* offset of [outputs] */
    int blocks;     /* above 1: block-diagonal. Stored in full; the optimiser keeps the zeros */
    bool muon;      /* the weights are updated by Muon, not AdamW (ops/update.h) */
    float gain;     /* initial weights have variance gain^2 / fan-in */
};

enum nn_op_kind {
    /* Inputs -> outputs. Brackets mark what may be NN_NONE; a star marks an exact tensor. */
    NN_CONV,       /* x, [residual] -> relu?(conv(x) + bias + residual) */
    NN_VIEW,       /* -> the augmented image, `fold` x `fold` pixels to a row */
    NN_GRID,       /* -> each cell's distances to the four edges */
    NN_NOISE,      /* -> standard normal values */
    NN_NORM,       /* x -> rows of mean 0 and variance 1, their scales* */
    NN_PICK,       /* heat, features -> slots, anchors*, work* */
    NN_ATTEND,     /* features, queries, [anchors*] -> updates, attention*, work* */
    NN_GRU,        /* gates of the update, gates of the state, state -> new state */
    NN_SAMPLE,     /* means and log variances -> latent; adds the KL term */
    NN_BROADCAST,  /* codes, [anchors*] -> a plane a slot, marked with coordinates */
    NN_HEAT_LOSS,  /* heat -> */
    NN_SET_LOSS,   /* predictions, [anchors*] -> each slot's target* */
    NN_IMAGE_LOSS, /* decoded planes, view -> */
    NN_WHOLE_LOSS, /* predictions for the whole image -> */
    NN_STORED,     /* -> part of a stored image that holds features, not pixels */
    NN_MEAN,       /* x -> the mean of its rows */
    NN_FREEZE,     /* x -> x, without a gradient */
    NN_OP_KINDS,
    /* These have no backward pass, so only a frozen graph has them. */
    NN_MAX_POOL = NN_OP_KINDS, /* x -> half its height and width */
    NN_SUMMARY,                /* map, or tokens -> a global vector and a grid of means */
    NN_TOKENS,                 /* patches, table -> a class token and a token for each patch */
    NN_MIX,                    /* queries, keys and values -> self-attention's result, work* */
    NN_GELU,                   /* x -> gelu(x) */
    NN_ALL_KINDS
};

/* A loss adds to its first input's gradient while running forward. */
PORTABLE bool nn_is_loss(enum nn_op_kind kind)
{
    return kind >= NN_HEAT_LOSS && kind <= NN_WHOLE_LOSS;
}

/* Each image reports these terms, before their weights, and their weighted total. */
enum nn_loss {
    NN_LOSS_TOTAL,
    NN_LOSS_IMAGE,
    NN_LOSS_KL,
    NN_LOSS_CONCEPTS,
    NN_LOSS_POSITION,
    NN_LOSS_PRESENCE,
    NN_LOSS_HEAT,
    NN_LOSS_COUNT
};

/* A slot's prediction, and an object's target, is `count` heads of `stride` columns each. */
enum { NN_HEAD_POSITION, NN_HEAD_PRESENCE, NN_HEAD_FIRST_CONCEPT };
struct nn_heads {
    int count, stride;
    int16_t widths[NN_MAX_HEADS]; /* the columns in use, or NN_NUMERIC */
};
enum { NN_NUMERIC = 0 };

struct nn_concept_loss {
    float smoothing;
    bool huber; /* on the probabilities, instead of cross-entropy */
};

struct nn_summary {
    int height, width; /* of the map */
    int rows, columns; /* of the grid */
};

struct nn_conv {
    int layer, stride, pad;
    bool relu;
    /* Whether the backward pass adds to the gradient of x, or of the residual, instead of
     * overwriting it. When they are one tensor, the residual's share is written first.
     * Set by nn_graph_finish. */
    bool adds_to_input, adds_to_residual;
};

struct nn_op {
    enum nn_op_kind kind;
    int in[NN_PORTS], out[NN_PORTS]; /* tensors */
    union {
        struct nn_conv conv;
        struct {
            int fold;
        } view;
        struct nn_summary summary;
        struct {
            float radius; /* in cells: centres closer than this are one object */
        } pick;
        struct {
            int reach;    /* with anchors, a slot sees the cells this near to its own */
            float spread; /* in cells, of the Gaussian bias towards the anchor */
        } attend;
        struct {
            int latent; /* each head has this many means, then as many log variances */
        } sample;
        struct {
            float weight, spread;
        } heat;
        struct {
            float concepts, position, presence; /* weights */
            float cells[2]; /* positions are predicted in units of 1 / cells of the image */
            float gate;     /* in those units: a slot further off cannot be matched */
            float smoothing;
            bool huber; /* these two as in struct nn_concept_loss */
        } set;
        struct {
            float weight;
            int first; /* where the image's own target starts among its targets, in floats */
            struct nn_concept_loss how;
            struct nn_heads heads; /* concepts only */
        } whole;
        struct {
            int first; /* in half-precision numbers */
            float dropout;
        } stored;
        struct {
            float weight;
            int fold; /* of the view; 0 when the target is a map of features */
        } image;
    };
};

/* Plain data, so it can be copied to a device. */
struct nn_graph {
    int image_width, image_height; /* of the stored images and of their views */
    int stored_features;           /* if not 0, an image is stored as this many nn_half instead */
    struct nn_heads heads;
    int max_targets;   /* for one image */
    int inference_ops; /* inference runs only this many operations */
    int tensor_count, op_count, layer_count;
    size_t parameter_count; /* with each layer's parts padded to 16 floats */
    bool overflowed;        /* more was asked for than the arrays hold: do not run it */
    bool frozen;            /* never trained, so its weights are worth arranging for inference */
    struct nn_tensor tensors[NN_MAX_TENSORS];
    struct nn_op ops[NN_MAX_OPS];
    struct nn_layer layers[NN_MAX_LAYERS];
};

PORTABLE size_t nn_stored_bytes(const struct nn_graph *graph)
{
    return graph->stored_features ? (size_t)2 * graph->stored_features
                                  : (size_t)3 * graph->image_width * graph->image_height;
}

/* Floats in one target. */
PORTABLE int nn_target_width(const struct nn_heads *heads)
{
    return heads->count * heads->stride;
}

#endif
