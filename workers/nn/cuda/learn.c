#include "workers/nn/cuda/learn.h"

#include <assert.h>
#include <string.h>

#include "workers/nn/cuda/cut.h"

static_assert(NN_MAX_LAYERS <= UINT8_MAX + 1, "gpu_update.chosen holds bytes");

struct layer_set {
    bool has[NN_MAX_LAYERS];
};

/* A launch of weight gradients. */
struct summing {
    int launch;
    struct layer_set layers;
};

struct gpu_learner {
    const struct gpu_store *store;
    struct gpu_schedule *schedule;
    bool updates;
    int slabs[NN_MAX_LAYERS]; /* handed out so far */
    int summing_count;
    struct summing summings[NN_MAX_OPS];
    /* What waits for the next flush. */
    GArray *shares;
    size_t shared;
    struct layer_set layers;
};

static struct layer_set all_layers(void)
{
    struct layer_set layers;
    memset(layers.has, true, sizeof layers.has);
    return layers;
}

/* A launch over those of `layers` that exist. Its grid has a height of 0 when there are none. */
static struct gpu_launch update_launch(const struct gpu_store *store, const void *kernel,
                                       struct layer_set layers)
{
    struct gpu_launch launch = {.kernel = kernel,
                                .grid = {1, 0, 1},
                                .threads = GPU_UPDATE_THREADS,
                                .arguments.update.layers = store->device_layers};
    memcpy(launch.arguments.update.blocks, store->blocks, sizeof store->blocks);
    for (int i = 0; i < store->graph->layer_count; i++)
        if (layers.has[i]) {
            unsigned blocks = gpu_ceiling(store->layers[i].size, GPU_UPDATE_THREADS);
            launch.grid.x = MAX(launch.grid.x, blocks);
            launch.arguments.update.chosen[launch.grid.y++] = (uint8_t)i;
        }
    return launch;
}

struct gpu_launch gpu_pack_launch(const struct gpu_store *store, enum nn_block block)
{
    struct gpu_launch launch = update_launch(store, gpu_pack_kernel(), all_layers());
    launch.arguments.update.packed = block;
    return launch;
}

static int add_gather(const struct gpu_store *store, struct gpu_schedule *schedule,
                      struct layer_set layers, bool sums, bool directs)
{
    struct gpu_launch launch = update_launch(store, gpu_gather_kernel(), layers);
    launch.urgent = true;
    launch.arguments.update.sums = sums;
    launch.arguments.update.directs = directs;
    return gpu_schedule_add(schedule, launch, NN_NONE);
}

static void add_muon(const struct gpu_store *store, struct gpu_schedule *schedule,
                     struct layer_set layers, int after)
{
    size_t values = 0;
    for (int i = 0; i < store->graph->layer_count; i++) {
        const struct gpu_layer *owner = &store->layers[i];
        layers.has[i] &= owner->layer.muon;
        if (layers.has[i] && owner->on_chip)
            values = MAX(values, gpu_muon_values(owner));
    }
    struct gpu_launch launch = update_launch(store, gpu_muon_kernel(), layers);
    launch.grid.x = 1;
    launch.threads = GPU_MUON_THREADS;
    launch.starts_early = launch.urgent = true;
    launch.shared = values * sizeof(uint16_t);
    if (launch.grid.y > 0)
        gpu_schedule_add(schedule, launch, after);
}

static void add_apply(const struct gpu_store *store, struct gpu_schedule *schedule)
{
    gpu_schedule_add(schedule, update_launch(store, gpu_apply_kernel(), all_layers()), NN_NONE);
    gpu_schedule_join(schedule);
}

struct gpu_schedule *gpu_update_schedule(const struct gpu_store *store)
{
    struct gpu_schedule *schedule = gpu_schedule_create();
    add_muon(store, schedule, all_layers(), add_gather(store, schedule, all_layers(), false, true));
    add_apply(store, schedule);
    return schedule;
}

struct gpu_learner *gpu_learner_create(const struct gpu_store *store, struct gpu_schedule *schedule,
                                       bool updates)
{
    struct gpu_learner *learner = g_new(struct gpu_learner, 1);
    *learner = (struct gpu_learner){.store = store,
                                    .schedule = schedule,
                                    .updates = updates,
                                    .shares = g_array_new(FALSE, FALSE, sizeof(struct gpu_share))};
    return learner;
}

/* Adds a block for each part of one slab. */
static void add_slab(GArray *shares, struct gpu_share share, int tap_groups, float *bias_sums)
{
    int taps = share.kernel * share.kernel;
    for (int group = 0; group < tap_groups; group++)
        for (share.first_input = 0; share.first_input < share.inputs;
             share.first_input += GPU_CHUNK)
            for (share.first_output = 0; share.first_output < share.outputs;
                 share.first_output += GPU_CHUNK) {
                share.first_tap = taps * group / tap_groups;
                share.end_tap = taps * (group + 1) / tap_groups;
                share.bias_sums = group == 0 && share.first_input == 0 ? bias_sums : NULL;
                g_array_append_val(shares, share);
            }
}

void gpu_learner_add(struct gpu_learner *learner, const struct nn_op *op)
{
    const struct gpu_store *store = learner->store;
    const struct gpu_layer *owner = &store->layers[op->conv.layer];
    const struct nn_layer *layer = &owner->layer;
    struct gpu_split split = gpu_gradient_split(store->gpu, store->graph, op, store->images);
    struct gpu_share share = {.x = store->values[op->in[0]],
                              .dy = store->gradients[op->out[0]],
                              .cut = split.cut,
                              .inputs = layer->inputs,
                              .outputs = layer->outputs,
                              .kernel = layer->kernel,
                              .pad = op->conv.pad};
    for (int64_t slab = 0; slab < split.slabs; slab++) {
        share.first_piece = (int)(split.pieces * slab / split.slabs);
        share.end_piece = (int)(split.pieces * (slab + 1) / split.slabs);
        share.weight_sums = owner->slabs + (size_t)learner->slabs[op->conv.layer]++ * owner->size;
        add_slab(learner->shares, share, split.tap_groups,
                 share.weight_sums + (layer->bias - layer->weights));
    }
    learner->shared = MAX(learner->shared, split.shared);
    learner->layers.has[op->conv.layer] = true;
}

/* Follows up the waiting layers that now have all their slabs. */
static void gather_complete(struct gpu_learner *learner)
{
    const struct gpu_store *store = learner->store;
    struct layer_set complete = learner->layers;
    for (int i = 0; i < store->graph->layer_count; i++)
        complete.has[i] &= learner->slabs[i] == store->layers[i].slab_count;
    if (!memchr(complete.has, true, sizeof complete.has))
        return;
    int gather = add_gather(store, learner->schedule, complete, true, learner->updates);
    for (int i = 0; i < learner->summing_count; i++)
        for (int layer = 0; layer < store->graph->layer_count; layer++)
            if (complete.has[layer] && learner->summings[i].layers.has[layer])
                gpu_schedule_order(learner->schedule, learner->summings[i].launch, gather);
    if (learner->updates)
        add_muon(store, learner->schedule, complete, gather);
}

void gpu_learner_flush(struct gpu_learner *learner, int after)
{
    GArray *shares = learner->shares;
    if (shares->len == 0)
        return;
    struct gpu_launch launch = {.kernel = gpu_weight_gradient_kernel(),
                                .grid = {shares->len, 1, 1},
                                .threads = GPU_SHARE_WARPS * GPU_WARP,
                                .shared = learner->shared,
                                .arguments.shares.shares =
                                    gpu_duplicate(learner->store->gpu, shares->data,
                                                  shares->len * sizeof(struct gpu_share))};
    learner->summings[learner->summing_count++] =
        (struct summing){gpu_schedule_add(learner->schedule, launch, after), learner->layers};
    gather_complete(learner);
    g_array_set_size(shares, 0);
    learner->shared = 0;
    learner->layers = (struct layer_set){0};
}

/* Leaves the gradients zero for the next step, once nothing reads them any more. */
static void add_clear(const struct gpu_learner *learner, int after)
{
    struct gpu_clear range = learner->store->cleared;
    size_t blocks = range.bytes / ((size_t)16 * GPU_UPDATE_THREADS) + 1;
    struct gpu_launch launch = {.kernel = gpu_clear_kernel(),
                                .grid = {(unsigned)blocks, 1, 1},
                                .threads = GPU_UPDATE_THREADS,
                                .arguments.clear = range};
    int clear = gpu_schedule_add(learner->schedule, launch, after);
    for (int i = 0; i < learner->summing_count; i++)
        gpu_schedule_order(learner->schedule, learner->summings[i].launch, clear);
}

void gpu_learner_finish(struct gpu_learner *learner, int after)
{
    gpu_learner_flush(learner, after);
    add_clear(learner, after);
    if (learner->updates)
        add_apply(learner->store, learner->schedule);
    g_array_unref(learner->shares);
    g_free(learner);
}
