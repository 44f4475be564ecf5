/* The variational step: draws each slot's latent, and charges its KL divergence from N(0, 1),
 * summed over the latent and averaged over the slots. Inference takes the mean. */
#ifndef WORKERS_NN_OPS_LATENT_H
#define WORKERS_NN_OPS_LATENT_H

#include "workers/nn/ops/source.h"

/* Added to the predicted log variance, so that training starts with little noise. */
#define LATENT_LOG_VARIANCE (-4.0f)

KERNEL void latent_forward(const struct nn_call *call)
{
    int latent = call->op->sample.latent;
    float divergence = 0;
    TEAM_FOR (i, nn_size(call->out[0].shape)) {
        const nn_value *moments = call->in[0].values + i + i / latent * latent;
        float drawn = (float)moments[0];
        if (call->training) {
            float log_variance = (float)moments[latent] + LATENT_LOG_VARIANCE;
            float deviation = team_exp(0.5f * log_variance);
            divergence += 0.5f * (drawn * drawn + deviation * deviation - 1 - log_variance);
            drawn += deviation * noise_at(call, i);
        }
        call->out[0].values[i] = (nn_value)drawn;
    }
    if (call->training)
        team_add_loss(call, NN_LOSS_KL, divergence / (float)nn_rows(call->out[0].shape),
                      call->sample->kl_weight);
}

KERNEL void latent_backward(const struct nn_call *call)
{
    int latent = call->op->sample.latent;
    float weight =
        call->sample->weight * call->sample->kl_weight / (float)nn_rows(call->out[0].shape);
    TEAM_FOR (i, nn_size(call->out[0].shape)) {
        int at = i + i / latent * latent;
        float d = (float)call->out[0].gradient[i];
        float deviation =
            team_exp(0.5f * ((float)call->in[0].values[at + latent] + LATENT_LOG_VARIANCE));
        value_add(call->in[0].gradient + at, d + weight * (float)call->in[0].values[at]);
        value_add(call->in[0].gradient + at + latent,
                  0.5f *
                      (d * deviation * noise_at(call, i) + weight * (deviation * deviation - 1)));
    }
}

#endif
