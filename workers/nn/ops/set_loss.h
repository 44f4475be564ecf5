/* The supervised terms: slots are matched to targets by the Hungarian method, then charged for
 * position, presence and concepts. Each term is a mean over the slots. */
#ifndef WORKERS_NN_OPS_SET_LOSS_H
#define WORKERS_NN_OPS_SET_LOSS_H

#include "base/assignment.h"
#include "workers/nn/ops/concept_loss.h"
#include "workers/nn/ops/pick.h"

/* The most that a target pays for a match, and what it pays for having none. */
#define SET_UNMATCHED 1000.0f

/* How far a slot's predicted centre is from `target` along an axis, in the units of the head. */
KERNEL float set_miss(const struct nn_call *call, int slot, const float *target, int axis)
{
    float origin = call->in[1].exact ? call->in[1].exact[slot * ANCHOR_COLUMNS + axis] : 0.5f;
    return (float)call->in[0].values[slot * call->in[0].shape.channels + axis] +
           (origin - target[axis]) * call->op->set.cells[axis];
}

/* Distance, plus how unlikely the slot finds the target's presence and concepts. */
KERNEL float set_cost(const struct nn_call *call, int slot, const float *target)
{
    const struct nn_heads *heads = call->heads;
    const nn_value *row = call->in[0].values + slot * call->in[0].shape.channels;
    float dx = set_miss(call, slot, target, 0), dy = set_miss(call, slot, target, 1);
    float cost = sqrtf(dx * dx + dy * dy);
    if (!(cost < call->op->set.gate))
        return SET_UNMATCHED;
    cost += 1 - team_sigmoid((float)row[NN_HEAD_PRESENCE * heads->stride]);
    for (int head = NN_HEAD_FIRST_CONCEPT; head < heads->count; head++) {
        if (heads->widths[head] == NN_NUMERIC)
            continue;
        int first = head * heads->stride;
        float normaliser = concept_normaliser(row + first, heads->widths[head]);
        for (int i = first; i < first + heads->widths[head]; i++)
            if (target[i] > 0)
                cost += 0.5f * target[i] * (1 - team_exp((float)row[i] - normaliser));
    }
    return cost < SET_UNMATCHED ? cost : SET_UNMATCHED;
}

/* Stores each slot's target, or -1. */
KERNEL void set_match(const struct nn_call *call)
{
    TEAM_SHARED float costs[ASSIGNMENT_MAX * ASSIGNMENT_MAX];
    TEAM_SHARED struct assignment assignment;
    int slots = call->in[0].shape.width, targets = call->sample->target_count;
    int columns = slots > targets ? slots : targets, width = nn_target_width(call->heads);
    TEAM_FOR (i, targets * columns)
        costs[i] = i % columns < slots
                       ? set_cost(call, i % columns, call->targets + i / columns * width)
                       : SET_UNMATCHED;
    team_sync();
    team_assign(costs, targets, columns, &assignment);
    team_sync();
    TEAM_FOR (slot, slots) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): columns >= slots
        int target = assignment.row_of[slot];
        bool matched = target >= 0 && costs[target * columns + slot] < SET_UNMATCHED;
        call->out[0].exact[slot] = matched ? (float)target : -1.0f;
    }
    team_sync();
}

KERNEL void set_loss(const struct nn_call *call)
{
    const struct nn_heads *heads = call->heads;
    const struct nn_op *op = call->op;
    float weight = call->sample->label_weight;
    if (weight == 0)
        return;
    set_match(call);
    int slots = call->in[0].shape.width, width = nn_target_width(heads);
    float share = 1 / (float)slots, slope = share * weight * call->sample->weight;
    struct nn_concept_loss how = {op->set.smoothing, op->set.huber};
    float position = 0, presence = 0, concepts = 0;
    TEAM_FOR (item, slots * heads->count) {
        int slot = item % slots, head = item / slots, first = head * heads->stride;
        int match = (int)call->out[0].exact[slot];
        const float *target = match < 0 ? NULL : call->targets + match * width;
        const nn_value *logits = call->in[0].values + slot * width + first;
        nn_value *gradient = call->in[0].gradient + slot * width + first;
        if (target && target[NN_HEAD_PRESENCE * heads->stride] == 0)
            continue;
        if (head == NN_HEAD_PRESENCE) {
            float wanted = target ? 1.0f : 0.0f;
            presence += team_logistic_loss((float)logits[0], wanted);
            value_add(gradient,
                      slope * op->set.presence * (team_sigmoid((float)logits[0]) - wanted));
        } else if (target && head == NN_HEAD_POSITION) {
            for (int axis = 0; axis < 2; axis++) {
                float miss = set_miss(call, slot, target, axis);
                position += miss * miss;
                value_add(gradient + axis, slope * op->set.position * 2 * miss);
            }
        } else if (target) {
            concepts += concept_loss(how, heads, head, logits - first, target,
                                     slope * op->set.concepts, gradient - first);
        }
    }
    team_add_loss(call, NN_LOSS_POSITION, position * share, weight * op->set.position);
    team_add_loss(call, NN_LOSS_PRESENCE, presence * share, weight * op->set.presence);
    team_add_loss(call, NN_LOSS_CONCEPTS, concepts * share, weight * op->set.concepts);
}

#endif
