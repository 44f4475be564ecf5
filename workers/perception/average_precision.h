/* Slot Attention's measure of set prediction (Locatello et al., 2020). */
#ifndef WORKERS_PERCEPTION_AVERAGE_PRECISION_H
#define WORKERS_PERCEPTION_AVERAGE_PRECISION_H

#include "logic/facts.h"

/* Predictions are ranked by presence. One is right if an object of its scene that no earlier one
 * claimed has all its categorical values and lies within `reach` of it, in the world coordinates
 * of concept `position`. With `position` -1, place is ignored. */
double average_precision(const struct facts *truth, const struct facts *predicted, int position,
                         float reach);

#endif
