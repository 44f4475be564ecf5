/* From the network's outputs to facts: reads the slots, combines an image with its mirror image,
 * and applies the model's temperatures and world coordinates. */
#ifndef WORKERS_PERCEPTION_OBSERVE_H
#define WORKERS_PERCEPTION_OBSERVE_H

#include "logic/facts.h"
#include "workers/nn/engine.h"
#include "workers/perception/model.h"

/* Appends a scene for each of `count` positions in the engine's list of images (NULL: 0, 1, ...).
 * A scene has at most as many objects as there are slots, the likeliest first. */
bool observe(struct nn_engine *engine, const struct model *model, const uint32_t *images,
             size_t count, struct facts *facts, GError **error);

#endif
