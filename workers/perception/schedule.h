/* How the optimiser's settings and the KL weight change over a run. `share` is how much of the
 * run is done, from 0 to 1. */
#ifndef WORKERS_PERCEPTION_SCHEDULE_H
#define WORKERS_PERCEPTION_SCHEDULE_H

#include "workers/nn/engine.h"
#include "workers/perception/recipe.h"

/* `step` counts from 0. `tuning` is for a run that starts from a trained model. */
struct nn_update schedule_update(const struct recipe *recipe, int64_t step, double share,
                                 bool tuning);

float schedule_kl_weight(const struct recipe *recipe, double share);

#endif
