/* The two ends of a spatial broadcast decoder: spreading each slot over a plane, and mixing the
 * decoded planes into a picture that is compared with the view. */
#ifndef WORKERS_NN_OPS_DECODE_H
#define WORKERS_NN_OPS_DECODE_H

#include "workers/nn/ops/pick.h"
#include "workers/nn/ops/source.h"

/* A decoded cell is a colour and the logit of its mask. */
enum { DECODED_MASK = 3, DECODED_CHANNELS };

/* Each cell gets the slot's code, with its way from the anchor (or from the middle of the image)
 * added to the first two channels, in quarters of the image. */
KERNEL void broadcast_forward(const struct nn_call *call)
{
    struct nn_shape planes = call->out[0].shape;
    int channels = planes.channels;
    const float *anchors = call->in[1].exact;
    TEAM_FOR (line, planes.planes * planes.height) {
        int slot = line / planes.height;
        const nn_value *code = call->in[0].values + slot * channels;
        float origin_x = anchors ? anchors[slot * ANCHOR_COLUMNS + ANCHOR_X] : 0.5f;
        float origin_y = anchors ? anchors[slot * ANCHOR_COLUMNS + ANCHOR_Y] : 0.5f;
        float dy = ((float)(line % planes.height) + 0.5f) / (float)planes.height - origin_y;
        for (int x = 0; x < planes.width; x++) {
            nn_value *out = call->out[0].values + (line * planes.width + x) * channels;
            float dx = ((float)x + 0.5f) / (float)planes.width - origin_x;
            SIMD
            for (int c = 0; c < channels; c++)
                out[c] = (nn_value)((float)code[c] + 4 * (c == 0 ? dx : c == 1 ? dy : 0));
        }
    }
}

KERNEL void broadcast_backward(const struct nn_call *call)
{
    struct nn_shape planes = call->out[0].shape;
    int cells = planes.height * planes.width, channels = planes.channels;
    TEAM_FOR (run, planes.planes * channels / TEAM_LANES) {
        int first = run * TEAM_LANES;
        const nn_value *d =
            call->out[0].gradient + first / channels * cells * channels + first % channels;
        float sums[TEAM_LANES] = {0};
        for (int cell = 0; cell < cells; cell++) {
            SIMD
            for (int c = 0; c < TEAM_LANES; c++)
                sums[c] += (float)d[cell * channels + c];
        }
        for (int c = 0; c < TEAM_LANES; c++)
            value_add(call->in[0].gradient + first + c, sums[c]);
    }
}

/* The colour that a decoded cell should have: the mean of 2 x 2 evenly spread pixels of its part
 * of the view. */
KERNEL void image_target(const struct nn_call *call, int cell, float colour[3])
{
    struct nn_shape planes = call->in[0].shape, view = call->in[1].shape;
    int fold = call->op->image.fold;
    colour[0] = colour[1] = colour[2] = 0;
    for (int corner = 0; corner < 4; corner++) {
        int x = (cell % planes.width * 4 + 1 + corner % 2 * 2) * view.width * fold;
        int y = (cell / planes.width * 4 + 1 + corner / 2 * 2) * view.height * fold;
        const nn_value *pixel =
            call->in[1].values +
            view_offset(x / (4 * planes.width), y / (4 * planes.height), fold, view);
        for (int c = 0; c < 3; c++)
            colour[c] += 0.25f * (float)pixel[c];
    }
}

/* The mean squared error of the mixture whose masks are a softmax over the slots. */
KERNEL void image_loss(const struct nn_call *call)
{
    struct nn_shape planes = call->in[0].shape;
    int cells = planes.height * planes.width, stride = cells * DECODED_CHANNELS;
    float share = 1 / (3 * (float)cells), squares = 0;
    float slope = 2 * share * call->op->image.weight * call->sample->weight;
    TEAM_FOR (cell, cells) {
        const nn_value *decoded = call->in[0].values + cell * DECODED_CHANNELS;
        nn_value *gradient = call->in[0].gradient + cell * DECODED_CHANNELS;
        float masks[NN_MAX_SLOTS], top = -FLT_MAX, sum = 0, mixed[3] = {0}, miss[3];
        for (int k = 0; k < planes.planes; k++) {
            masks[k] = (float)decoded[k * stride + DECODED_MASK];
            top = masks[k] > top ? masks[k] : top;
        }
        SIMD_SUM(sum)
        for (int k = 0; k < planes.planes; k++)
            sum += masks[k] = team_exp(masks[k] - top);
        for (int k = 0; k < planes.planes; k++) {
            masks[k] /= sum;
            for (int c = 0; c < 3; c++)
                mixed[c] += masks[k] * (float)decoded[k * stride + c];
        }
        image_target(call, cell, miss);
        for (int c = 0; c < 3; c++) {
            miss[c] = mixed[c] - miss[c];
            squares += miss[c] * miss[c];
        }
        for (int k = 0; k < planes.planes; k++) {
            float d_mask = 0;
            for (int c = 0; c < 3; c++) {
                float d = slope * miss[c] * masks[k];
                value_add(gradient + k * stride + c, d);
                d_mask += d * ((float)decoded[k * stride + c] - mixed[c]);
            }
            value_add(gradient + k * stride + DECODED_MASK, d_mask);
        }
    }
    team_add_loss(call, NN_LOSS_IMAGE, squares * share, call->op->image.weight);
}

#endif
