#include "workers/nn/build.h"

#include <string.h>

#include "workers/nn/ops/attend.h"
#include "workers/nn/ops/pick.h"
#include "workers/nn/ops/tokens.h"
#include "workers/nn/ops/update.h"

/* A full array is noted and its last entry reused, so that callers check once, at the end. */
static int next_index(struct nn_graph *graph, int *count, int limit)
{
    if (*count < limit)
        return (*count)++;
    graph->overflowed = true;
    return limit - 1;
}

static int add_tensor(struct nn_graph *graph, struct nn_shape shape, bool has_gradient)
{
    int index = next_index(graph, &graph->tensor_count, NN_MAX_TENSORS);
    graph->tensors[index] = (struct nn_tensor){.shape = shape, .has_gradient = has_gradient};
    return index;
}

static int add_exact(struct nn_graph *graph, int rows, int channels)
{
    int index = add_tensor(graph, (struct nn_shape){1, 1, rows, channels}, false);
    graph->tensors[index].exact = true;
    return index;
}

static struct nn_op *add_op(struct nn_graph *graph, enum nn_op_kind kind, int a, int b, int c,
                            int out)
{
    struct nn_op *op = &graph->ops[next_index(graph, &graph->op_count, NN_MAX_OPS)];
    *op = (struct nn_op){.kind = kind, .in = {a, b, c}, .out = {out, NN_NONE, NN_NONE}};
    return op;
}

static struct nn_shape shape_of(const struct nn_graph *graph, int tensor)
{
    return graph->tensors[tensor].shape;
}

static size_t reserve(struct nn_graph *graph, size_t count)
{
    size_t offset = graph->parameter_count;
    graph->parameter_count += (count + 15) / 16 * 16;
    return offset;
}

int nn_add_layer(struct nn_graph *graph, struct nn_layer layer)
{
    int index = next_index(graph, &graph->layer_count, NN_MAX_LAYERS);
    layer.blocks = layer.blocks > 1 ? layer.blocks : 1;
    layer.weights = reserve(graph, (size_t)nn_layer_rows(&layer) * layer.outputs);
    layer.bias = reserve(graph, layer.outputs);
    graph->layers[index] = layer;
    return index;
}

int nn_conv(struct nn_graph *graph, int x, int residual, struct nn_conv conv)
{
    const struct nn_layer *layer = &graph->layers[conv.layer];
    struct nn_shape shape = shape_of(graph, x);
    shape.height = (shape.height + 2 * conv.pad - layer->kernel) / conv.stride + 1;
    shape.width = (shape.width + 2 * conv.pad - layer->kernel) / conv.stride + 1;
    shape.channels = layer->outputs;
    int y = add_tensor(graph, shape, true);
    add_op(graph, NN_CONV, x, residual, NN_NONE, y)->conv = conv;
    return y;
}

int nn_view(struct nn_graph *graph, int fold)
{
    struct nn_shape shape = {1, graph->image_height / fold, graph->image_width / fold,
                             3 * fold * fold};
    int view = add_tensor(graph, shape, false);
    add_op(graph, NN_VIEW, NN_NONE, NN_NONE, NN_NONE, view)->view.fold = fold;
    return view;
}

int nn_grid(struct nn_graph *graph, int height, int width)
{
    int grid = add_tensor(graph, (struct nn_shape){1, height, width, 4}, false);
    add_op(graph, NN_GRID, NN_NONE, NN_NONE, NN_NONE, grid);
    return grid;
}

int nn_noise(struct nn_graph *graph, struct nn_shape shape)
{
    int noise = add_tensor(graph, shape, false);
    add_op(graph, NN_NOISE, NN_NONE, NN_NONE, NN_NONE, noise);
    return noise;
}

int nn_stored(struct nn_graph *graph, struct nn_shape shape, int first, float dropout)
{
    int features = add_tensor(graph, shape, false);
    struct nn_op *op = add_op(graph, NN_STORED, NN_NONE, NN_NONE, NN_NONE, features);
    op->stored.first = first;
    op->stored.dropout = dropout;
    return features;
}

int nn_mean(struct nn_graph *graph, int x)
{
    int mean = add_tensor(graph, (struct nn_shape){1, 1, 1, shape_of(graph, x).channels}, true);
    add_op(graph, NN_MEAN, x, NN_NONE, NN_NONE, mean);
    return mean;
}

int nn_freeze(struct nn_graph *graph, int x)
{
    int copy = add_tensor(graph, shape_of(graph, x), false);
    add_op(graph, NN_FREEZE, x, NN_NONE, NN_NONE, copy);
    return copy;
}

int nn_norm(struct nn_graph *graph, int x)
{
    int y = add_tensor(graph, shape_of(graph, x), true);
    int scales = add_exact(graph, nn_rows(shape_of(graph, x)), 1);
    add_op(graph, NN_NORM, x, NN_NONE, NN_NONE, y)->out[1] = scales;
    return y;
}

int nn_pick(struct nn_graph *graph, int heat, int features, int slots, float radius, int *anchors)
{
    struct nn_shape map = shape_of(graph, features);
    int picked = add_tensor(graph, (struct nn_shape){1, 1, slots, map.channels}, true);
    struct nn_op *op = add_op(graph, NN_PICK, heat, features, NN_NONE, picked);
    op->out[1] = *anchors = add_exact(graph, slots, ANCHOR_COLUMNS);
    op->out[2] = add_exact(graph, PICK_WORK_ROWS, nn_rows(map));
    op->pick.radius = radius;
    return picked;
}

int nn_attend(struct nn_graph *graph, int features, int queries, int anchors, int reach,
              float spread)
{
    struct nn_shape map = shape_of(graph, features), slots = shape_of(graph, queries);
    struct attend_window window = attend_window(map, anchors != NN_NONE, reach);
    int seen = window.width * window.height;
    int updates = add_tensor(graph, slots, true);
    struct nn_op *op = add_op(graph, NN_ATTEND, features, queries, anchors, updates);
    op->out[1] = add_exact(graph, slots.width, seen);
    op->out[2] = add_exact(graph, slots.width, seen + 1);
    op->attend.reach = reach;
    op->attend.spread = spread;
    return updates;
}

int nn_gru(struct nn_graph *graph, int update_gates, int state_gates, int state)
{
    int next = add_tensor(graph, shape_of(graph, state), true);
    add_op(graph, NN_GRU, update_gates, state_gates, state, next);
    return next;
}

int nn_sample(struct nn_graph *graph, int moments, int latent)
{
    struct nn_shape shape = shape_of(graph, moments);
    shape.channels /= 2;
    int drawn = add_tensor(graph, shape, true);
    add_op(graph, NN_SAMPLE, moments, NN_NONE, NN_NONE, drawn)->sample.latent = latent;
    return drawn;
}

int nn_broadcast(struct nn_graph *graph, int codes, int anchors, int height, int width)
{
    struct nn_shape slots = shape_of(graph, codes);
    int planes =
        add_tensor(graph, (struct nn_shape){slots.width, height, width, slots.channels}, true);
    add_op(graph, NN_BROADCAST, codes, anchors, NN_NONE, planes);
    return planes;
}

void nn_loss(struct nn_graph *graph, struct nn_op loss, int x, int other)
{
    int out = loss.kind == NN_SET_LOSS ? add_exact(graph, shape_of(graph, x).width, 1) : NN_NONE;
    struct nn_op *op = add_op(graph, loss.kind, x, other, NN_NONE, out);
    memcpy(loss.in, op->in, sizeof loss.in);
    memcpy(loss.out, op->out, sizeof loss.out);
    *op = loss;
}

static struct nn_op *add_frozen(struct nn_graph *graph, enum nn_op_kind kind, int a, int b,
                                struct nn_shape shape)
{
    return add_op(graph, kind, a, b, NN_NONE, add_tensor(graph, shape, false));
}

int nn_max_pool(struct nn_graph *graph, int x)
{
    struct nn_shape in = shape_of(graph, x);
    struct nn_shape out = {1, (in.height + 1) / 2, (in.width + 1) / 2, in.channels};
    return add_frozen(graph, NN_MAX_POOL, x, NN_NONE, out)->out[0];
}

int nn_summary(struct nn_graph *graph, int x, struct nn_summary sizes)
{
    struct nn_shape out = {1, 1, 1 + sizes.rows * sizes.columns, shape_of(graph, x).channels};
    struct nn_op *op = add_frozen(graph, NN_SUMMARY, x, NN_NONE, out);
    op->summary = sizes;
    return op->out[0];
}

int nn_tokens(struct nn_graph *graph, int patches, int table)
{
    struct nn_shape in = shape_of(graph, patches), out = {1, 1, 1 + nn_rows(in), in.channels};
    return add_frozen(graph, NN_TOKENS, patches, table, out)->out[0];
}

int nn_mix(struct nn_graph *graph, int projections)
{
    struct nn_shape shape = shape_of(graph, projections);
    shape.channels /= 3;
    struct nn_op *op = add_frozen(graph, NN_MIX, projections, NN_NONE, shape);
    op->out[1] = add_exact(graph, MIX_WORK_ROWS, mix_work_pitch(nn_rows(shape)));
    return op->out[0];
}

int nn_gelu(struct nn_graph *graph, int x)
{
    return add_frozen(graph, NN_GELU, x, NN_NONE, shape_of(graph, x))->out[0];
}

void nn_graph_finish(struct nn_graph *graph)
{
    /* Only a convolution can overwrite a gradient; every other kernel adds to it. */
    for (int t = 0; t < graph->tensor_count; t++)
        graph->tensors[t].cleared = graph->tensors[t].has_gradient;
    for (int pass = 0; pass < 2; pass++)
        for (const struct nn_op *op = graph->ops; op < graph->ops + graph->op_count; op++)
            for (int i = 0; i < NN_PORTS; i++)
                if (op->in[i] != NN_NONE && (op->kind != NN_CONV) == pass)
                    graph->tensors[op->in[i]].cleared =
                        pass && graph->tensors[op->in[i]].has_gradient;

    bool written[NN_MAX_TENSORS];
    for (int t = 0; t < graph->tensor_count; t++)
        written[t] = graph->tensors[t].cleared;
    for (int i = graph->op_count - 1; i >= 0; i--) {
        struct nn_op *op = &graph->ops[i];
        if (op->kind != NN_CONV)
            continue;
        if (op->in[1] != NN_NONE) {
            op->conv.adds_to_residual = written[op->in[1]];
            written[op->in[1]] = true;
        }
        op->conv.adds_to_input = written[op->in[0]];
        written[op->in[0]] = true;
    }
}

void nn_initialise(const struct nn_graph *graph, uint64_t seed, float *parameters)
{
    memset(parameters, 0, graph->parameter_count * sizeof *parameters);
    for (int i = 0; i < graph->layer_count; i++) {
        const struct nn_layer *layer = &graph->layers[i];
        struct rng rng = rng_keyed(seed, UINT64_MAX, i);
        int rows = nn_layer_rows(layer);
        float deviation = layer->gain * sqrtf((float)layer->blocks / (float)rows);
        for (int j = 0; j < rows * layer->outputs; j++)
            if (nn_layer_uses(layer, j))
                parameters[layer->weights + j] = deviation * rng_normal(&rng);
    }
}
