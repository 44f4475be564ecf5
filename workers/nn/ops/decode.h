/* The two ends of a spatial broadcast decoder: spreading each slot over a plane, and mixing the
 * decoded planes into a picture that is compared with the view. */
#ifndef WORKERS_NN_OPS_DECODE_H
#define WORKERS_NN_OPS_DECODE_H

#include "workers/nn/ops/pick.h"
#include "workers/nn/ops/source.h"

/* For pixels: a colour, then the logit of the mask. */
enum { DECODED_CHANNELS = 4 };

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

/* Where a decoded cell's target is: 2 x 2 evenly spread pixels of its part of the view, to be
 * averaged, or its own cell of a map of features. */
KERNEL void image_targets(const struct nn_call *call, int cell, const nn_value *corners[4])
{
    struct nn_shape planes = call->in[0].shape, view = call->in[1].shape;
    int fold = call->op->image.fold;
    for (int corner = 0; corner < 4; corner++) {
        int x = (cell % planes.width * 4 + 1 + corner % 2 * 2) * view.width * fold;
        int y = (cell / planes.width * 4 + 1 + corner / 2 * 2) * view.height * fold;
        corners[corner] =
            call->in[1].values +
            (fold ? view_offset(x / (4 * planes.width), y / (4 * planes.height), fold, view)
                  : cell * view.channels);
    }
}

/* The mean squared error of the mixture whose masks are a softmax over the slots. A decoded cell
 * is the target's channels, then the logit of its mask. */
KERNEL void image_loss(const struct nn_call *call)
{
    struct nn_shape planes = call->in[0].shape;
    int cells = planes.height * planes.width, stride = cells * planes.channels;
    int channels = call->op->image.fold ? 3 : call->in[1].shape.channels;
    float share = 1 / (float)(channels * cells), squares = 0;
    float slope = 2 * share * call->op->image.weight * call->sample->weight;
    TEAM_FOR (cell, cells) {
        const nn_value *decoded = call->in[0].values + cell * planes.channels, *corners[4];
        nn_value *gradient = call->in[0].gradient + cell * planes.channels;
        float masks[NN_MAX_SLOTS], d_masks[NN_MAX_SLOTS], top = -FLT_MAX, sum = 0;
        for (int k = 0; k < planes.planes; k++) {
            masks[k] = (float)decoded[k * stride + channels];
            top = masks[k] > top ? masks[k] : top;
            d_masks[k] = 0;
        }
        SIMD_SUM(sum)
        for (int k = 0; k < planes.planes; k++)
            sum += masks[k] = team_exp(masks[k] - top);
        for (int k = 0; k < planes.planes; k++)
            masks[k] /= sum;
        image_targets(call, cell, corners);
        for (int c = 0; c < channels; c++) {
            float mixed = 0, miss = 0;
            for (int k = 0; k < planes.planes; k++)
                mixed += masks[k] * (float)decoded[k * stride + c];
            for (int corner = 0; corner < 4; corner++)
                miss += 0.25f * (mixed - (float)corners[corner][c]);
            squares += miss * miss;
            for (int k = 0; k < planes.planes; k++) {
                float d = slope * miss * masks[k];
                value_add(gradient + k * stride + c, d);
                d_masks[k] += d * ((float)decoded[k * stride + c] - mixed);
            }
        }
        for (int k = 0; k < planes.planes; k++)
            value_add(gradient + k * stride + channels, d_masks[k]);
    }
    team_add_loss(call, NN_LOSS_IMAGE, squares * share, call->op->image.weight);
}

#endif
