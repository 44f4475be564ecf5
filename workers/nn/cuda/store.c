#include "workers/nn/cuda/store.h"

#include "workers/nn/cuda/cut.h"

/* Past either, a 1 x 1 convolution is quicker with the whole GPU than with a block an image. */
enum { CHAINED_VALUES = 80 * 1024, CHAINED_WEIGHTS = 128 * 1024 };

enum { ALIGNMENT = 256, MUON_STATIC_SHARED = 1024 };

size_t gpu_tensor_bytes(const struct nn_tensor *tensor)
{
    return nn_size(tensor->shape) * (tensor->exact ? sizeof(float) : sizeof(gpu_value));
}

static size_t batch_bytes(const struct gpu_store *store, int tensor)
{
    size_t bytes = store->images * gpu_tensor_bytes(&store->graph->tensors[tensor]);
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void allocate_values(struct gpu_store *store)
{
    const struct nn_graph *graph = store->graph;
    for (int i = 0; i < (store->training ? graph->op_count : graph->inference_ops); i++)
        for (int port = 0; port < NN_PORTS; port++) {
            int tensor = graph->ops[i].out[port];
            if (tensor != NN_NONE)
                store->values[tensor] = gpu_allocate(store->gpu, batch_bytes(store, tensor));
        }
}

static void allocate_gradients(struct gpu_store *store)
{
    const struct nn_graph *graph = store->graph;
    for (int t = 0; t < graph->tensor_count; t++)
        store->cleared.bytes += graph->tensors[t].cleared ? batch_bytes(store, t) : 0;
    char *next = store->cleared.start = gpu_allocate(store->gpu, store->cleared.bytes);
    for (int t = 0; t < graph->tensor_count; t++) {
        if (graph->tensors[t].cleared && next) {
            store->gradients[t] = (gpu_value *)next;
            next += batch_bytes(store, t);
        } else if (graph->tensors[t].has_gradient) {
            store->gradients[t] = gpu_allocate(store->gpu, batch_bytes(store, t));
        }
    }
}

static bool suits_chain(const struct nn_graph *graph, const struct nn_op *op)
{
    const struct nn_layer *layer = &graph->layers[op->conv.layer];
    size_t rows = nn_rows(graph->tensors[op->in[0]].shape);
    return gpu_is_pointwise(graph, op) &&
           rows * (layer->inputs + layer->outputs) <= CHAINED_VALUES &&
           layer->inputs * layer->outputs <= CHAINED_WEIGHTS;
}

static int round_up(int count, int unit)
{
    return gpu_ceiling(count, unit) * unit;
}

static void allocate_muon(struct gpu *gpu, struct gpu_layer *owner)
{
    int rows = nn_layer_rows(&owner->layer), outputs = owner->layer.outputs;
    owner->tall = round_up(MAX(rows, outputs), GPU_MUON_TILE);
    owner->narrow = round_up(MIN(rows, outputs), GPU_MUON_TILE);
    size_t bytes = gpu_muon_values(owner) * sizeof *owner->matrices;
    owner->on_chip = bytes + MUON_STATIC_SHARED <= (size_t)gpu->shared_limit;
    owner->matrices = gpu_allocate(gpu, bytes);
    owner->direction = gpu_allocate(gpu, sizeof(float) * owner->tall * (owner->narrow + GPU_SKEW));
    owner->squares =
        gpu_allocate(gpu, sizeof(float) * gpu_ceiling(owner->size, GPU_UPDATE_THREADS));
}

static void allocate_layer(struct gpu_store *store, int index)
{
    const struct nn_graph *graph = store->graph;
    const struct nn_layer *layer = &graph->layers[index];
    struct gpu_layer *owner = &store->layers[index];
    *owner = (struct gpu_layer){.layer = *layer,
                                .size = (int)(layer->bias - layer->weights) +
                                        round_up(layer->outputs, GPU_TILE),
                                .chained = true};
    for (const struct nn_op *op = graph->ops; op < graph->ops + graph->op_count; op++)
        if (op->kind == NN_CONV && op->conv.layer == index) {
            owner->chained &= suits_chain(graph, op);
            if (store->training)
                owner->slab_count += gpu_gradient_split(store->gpu, graph, op, store->images).slabs;
        }
    size_t packed = sizeof(gpu_value) * layer->kernel * layer->kernel *
                    round_up(layer->inputs, GPU_TILE) * round_up(layer->outputs, GPU_TILE);
    packed += sizeof(gpu_value) * GPU_CHUNK * GPU_TILE; /* a block reads whole runs of outputs */
    owner->average = gpu_allocate(store->gpu, packed);
    if (!store->training)
        return;
    owner->forward = gpu_allocate(store->gpu, packed);
    owner->backward = gpu_allocate(store->gpu, packed);
    owner->slabs = gpu_allocate(store->gpu, sizeof(float) * owner->slab_count * owner->size);
    if (layer->muon)
        allocate_muon(store->gpu, owner);
}

void gpu_store_allocate(struct gpu_store *store)
{
    const struct nn_graph *graph = store->graph;
    allocate_values(store);
    for (enum nn_block block = 0; block < NN_BLOCK_COUNT; block++)
        if (store->training || block == NN_AVERAGE)
            store->blocks[block] = gpu_allocate(store->gpu, sizeof(float) * graph->parameter_count);
    if (store->training) {
        allocate_gradients(store);
        store->losses = gpu_allocate(store->gpu, sizeof(double) * store->images * NN_LOSS_COUNT);
    }
    for (int i = 0; i < graph->layer_count; i++)
        allocate_layer(store, i);
    store->device_layers =
        gpu_duplicate(store->gpu, store->layers, sizeof *store->layers * graph->layer_count);
}
