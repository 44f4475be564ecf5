/* Rough costs in core-seconds, for `plan`, the progress bar and the order of work. They change no
 * result. The constants are from one core of an AMD EPYC (Zen 5). */
#ifndef WORKERS_RUNTIME_PLAN_COST_H
#define WORKERS_RUNTIME_PLAN_COST_H

#include "workers/perception/recipe.h"

/* Each for one image. A backbone's pass counts as decoding, and not as perceiving. */
double cost_of_decoding(const struct recipe *recipe, bool gpu);
double cost_of_importing(void);
double cost_of_perceiving(const struct recipe *recipe, bool gpu);

double cost_of_training(const struct recipe *recipe, size_t pool, bool gpu);
double cost_of_reasoning(size_t images);
double cost_of_explaining(size_t cases, bool from_images, bool gpu);

#endif
