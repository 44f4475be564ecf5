/* Normalisation and broadcasting (ops/norm.h, ops/decode.h) with neighbouring threads on
 * neighbouring channels, eight each. The portable kernels give a thread a whole row, which a GPU
 * reads slowly. Channels must be a multiple of eight. */
#ifndef WORKERS_NN_CUDA_ROWS_CUH
#define WORKERS_NN_CUDA_ROWS_CUH

#include "workers/nn/ops/decode.h"
#include "workers/nn/ops/norm.h"

enum { OCTET = 8, ROW_LANES = 8 };

struct octet {
    float at[OCTET];
};

#define EACH_OF_OCTET(c) UNROLL for (int c = 0; c < OCTET; c++)

DEVICE octet load_octet(const nn_value *from)
{
    uint4 words = *(const uint4 *)from;
    octet values;
    unpack_tile({{words.x, words.y, words.z, words.w}}, values.at);
    return values;
}

DEVICE void store_octet(nn_value *to, const octet &values)
{
    tile packed = pack_tile(values.at);
    *(uint4 *)to = {packed.quarters[0], packed.quarters[1], packed.quarters[2], packed.quarters[3]};
}

/* Shares the rows out to groups of ROW_LANES threads. A group past the end has no channels, but
 * still takes part in its warp's sums. */
template <typename Work> DEVICE void for_each_row(nn_shape shape, Work work)
{
    int rows = nn_rows(shape), lane_channel = threadIdx.x % ROW_LANES * OCTET;
    for (int first = warp_index() * (GPU_WARP / ROW_LANES); first < rows;
         first += GPU_CHAIN_THREADS / ROW_LANES) {
        int row = first + lane_index() / ROW_LANES;
        work(row, row * shape.channels + lane_channel, row < rows ? (row + 1) * shape.channels : 0);
    }
}

DEVICE void rows_norm_forward(const nn_call *call)
{
    const nn_value *x = call->in[0].values;
    float share = 1 / (float)call->in[0].shape.channels;
    for_each_row(call->in[0].shape, [&](int row, int first, int end) {
        float mean = 0, squares = 0;
        for (int i = first; i < end; i += ROW_LANES * OCTET) {
            octet values = load_octet(x + i);
            EACH_OF_OCTET(c) mean += values.at[c];
        }
        mean = lanes_sum<1, ROW_LANES>(mean) * share;
        for (int i = first; i < end; i += ROW_LANES * OCTET) {
            octet values = load_octet(x + i);
            EACH_OF_OCTET(c) squares += (values.at[c] - mean) * (values.at[c] - mean);
        }
        float scale = rsqrtf(lanes_sum<1, ROW_LANES>(squares) * share + 1e-5f);
        for (int i = first; i < end; i += ROW_LANES * OCTET) {
            octet values = load_octet(x + i);
            EACH_OF_OCTET(c) values.at[c] = (values.at[c] - mean) * scale;
            store_octet(call->out[0].values + i, values);
        }
        if (end > 0 && threadIdx.x % ROW_LANES == 0)
            call->out[1].exact[row] = scale;
    });
}

DEVICE void rows_norm_backward(const nn_call *call)
{
    const nn_port &out = call->out[0];
    float share = 1 / (float)out.shape.channels;
    for_each_row(out.shape, [&](int row, int first, int end) {
        float mean = 0, along = 0, scale = end > 0 ? call->out[1].exact[row] : 0;
        for (int i = first; i < end; i += ROW_LANES * OCTET) {
            octet y = load_octet(out.values + i), dy = load_octet(out.gradient + i);
            EACH_OF_OCTET(c) mean += dy.at[c];
            EACH_OF_OCTET(c) along += dy.at[c] * y.at[c];
        }
        mean = lanes_sum<1, ROW_LANES>(mean) * share;
        along = lanes_sum<1, ROW_LANES>(along) * share;
        for (int i = first; i < end; i += ROW_LANES * OCTET) {
            octet y = load_octet(out.values + i), dy = load_octet(out.gradient + i);
            octet dx = load_octet(call->in[0].gradient + i);
            EACH_OF_OCTET(c) dx.at[c] += scale * (dy.at[c] - mean - along * y.at[c]);
            store_octet(call->in[0].gradient + i, dx);
        }
    });
}

/* In both directions a warp takes one slot's run of up to GPU_WARP octets over the whole plane,
 * with `width` lanes (a power of two) to a cell. */
template <typename Work> DEVICE void for_each_code(nn_shape planes, Work work)
{
    int octets = planes.channels / OCTET, width = min(octets & -octets, (int)GPU_WARP);
    int runs = octets / width;
    for (int item = warp_index(); item < planes.planes * runs; item += GPU_CHAIN_THREADS / GPU_WARP)
        work(item / runs, (item % runs * width + lane_index() % width) * OCTET, width);
}

DEVICE void rows_broadcast_forward(const nn_call *call)
{
    nn_shape planes = call->out[0].shape;
    int cells = planes.height * planes.width;
    const float *anchors = call->in[1].exact;
    float across = 1 / (float)planes.width, down = 1 / (float)planes.height;
    for_each_code(planes, [&](int slot, int channel, int width) {
        octet code = load_octet(call->in[0].values + slot * planes.channels + channel);
        float origin_x = anchors ? anchors[slot * ANCHOR_COLUMNS + ANCHOR_X] : 0.5f;
        float origin_y = anchors ? anchors[slot * ANCHOR_COLUMNS + ANCHOR_Y] : 0.5f;
        float mark = channel == 0 ? 4 : 0;
        nn_value *out = call->out[0].values + slot * cells * planes.channels + channel;
        for (int cell = lane_index() / width; cell < cells; cell += GPU_WARP / width) {
            float lines = ((float)cell + 0.5f) * across, y = floorf(lines);
            octet marked = code;
            marked.at[0] += mark * (lines - y - origin_x);
            marked.at[1] += mark * ((y + 0.5f) * down - origin_y);
            store_octet(out + cell * planes.channels, marked);
        }
    });
}

DEVICE void rows_broadcast_backward(const nn_call *call)
{
    nn_shape planes = call->out[0].shape;
    int cells = planes.height * planes.width;
    for_each_code(planes, [&](int slot, int channel, int width) {
        const nn_value *d = call->out[0].gradient + slot * cells * planes.channels + channel;
        nn_value *d_code = call->in[0].gradient + slot * planes.channels + channel;
        octet sums = lane_index() < width ? load_octet(d_code) : octet{};
#pragma unroll 8
        for (int cell = lane_index() / width; cell < cells; cell += GPU_WARP / width) {
            octet terms = load_octet(d + cell * planes.channels);
            EACH_OF_OCTET(c) sums.at[c] += terms.at[c];
        }
        for (int bit = width; bit < GPU_WARP; bit *= 2)
            EACH_OF_OCTET(c) sums.at[c] += __shfl_xor_sync(ALL_LANES, sums.at[c], bit);
        if (lane_index() < width)
            store_octet(d_code, sums);
    });
}

#endif
