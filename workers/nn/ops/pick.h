/* Anchored slots: each starts from the features under one peak of a heat map of object centres.
 *
 * Every cell votes for a centre. The strongest cell is taken, the cells that voted for the same
 * place are struck out, and so on. No gradient passes through the choice.
 */
#ifndef WORKERS_NN_OPS_PICK_H
#define WORKERS_NN_OPS_PICK_H

#include <float.h>

#include "workers/nn/ops/team.h"

/* A cell of the heat map: a logit, and the way from its middle to the centre, in cells. */
enum { HEAT_LOGIT, HEAT_DX, HEAT_DY, HEAT_CHANNELS = 4 };

/* An anchor: the centre as fractions of the image, the cell that voted for it, and its logit. */
enum { ANCHOR_X, ANCHOR_Y, ANCHOR_CELL, ANCHOR_LOGIT, ANCHOR_COLUMNS };

enum { PICK_WORK_ROWS = 3 };

KERNEL void pick_anchors(const struct nn_call *call)
{
    struct nn_shape map = call->in[0].shape;
    int cells = nn_rows(map);
    float *score = call->out[2].exact, *xs = score + cells, *ys = xs + cells;
    float radius = call->op->pick.radius;
    TEAM_FOR (cell, cells) {
        const nn_value *vote = call->in[0].values + cell * HEAT_CHANNELS;
        int row = cell / map.width, column = cell % map.width;
        score[cell] = (float)vote[HEAT_LOGIT];
        xs[cell] = (float)column + 0.5f + (float)vote[HEAT_DX];
        ys[cell] = (float)row + 0.5f + (float)vote[HEAT_DY];
    }
    for (int slot = 0; slot < call->out[0].shape.width; slot++) {
        float top = -FLT_MAX;
        int best = 0;
        TEAM_FOR (cell, cells)
            if (score[cell] > top) {
                top = score[cell];
                best = cell;
            }
        best = team_argmax(top, best);
        float x = xs[best], y = ys[best];
        if (team_leads()) {
            float *anchor = call->out[1].exact + slot * ANCHOR_COLUMNS;
            anchor[ANCHOR_X] = x / (float)map.width;
            anchor[ANCHOR_Y] = y / (float)map.height;
            anchor[ANCHOR_CELL] = (float)best;
            anchor[ANCHOR_LOGIT] = (float)call->in[0].values[best * HEAT_CHANNELS + HEAT_LOGIT];
        }
        SIMD
        TEAM_FOR (cell, cells) {
            float dx = xs[cell] - x, dy = ys[cell] - y;
            score[cell] = dx * dx + dy * dy <= radius * radius ? -FLT_MAX : score[cell];
        }
    }
    team_sync();
}

KERNEL int anchor_cell(const float *anchors, int slot)
{
    return (int)anchors[slot * ANCHOR_COLUMNS + ANCHOR_CELL];
}

KERNEL void pick_forward(const struct nn_call *call)
{
    int channels = call->out[0].shape.channels;
    pick_anchors(call);
    for (int slot = 0; slot < call->out[0].shape.width; slot++) {
        const nn_value *from =
            call->in[1].values + anchor_cell(call->out[1].exact, slot) * channels;
        TEAM_FOR (c, channels)
            call->out[0].values[slot * channels + c] = from[c];
    }
}

KERNEL void pick_backward(const struct nn_call *call)
{
    int channels = call->out[0].shape.channels;
    for (int slot = 0; slot < call->out[0].shape.width; slot++) {
        nn_value *to = call->in[1].gradient + anchor_cell(call->out[1].exact, slot) * channels;
        SIMD
        TEAM_FOR (c, channels)
            value_add(to + c, (float)call->out[0].gradient[slot * channels + c]);
    }
}

#endif
