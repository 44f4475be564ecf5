/* Temperature scaling, so that a probability of 0.9 is right nine times in ten. */
#ifndef WORKERS_PERCEPTION_CALIBRATE_H
#define WORKERS_PERCEPTION_CALIBRATE_H

#include "logic/facts.h"
#include "workers/perception/model.h"

/* Adjusts the temperatures of presence and of each concept, given the model's own predictions for
 * annotated images that it has not been trained on. */
void calibrate(struct model *model, const struct facts *truth, const struct facts *predicted);

#endif
