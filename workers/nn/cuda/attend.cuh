/* Slot attention (ops/attend.h) on the tensor cores, for up to GPU_TILE slots.
 *
 * A warp takes 16 cells at a time against all the slots, with the pairs outside a window masked.
 * The attention stays in registers, and the backward pass works it out again. In a tile of pairs,
 * a lane holds two cells and four slots, numbered as the channels of a quad are.
 */
#ifndef WORKERS_NN_CUDA_ATTEND_CUH
#define WORKERS_NN_CUDA_ATTEND_CUH

#include "workers/nn/cuda/product.cuh"
#include "workers/nn/ops/attend.h"

enum { ATTEND_WARPS = GPU_CHAIN_THREADS / GPU_WARP, ATTEND_TILES = GPU_CHUNK / GPU_TILE };

struct attend_slot {
    int left, top; /* of its window */
    float x, y;    /* its anchor, in cells */
    float inverse_total, baseline;
};

struct attend_state {
    nn_shape map;
    struct attend_window window;
    int slots;
    bool anchored;
    float scale, falloff;
    attend_slot *at; /* [GPU_TILE], shared */
};

/* The slot of entry `c` of this lane's four. */
DEVICE int lane_slot(int c)
{
    return lane_index() % 4 * 2 + c % 2 + c / 2 * 8;
}

/* The caller must synchronise before the slots are read. */
DEVICE attend_state attend_prepare(const nn_call *call)
{
    __shared__ attend_slot slots[GPU_TILE];
    const float *anchors = call->in[2].exact;
    nn_shape map = call->in[0].shape;
    float spread = call->op->attend.spread;
    attend_state state = {map,
                          attend_window(map, anchors != NULL, call->op->attend.reach),
                          call->in[1].shape.width,
                          anchors != NULL,
                          rsqrtf((float)map.channels),
                          anchors ? 1 / (2 * spread * spread) : 0,
                          slots};
    TEAM_FOR (slot, GPU_TILE) {
        bool placed = anchors && slot < state.slots;
        int cell = placed ? anchor_cell(anchors, slot) : 0;
        slots[slot].left = slot < state.slots
                               ? attend_start(cell % map.width, state.window.width, map.width)
                               : map.width;
        slots[slot].top = attend_start(cell / map.width, state.window.height, map.height);
        slots[slot].x = placed ? anchors[slot * ANCHOR_COLUMNS + ANCHOR_X] * (float)map.width : 0;
        slots[slot].y = placed ? anchors[slot * ANCHOR_COLUMNS + ANCHOR_Y] * (float)map.height : 0;
    }
    return state;
}

DEVICE tile cell_tile(const attend_state &state, const nn_value *map, int first_cell, int channel)
{
    int channels = state.map.channels;
    return load_quads<true>(map + first_cell * channels + channel, channels,
                            nn_rows(state.map) - first_cell, channels - channel);
}

DEVICE tile slot_tile(const attend_state &state, const nn_value *slots, int channel)
{
    int channels = state.map.channels;
    return load_quads<true>(slots + channel, channels, state.slots, channels - channel);
}

/* dots[cell][slot] = features[cell] . vectors[slot] */
DEVICE void attend_dots(const attend_state &state, const nn_value *features, int first_cell,
                        const nn_value *vectors, float dots[8])
{
    UNROLL
    for (int i = 0; i < 8; i++)
        dots[i] = 0;
    for (int chunk = 0; chunk < state.map.channels; chunk += GPU_CHUNK) {
        UNROLL
        for (int k = 0; k < ATTEND_TILES; k++)
            multiply(dots, cell_tile(state, features, first_cell, chunk + k * GPU_TILE),
                     other_side(slot_tile(state, vectors, chunk + k * GPU_TILE)));
    }
}

/* Turns dots with the queries into attention, and also stores it if `record` is not NULL. */
DEVICE void attend_softmax(const attend_state &state, int first_cell, float pairs[8], float *record)
{
    UNROLL
    for (int half = 0; half < 2; half++) {
        int cell = first_cell + half * 8 + lane_index() / 4;
        int y = (unsigned)cell / state.map.width, x = cell - y * state.map.width;
        float logits[4], top = state.anchored ? 0 : -FLT_MAX, sum = 0;
        int places[4];
        UNROLL
        for (int c = 0; c < 4; c++) {
            const attend_slot &slot = state.at[lane_slot(c)];
            unsigned column = x - slot.left, line = y - slot.top;
            bool seen =
                column < (unsigned)state.window.width && line < (unsigned)state.window.height;
            places[c] = seen ? (int)(line * state.window.width + column) : -1;
            float dx = (float)x + 0.5f - slot.x, dy = (float)y + 0.5f - slot.y;
            logits[c] =
                state.scale * pairs[quad_sum(half, c)] - (dx * dx + dy * dy) * state.falloff;
            top = seen ? fmaxf(top, logits[c]) : top;
        }
        top = fmaxf(top, __shfl_xor_sync(ALL_LANES, top, 1));
        top = fmaxf(top, __shfl_xor_sync(ALL_LANES, top, 2));
        UNROLL
        for (int c = 0; c < 4; c++)
            sum += logits[c] = places[c] < 0 ? 0 : __expf(logits[c] - top);
        sum = lanes_sum<1, 4>(sum) + (state.anchored ? __expf(-top) : 0);
        float inverse = sum > 0 ? 1 / sum : 0;
        UNROLL
        for (int c = 0; c < 4; c++) {
            pairs[quad_sum(half, c)] = logits[c] * inverse;
            if (record && places[c] >= 0)
                record[lane_slot(c) * state.window.width * state.window.height + places[c]] =
                    logits[c] * inverse;
        }
    }
}

/* sums[slot][channel] += the sum over 16 cells of weights[cell][slot] features[cell][channel] */
DEVICE void attend_collect(const attend_state &state, const nn_value *features, int first_cell,
                           int chunk, const tile &weights, float sums[ATTEND_TILES][8])
{
    tile by_slot = other_side(flip(weights));
    UNROLL
    for (int k = 0; k < ATTEND_TILES; k++)
        multiply(sums[k], by_slot,
                 flip(cell_tile(state, features, first_cell, chunk + k * GPU_TILE)));
}

/* Adds up the warps' sums and calls finish(slot, index in a tensor of slots, sum) on each. */
template <typename Finish>
DEVICE void attend_combine(const attend_state &state, int chunk, const float sums[ATTEND_TILES][8],
                           Finish finish)
{
    constexpr int TILES = GPU_CHAIN_THREADS / (8 * GPU_WARP); /* in one round */
    static_assert(ATTEND_WARPS * GPU_CHAIN_THREADS * sizeof(float) <= GPU_CHAIN_SCRATCH);
    float *parts = (float *)dynamic_shared();
    UNROLL
    for (int k = 0; k < ATTEND_TILES; k += TILES) {
        UNROLL
        for (int i = 0; i < TILES * 8; i++)
            parts[warp_index() * GPU_CHAIN_THREADS + i * GPU_WARP + lane_index()] =
                sums[k + i / 8][i % 8];
        __syncthreads();
        float sum = 0;
        UNROLL
        for (int warp = 0; warp < ATTEND_WARPS; warp++)
            sum += parts[warp * GPU_CHAIN_THREADS + threadIdx.x];
        int i = warp_index() % 8, slot = lane_index() / 4 + i / 2 % 2 * 8;
        int channel =
            chunk + (k + warp_index() / 8) * GPU_TILE + quad_channel() + i / 4 * 2 + i % 2;
        if (slot < state.slots && channel < state.map.channels)
            finish(slot, slot * state.map.channels + channel, sum);
        __syncthreads();
    }
}

/* Each slot's total attention, where the portable kernel keeps it. */
DEVICE float *attend_totals(const nn_call *call, const attend_state &state)
{
    return call->out[2].exact + state.slots * state.window.width * state.window.height;
}

DEVICE void tiles_attend_forward(const nn_call *call)
{
    __shared__ float warp_totals[ATTEND_WARPS][GPU_TILE];
    attend_state state = attend_prepare(call);
    __syncthreads();
    const nn_value *features = call->in[0].values;
    for (int chunk = 0; chunk < state.map.channels; chunk += GPU_CHUNK) {
        float sums[ATTEND_TILES][8] = {}, totals[4] = {};
        for (int first = warp_index() * GPU_TILE; first < nn_rows(state.map);
             first += ATTEND_WARPS * GPU_TILE) {
            float pairs[8];
            attend_dots(state, features, first, call->in[1].values, pairs);
            attend_softmax(state, first, pairs, call->training ? NULL : call->out[1].exact);
            tile weights = pack_tile(pairs);
            UNROLL
            for (int i = 0; i < 8; i++)
                totals[i / 4 * 2 + i % 2] += pair_element(weights.quarters[i / 2], i % 2);
            attend_collect(state, features, first, chunk, weights, sums);
        }
        UNROLL
        for (int c = 0; c < 4; c++) {
            float total = lanes_sum<4, GPU_WARP>(totals[c]);
            if (lane_index() < 4)
                warp_totals[warp_index()][lane_slot(c)] = total;
        }
        attend_combine(state, chunk, sums, [&](int slot, int index, float sum) {
            float total = ATTEND_EPSILON;
            UNROLL
            for (int warp = 0; warp < ATTEND_WARPS; warp++)
                total += warp_totals[warp][slot];
            call->out[0].values[index] = (nn_value)(sum / total);
            if (index == slot * state.map.channels)
                attend_totals(call, state)[slot] = total;
        });
    }
}

/* Warp i finds what slot i's gradient needs. */
DEVICE void attend_baselines(const nn_call *call, const attend_state &state)
{
    static_assert((int)ATTEND_WARPS == GPU_TILE);
    int slot = warp_index(), channels = slot < state.slots ? state.map.channels : 0;
    float baseline = 0, inverse = channels ? 1 / attend_totals(call, state)[slot] : 0;
    for (int c = lane_index(); c < channels; c += GPU_WARP)
        baseline += (float)call->out[0].gradient[slot * channels + c] *
                    (float)call->out[0].values[slot * channels + c];
    baseline = lanes_sum<1, GPU_WARP>(baseline);
    if (lane_index() == 0) {
        state.at[slot].baseline = baseline;
        state.at[slot].inverse_total = inverse;
    }
}

/* Turns attention into its share of the slot's total, and dots with the updates' gradients into
 * the gradients of the dots with the queries. */
DEVICE void attend_slopes(const attend_state &state, float attention[8], float slopes[8])
{
    UNROLL
    for (int half = 0; half < 2; half++) {
        float mean = 0;
        UNROLL
        for (int c = 0; c < 4; c++) {
            const attend_slot &slot = state.at[lane_slot(c)];
            int i = quad_sum(half, c);
            slopes[i] = (slopes[i] - slot.baseline) * slot.inverse_total;
            mean += attention[i] * slopes[i];
        }
        mean = lanes_sum<1, 4>(mean);
        UNROLL
        for (int c = 0; c < 4; c++) {
            int i = quad_sum(half, c);
            slopes[i] = state.scale * attention[i] * (slopes[i] - mean);
            attention[i] *= state.at[lane_slot(c)].inverse_total;
        }
    }
}

/* Adds to the gradient of one chunk of 16 cells' features. */
DEVICE void attend_spread(const nn_call *call, const attend_state &state, int first_cell, int chunk,
                          const tile &shares, const tile &slopes)
{
    int channels = state.map.channels;
    tile old[ATTEND_TILES];
    UNROLL
    for (int k = 0; k < ATTEND_TILES; k++)
        old[k] = cell_tile(state, call->in[0].gradient, first_cell, chunk + k * GPU_TILE);
    float sums[ATTEND_TILES][8];
    UNROLL
    for (int k = 0; k < ATTEND_TILES; k++) {
        int channel = chunk + k * GPU_TILE;
        unpack_tile(old[k], sums[k]);
        multiply(sums[k], slopes, flip(slot_tile(state, call->in[1].values, channel)));
        multiply(sums[k], shares, flip(slot_tile(state, call->out[0].gradient, channel)));
    }
    UNROLL
    for (int i = 0; i < 2 * ATTEND_TILES; i++) {
        int half = i % 2, cell = first_cell + half * 8 + lane_index() / 4;
        int channel = chunk + i / 2 * GPU_TILE + quad_channel();
        float values[4];
        UNROLL
        for (int c = 0; c < 4; c++)
            values[c] = sums[i / 2][quad_sum(half, c)];
        store_quad<true>(call->in[0].gradient + cell * channels + channel,
                         cell < nn_rows(state.map) ? channels - channel : 0, values);
    }
}

DEVICE void tiles_attend_backward(const nn_call *call)
{
    attend_state state = attend_prepare(call);
    attend_baselines(call, state);
    __syncthreads();
    const nn_value *features = call->in[0].values;
    for (int chunk = 0; chunk < state.map.channels; chunk += GPU_CHUNK) {
        float sums[ATTEND_TILES][8] = {};
        for (int first = warp_index() * GPU_TILE; first < nn_rows(state.map);
             first += ATTEND_WARPS * GPU_TILE) {
            float pairs[8], slopes[8];
            attend_dots(state, features, first, call->in[1].values, pairs);
            attend_dots(state, features, first, call->out[0].gradient, slopes);
            attend_softmax(state, first, pairs, NULL);
            attend_slopes(state, pairs, slopes);
            tile weights = pack_tile(slopes);
            attend_collect(state, features, first, chunk, weights, sums);
            attend_spread(call, state, first, chunk, pack_tile(pairs), weights);
        }
        attend_combine(state, chunk, sums, [&](int, int index, float sum) {
            value_add(call->in[1].gradient + index, sum);
        });
    }
}

#endif
