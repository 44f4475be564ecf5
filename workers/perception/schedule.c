#include "workers/perception/schedule.h"

#define BETA1 0.9
#define BETA2 0.99
#define MUON_BETA 0.9
#define WARM_UP_STEPS 50.0
#define WARM_UP_SHARE 0.05 /* ends the warm-up sooner in a very short run */
#define HOLD_SHARE 0.2     /* the rates start to fall here */

struct nn_update schedule_update(const struct recipe *recipe, int64_t step, double share,
                                 bool tuning)
{
    double done = (double)step + 1;
    double factor = MIN(1, MAX(done / WARM_UP_STEPS, share / WARM_UP_SHARE));
    if (recipe->schedule == SCHEDULE_LINEAR)
        factor *= CLAMP((1 - share) / (1 - HOLD_SHARE), 0, 1);
    if (tuning && recipe->train_layers == TRAIN_ALL)
        factor *= recipe->tuning_rate;
    /* Frozen layers have no gradient, so only decay could move them. */
    return (struct nn_update){
        .adam_rate = (float)(factor * recipe->rate),
        .muon_rate = (float)(factor * recipe->muon_rate),
        .weight_decay = recipe->train_layers == TRAIN_ALL ? (float)recipe->weight_decay : 0,
        .beta1 = (float)BETA1,
        .beta2 = (float)BETA2,
        .muon_beta = (float)MUON_BETA,
        .debias1 = (float)(1 / (1 - pow(BETA1, done))),
        .debias2 = (float)(1 / (1 - pow(BETA2, done))),
        /* Early on, the average reaches back over only a tenth of the steps so far. */
        .averaging = (float)MAX(recipe->averaging, 10 / (done + 9)),
    };
}

float schedule_kl_weight(const struct recipe *recipe, double share)
{
    return (float)(recipe->kl_weight * (share < recipe->kl_warmup ? share / recipe->kl_warmup : 1));
}
