/* Slot attention (ops/attend.h) for one thread. Where the portable kernel seeks each cell's rivals,
 * this one sweeps the slots' windows over a scratch map with an entry for each cell. */
#include "workers/nn/ops/attend.h"

#include "workers/nn/cpu/simd/simd.h"

struct attention {
    int slots, seen, channels;
    const float *features;
    int *cells;      /* [slots][seen]: the cell of each pair */
    float *per_cell; /* [cells of the map] */
};

static struct attention lay_out(const struct nn_call *call, struct attend_layout *layout,
                                float *scratch)
{
    attend_lay_out(call, layout);
    struct attention attention = {layout->slots,
                                  layout->seen,
                                  layout->map.channels,
                                  call->in[0].values,
                                  (int *)(scratch + nn_rows(layout->map)),
                                  scratch};
    int *cell = attention.cells, width = layout->map.width;
    struct attend_window window = layout->window;
    for (int slot = 0; slot < attention.slots; slot++)
        for (int y = 0; y < window.height; y++, cell += window.width) {
            int first = (layout->top[slot] + y) * width + layout->left[slot];
            for (int x = 0; x < window.width; x += LANES)
                *(int_vector *)(cell + x) = first + x + vector_lanes();
        }
    return attention;
}

static void fill_cells(struct attention attention, float value)
{
    for (int pair = 0; pair < attention.slots * attention.seen; pair++)
        attention.per_cell[attention.cells[pair]] = value;
}

/* The dot product of `row` with the features of each cell that a slot sees. */
static void project(struct attention attention, int slot, const float *row, float *dots)
{
    const int *cells = attention.cells + slot * attention.seen;
    for (int place = 0; place < attention.seen; place++)
        dots[place] = vector_dot(row, attention.features + cells[place] * attention.channels,
                                 attention.channels);
}

/* One vector of the weighted sum of the features that a slot sees. */
INLINE vector blend(struct attention attention, int slot, const float *weights, int channel)
{
    const int *cells = attention.cells + slot * attention.seen;
    vector sum = {0};
    for (int place = 0; place < attention.seen; place++)
        sum += weights[place] *
               vector_load(attention.features + cells[place] * attention.channels + channel);
    return sum;
}

static void add_bias(const struct nn_call *call, const struct attend_layout *layout, int slot,
                     float *logits)
{
    const float *anchor = call->in[2].exact + slot * ANCHOR_COLUMNS;
    float left = (float)layout->left[slot] + 0.5f - anchor[ANCHOR_X] * (float)layout->map.width;
    float top = (float)layout->top[slot] + 0.5f - anchor[ANCHOR_Y] * (float)layout->map.height;
    float steepness = 1 / (2 * call->op->attend.spread * call->op->attend.spread);
    for (int y = 0; y < layout->window.height; y++)
        for (int x = 0; x < layout->window.width; x++) {
            float dx = left + (float)x, dy = top + (float)y;
            *logits++ -= (dx * dx + dy * dy) * steepness;
        }
}

/* The softmax over the pairs of each cell, and over a background if there is one. `spare` has an
 * entry for each pair. */
static void compete(struct attention attention, const float *logits, bool background, float *shares,
                    float *spare)
{
    int pairs = attention.slots * attention.seen;
    const int *cells = attention.cells;
    float *per_cell = attention.per_cell;
    fill_cells(attention, background ? 0 : -FLT_MAX);
    for (int i = 0; i < pairs; i++)
        per_cell[cells[i]] = MAX(per_cell[cells[i]], logits[i]);
    for (int i = 0; i < pairs; i++)
        spare[i] = per_cell[cells[i]];
    SIMD
    for (int i = 0; i < pairs; i++) {
        shares[i] = team_exp(logits[i] - spare[i]);
        spare[i] = team_exp(-spare[i]);
    }
    for (int i = 0; i < pairs; i++)
        per_cell[cells[i]] = background ? spare[i] : 0;
    for (int i = 0; i < pairs; i++)
        per_cell[cells[i]] += shares[i];
    for (int i = 0; i < pairs; i++)
        shares[i] /= per_cell[cells[i]];
}

void simd_attend_forward(const struct nn_call *call, float *scratch)
{
    struct attend_layout layout;
    struct attention attention = lay_out(call, &layout, scratch);
    int seen = attention.seen, pairs = attention.slots * seen, channels = attention.channels;
    float *shares = call->out[1].exact, *logits = call->out[2].exact, *totals = logits + pairs;
    float scale = 1 / sqrtf((float)channels);
    for (int slot = 0; slot < attention.slots; slot++)
        project(attention, slot, call->in[1].values + slot * channels, logits + slot * seen);
    for (int i = 0; i < pairs; i++)
        logits[i] *= scale;
    for (int slot = 0; call->in[2].exact && slot < attention.slots; slot++)
        add_bias(call, &layout, slot, logits + slot * seen);
    compete(attention, logits, call->in[2].exact, shares, (float *)(attention.cells + pairs));
    for (int slot = 0; slot < attention.slots; slot++) {
        totals[slot] = vector_total(shares + slot * seen, seen) + ATTEND_EPSILON;
        for (int c = 0; c < channels; c += LANES)
            vector_store(call->out[0].values + slot * channels + c,
                         blend(attention, slot, shares + slot * seen, c) / totals[slot]);
    }
}

/* Hands on the gradients of one slot's logits and of its update. */
static void spread_slot(const struct nn_call *call, struct attention attention, int slot,
                        const float *slopes, float total)
{
    int channels = attention.channels;
    const int *cells = attention.cells + slot * attention.seen;
    const float *shares = call->out[1].exact + slot * attention.seen;
    for (int c = 0, at = slot * channels; c < channels; c += LANES, at += LANES) {
        vector query = vector_load(call->in[1].values + at);
        vector d_update = vector_load(call->out[0].gradient + at) / total;
        float *d_features = call->in[0].gradient + c;
        for (int place = 0; place < attention.seen; place++)
            vector_add(d_features + cells[place] * channels,
                       slopes[place] * query + shares[place] * d_update);
        vector_add(call->in[1].gradient + at, blend(attention, slot, slopes, c));
    }
}

void simd_attend_backward(const struct nn_call *call, float *scratch)
{
    struct attend_layout layout;
    struct attention attention = lay_out(call, &layout, scratch);
    int seen = attention.seen, pairs = attention.slots * seen, channels = attention.channels;
    const float *shares = call->out[1].exact, *totals = call->out[2].exact + pairs;
    float *slopes = call->out[2].exact, scale = 1 / sqrtf((float)channels);
    fill_cells(attention, 0);
    for (int slot = 0; slot < attention.slots; slot++) {
        const float *d_update = call->out[0].gradient + slot * channels;
        float baseline = vector_dot(d_update, call->out[0].values + slot * channels, channels);
        float inverse = 1 / totals[slot];
        project(attention, slot, d_update, slopes + slot * seen);
        for (int i = slot * seen; i < (slot + 1) * seen; i++) {
            slopes[i] = (slopes[i] - baseline) * inverse;
            attention.per_cell[attention.cells[i]] += shares[i] * slopes[i];
        }
    }
    for (int i = 0; i < pairs; i++)
        slopes[i] = scale * shares[i] * (slopes[i] - attention.per_cell[attention.cells[i]]);
    for (int slot = 0; slot < attention.slots; slot++)
        spread_slot(call, attention, slot, slopes + slot * seen, totals[slot]);
}
