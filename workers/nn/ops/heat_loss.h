/* Teaches the heat map: each cell's logit follows a Gaussian of its distance to the nearest object,
 * and the cells near an object point at its centre. Summed over cells, over HEAT_OBJECTS. */
#ifndef WORKERS_NN_OPS_HEAT_LOSS_H
#define WORKERS_NN_OPS_HEAT_LOSS_H

#include "workers/nn/ops/pick.h"

#define HEAT_PRIOR (-4.0f) /* added to every logit: most cells are empty */
#define HEAT_REACH 2.0f    /* in cells: how far from an object a cell must point at it */
#define HEAT_KNEE 0.1f     /* in cells: where the error of pointing turns from square to linear */
#define HEAT_OBJECTS 10.0f

KERNEL void heat_loss(const struct nn_call *call)
{
    const struct nn_sample *sample = call->sample;
    if (sample->label_weight == 0)
        return;
    struct nn_shape map = call->in[0].shape;
    int width = nn_target_width(call->heads);
    float weight = call->op->heat.weight * sample->label_weight, spread = call->op->heat.spread;
    float slope = weight * sample->weight / HEAT_OBJECTS, loss = 0;
    TEAM_FOR (cell, nn_rows(map)) {
        int row = cell / map.width, column = cell % map.width;
        float nearest = 1e4f, way[2] = {0, 0};
        bool certain = true;
        for (int t = 0; t < sample->target_count; t++) {
            const float *target = call->targets + t * width;
            float dx = target[0] * (float)map.width - ((float)column + 0.5f);
            float dy = target[1] * (float)map.height - ((float)row + 0.5f);
            if (dx * dx + dy * dy < nearest) {
                nearest = dx * dx + dy * dy;
                way[0] = dx;
                way[1] = dy;
                certain = target[NN_HEAD_PRESENCE * call->heads->stride] > 0;
            }
        }
        bool near = nearest < HEAT_REACH * HEAT_REACH;
        if (near && !certain)
            continue;
        const nn_value *vote = call->in[0].values + cell * HEAT_CHANNELS;
        nn_value *gradient = call->in[0].gradient + cell * HEAT_CHANNELS;
        float heat = near ? team_exp(-nearest / (2 * spread * spread)) : 0;
        float logit = (float)vote[HEAT_LOGIT] + HEAT_PRIOR;
        loss += team_logistic_loss(logit, heat);
        value_add(gradient + HEAT_LOGIT, slope * (team_sigmoid(logit) - heat));
        for (int axis = 0; near && axis < 2; axis++) {
            float miss = (float)vote[HEAT_DX + axis] - way[axis], stress = heat + 0.1f;
            float length = sqrtf(miss * miss + HEAT_KNEE * HEAT_KNEE);
            loss += stress * (length - HEAT_KNEE);
            value_add(gradient + HEAT_DX + axis, slope * stress * miss / length);
        }
    }
    team_add_loss(call, NN_LOSS_HEAT, loss / HEAT_OBJECTS, weight);
}

#endif
