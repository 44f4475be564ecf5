/* Random views of an image, and its objects as targets in that view. */
#ifndef WORKERS_PERCEPTION_AUGMENT_H
#define WORKERS_PERCEPTION_AUGMENT_H

#include "workers/nn/sample.h"
#include "workers/perception/model.h"
#include "workers/perception/pairing.h"

/* The image as it is, or mirrored. */
struct nn_sample augment_none(const struct recipe *recipe, uint32_t image, bool mirrored);

/* A view drawn from `rng`, without targets or weights. */
struct nn_sample augment_draw(const struct model *model, uint32_t image, struct object_list objects,
                              struct rng *rng);

/* Writes the targets of `sample` and counts them there. An object with presence 0 is skipped, and
 * one with presence below 1 only marks a place where nothing is taught. */
void augment_targets(const struct model *model, struct object_list objects,
                     struct nn_sample *sample, float *targets);

#endif
