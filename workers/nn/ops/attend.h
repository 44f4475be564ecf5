/* One round of slot attention: slots compete for cells, and each takes the mean of what it won.
 *
 *   logit[k][n]     = query[k] . feature[n] / sqrt(channels) + bias[k][n]
 *   attention[k][n] = softmax over the slots k that see cell n
 *   update[k]       = sum_n attention[k][n] feature[n] / sum_n attention[k][n]
 *
 * The key and value projections are linear, so they live in the layers before and after, where
 * they act on a few slots instead of on every cell. An anchored slot sees only a window around its
 * cell, has a Gaussian bias towards its anchor, and also competes with a background of logit 0.
 */
#ifndef WORKERS_NN_OPS_ATTEND_H
#define WORKERS_NN_OPS_ATTEND_H

#include "workers/nn/ops/pick.h"

#define ATTEND_EPSILON 1e-6f

struct attend_window {
    int width, height;
};

PORTABLE struct attend_window attend_window(struct nn_shape map, bool anchored, int reach)
{
    int side = 2 * reach + 1;
    struct attend_window window = {anchored && side < map.width ? side : map.width,
                                   anchored && side < map.height ? side : map.height};
    return window;
}

/* Where each slot's window lies. Windows are moved inwards at the edges, never cut. */
struct attend_layout {
    struct nn_shape map;
    struct attend_window window;
    int slots, seen; /* cells in a window */
    int left[NN_MAX_SLOTS], top[NN_MAX_SLOTS];
};

KERNEL int attend_start(int middle, int side, int extent)
{
    int start = middle - side / 2;
    return start < 0 ? 0 : start > extent - side ? extent - side : start;
}

KERNEL void attend_lay_out(const struct nn_call *call, struct attend_layout *layout)
{
    const float *anchors = call->in[2].exact;
    struct nn_shape map = call->in[0].shape;
    struct attend_window window = attend_window(map, anchors != NULL, call->op->attend.reach);
    if (team_leads()) {
        layout->map = map;
        layout->window = window;
        layout->slots = call->in[1].shape.width;
        layout->seen = window.width * window.height;
    }
    TEAM_FOR (slot, call->in[1].shape.width) {
        int cell = anchors ? anchor_cell(anchors, slot) : 0;
        layout->left[slot] = attend_start(cell % map.width, window.width, map.width);
        layout->top[slot] = attend_start(cell / map.width, window.height, map.height);
    }
    team_sync();
}

/* A pair is one slot and one cell of its window, numbered slot * seen + place. */
struct attend_pair {
    int slot, x, y;
};

KERNEL struct attend_pair attend_pair(const struct attend_layout *layout, int index)
{
    int slot = index / layout->seen, place = index % layout->seen;
    struct attend_pair pair = {slot, layout->left[slot] + place % layout->window.width,
                               layout->top[slot] + place / layout->window.width};
    return pair;
}

/* The pair of `slot` and a cell, or -1 if it does not see that cell. */
KERNEL int attend_index(const struct attend_layout *layout, int slot, int x, int y)
{
    x -= layout->left[slot];
    y -= layout->top[slot];
    bool inside = ((unsigned)x < (unsigned)layout->window.width) &
                  ((unsigned)y < (unsigned)layout->window.height);
    return inside ? slot * layout->seen + y * layout->window.width + x : -1;
}

/* Lists the pairs that share this pair's cell. Returns 0 unless it is the first of them, so that
 * each cell is handled once. */
KERNEL int attend_rivals(const struct attend_layout *layout, struct attend_pair pair, int *rivals)
{
    int count = 0;
    for (int slot = 0; slot < layout->slots; slot++) {
        rivals[count] = attend_index(layout, slot, pair.x, pair.y);
        count += rivals[count] >= 0;
    }
    return rivals[0] >= pair.slot * layout->seen ? count : 0;
}

/* Sums one run of channels over a slot's window, weighting each cell by its pair's entry. */
KERNEL void attend_gather(const struct attend_layout *layout, const nn_value *features, int slot,
                          const float *weights, float sums[TEAM_LANES])
{
    int channels = layout->map.channels;
    weights += slot * layout->seen;
    for (int c = 0; c < TEAM_LANES; c++)
        sums[c] = 0;
    for (int y = 0; y < layout->window.height; y++) {
        const nn_value *row =
            features +
            ((layout->top[slot] + y) * layout->map.width + layout->left[slot]) * channels;
        for (int x = 0; x < layout->window.width; x++) {
            float weight = *weights++;
            SIMD
            for (int c = 0; c < TEAM_LANES; c++)
                sums[c] += weight * (float)row[x * channels + c];
        }
    }
}

KERNEL void attend_logits(const struct nn_call *call, const struct attend_layout *layout,
                          float *logits)
{
    struct nn_shape map = layout->map;
    float scale = 1 / sqrtf((float)map.channels), spread = call->op->attend.spread;
    TEAM_FOR (index, layout->slots * layout->seen) {
        struct attend_pair pair = attend_pair(layout, index);
        float logit =
            scale * value_dot(call->in[1].values + pair.slot * map.channels,
                              call->in[0].values + (pair.y * map.width + pair.x) * map.channels,
                              map.channels);
        if (call->in[2].exact) {
            const float *anchor = call->in[2].exact + pair.slot * ANCHOR_COLUMNS;
            float dx = (float)pair.x + 0.5f - anchor[ANCHOR_X] * (float)map.width;
            float dy = (float)pair.y + 0.5f - anchor[ANCHOR_Y] * (float)map.height;
            logit -= (dx * dx + dy * dy) / (2 * spread * spread);
        }
        logits[index] = logit;
    }
    team_sync();
}

KERNEL void attend_forward(const struct nn_call *call)
{
    TEAM_SHARED struct attend_layout layout;
    attend_lay_out(call, &layout);
    int pairs = layout.slots * layout.seen, channels = layout.map.channels;
    float *attention = call->out[1].exact, *logits = call->out[2].exact, *totals = logits + pairs;
    attend_logits(call, &layout, logits);

    TEAM_FOR (index, pairs) {
        int rivals[NN_MAX_SLOTS + 1];
        int count = attend_rivals(&layout, attend_pair(&layout, index), rivals);
        if (count == 0)
            continue;
        float top = call->in[2].exact ? 0 : -FLT_MAX;
        for (int i = 0; i < count; i++)
            top = logits[rivals[i]] > top ? logits[rivals[i]] : top;
        float sum = call->in[2].exact ? team_exp(-top) : 0;
        for (int i = 0; i < count; i++)
            sum += attention[rivals[i]] = team_exp(logits[rivals[i]] - top);
        for (int i = 0; i < count; i++)
            attention[rivals[i]] /= sum;
    }
    team_sync();
    TEAM_FOR (slot, layout.slots) {
        float total = 0;
        SIMD_SUM(total)
        for (int place = 0; place < layout.seen; place++)
            total += attention[slot * layout.seen + place];
        totals[slot] = total + ATTEND_EPSILON;
    }
    team_sync();
    TEAM_FOR (run, layout.slots * channels / TEAM_LANES) {
        int first = run * TEAM_LANES, slot = first / channels;
        float sums[TEAM_LANES];
        attend_gather(&layout, call->in[0].values + first % channels, slot, attention, sums);
        for (int c = 0; c < TEAM_LANES; c++)
            call->out[0].values[first + c] = (nn_value)(sums[c] / totals[slot]);
    }
}

KERNEL void attend_backward(const struct nn_call *call)
{
    TEAM_SHARED struct attend_layout layout;
    TEAM_SHARED float baseline[NN_MAX_SLOTS];
    attend_lay_out(call, &layout);
    int pairs = layout.slots * layout.seen, channels = layout.map.channels;
    const nn_value *features = call->in[0].values, *d_updates = call->out[0].gradient;
    const float *attention = call->out[1].exact, *totals = call->out[2].exact + pairs;
    float *slope = call->out[2].exact, scale = 1 / sqrtf((float)channels);

    TEAM_FOR (slot, layout.slots)
        baseline[slot] =
            value_dot(d_updates + slot * channels, call->out[0].values + slot * channels, channels);
    team_sync();
    TEAM_FOR (index, pairs) { /* the gradient of the attention */
        struct attend_pair pair = attend_pair(&layout, index);
        const nn_value *feature = features + (pair.y * layout.map.width + pair.x) * channels;
        slope[index] =
            (value_dot(d_updates + pair.slot * channels, feature, channels) - baseline[pair.slot]) /
            totals[pair.slot];
    }
    team_sync();
    TEAM_FOR (index, pairs) { /* through the softmax, and on to the cell's features */
        int rivals[NN_MAX_SLOTS + 1];
        struct attend_pair pair = attend_pair(&layout, index);
        int count = attend_rivals(&layout, pair, rivals);
        nn_value *d_feature =
            call->in[0].gradient + (pair.y * layout.map.width + pair.x) * channels;
        float mean = 0;
        for (int i = 0; i < count; i++)
            mean += attention[rivals[i]] * slope[rivals[i]];
        for (int i = 0; i < count; i++) {
            int rival = rivals[i], slot = rival / layout.seen;
            float d_logit = slope[rival] = scale * attention[rival] * (slope[rival] - mean);
            float share = attention[rival] / totals[slot];
            const nn_value *query = call->in[1].values + slot * channels;
            const nn_value *d_update = d_updates + slot * channels;
            SIMD
            for (int c = 0; c < channels; c++)
                value_add(d_feature + c, d_logit * (float)query[c] + share * (float)d_update[c]);
        }
    }
    team_sync();
    TEAM_FOR (run, layout.slots * channels / TEAM_LANES) {
        int first = run * TEAM_LANES;
        float sums[TEAM_LANES];
        attend_gather(&layout, features + first % channels, first / channels, slope, sums);
        for (int c = 0; c < TEAM_LANES; c++)
            value_add(call->in[1].gradient + first + c, sums[c]);
    }
}

#endif
