/* The loss on one concept, and the operation that applies it to the concepts of a whole image. */
#ifndef WORKERS_NN_OPS_CONCEPT_LOSS_H
#define WORKERS_NN_OPS_CONCEPT_LOSS_H

#include <float.h>

#include "workers/nn/ops/team.h"

/* The target of a numeric concept: the standardised number, and 1 if it is known. */
enum { NUMBER_VALUE, NUMBER_KNOWN };

/* The softmax of a head is team_exp(logit - the value returned). */
KERNEL float concept_normaliser(const nn_value *logits, int count)
{
    float top = -FLT_MAX, sum = 0;
    for (int i = 0; i < count; i++)
        top = (float)logits[i] > top ? (float)logits[i] : top;
    for (int i = 0; i < count; i++)
        sum += team_exp((float)logits[i] - top);
    return top + logf(sum);
}

/* Each of these three returns the loss and adds `slope` times its gradient. */
KERNEL float number_loss(const nn_value *predicted, const float *target, float slope,
                         nn_value *gradient)
{
    float miss = (float)predicted[0] - target[NUMBER_VALUE];
    float clipped = miss < -1 ? -1 : miss > 1 ? 1 : miss; /* Huber */
    value_add(gradient, slope * target[NUMBER_KNOWN] * clipped);
    return target[NUMBER_KNOWN] * clipped * (miss - clipped / 2);
}

/* The target's sum is its weight. Probabilities differ by at most 1, where the Huber loss is half
 * the square. */
KERNEL float category_loss(struct nn_concept_loss how, const nn_value *logits, const float *target,
                           int count, float slope, nn_value *gradient)
{
    float normaliser = concept_normaliser(logits, count), weight = 0, loss = 0, pull = 0;
    for (int i = 0; i < count; i++)
        weight += target[i];
    if (weight == 0)
        return 0;
    for (int i = 0; how.huber && i < count; i++) {
        float p = team_exp((float)logits[i] - normaliser);
        pull += p * (p - target[i] / weight);
    }
    for (int i = 0; i < count; i++) {
        float log_p = (float)logits[i] - normaliser, p = team_exp(log_p),
              wanted = target[i] / weight;
        if (how.huber) {
            loss += 0.5f * (p - wanted) * (p - wanted);
            value_add(gradient + i, slope * weight * p * (p - wanted - pull));
        } else {
            wanted += how.smoothing * (1 / (float)count - wanted);
            loss -= wanted * log_p;
            value_add(gradient + i, slope * weight * (p - wanted));
        }
    }
    return weight * loss;
}

/* Takes whole rows. */
KERNEL float concept_loss(struct nn_concept_loss how, const struct nn_heads *heads, int head,
                          const nn_value *predicted, const float *target, float slope,
                          nn_value *gradient)
{
    int first = head * heads->stride;
    if (heads->widths[head] == NN_NUMERIC)
        return number_loss(predicted + first, target + first, slope, gradient + first);
    return category_loss(how, predicted + first, target + first, heads->widths[head], slope,
                         gradient + first);
}

KERNEL void whole_loss(const struct nn_call *call)
{
    const struct nn_op *op = call->op;
    float loss = 0;
    TEAM_FOR (head, op->whole.heads.count)
        loss += concept_loss(op->whole.how, &op->whole.heads, head, call->in[0].values,
                             call->targets + op->whole.first,
                             op->whole.weight * call->sample->weight, call->in[0].gradient);
    team_add_loss(call, NN_LOSS_CONCEPTS, loss, op->whole.weight);
}

#endif
