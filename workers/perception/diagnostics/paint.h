/* Slots' attention painted over a picture. */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_PAINT_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_PAINT_H

#include "workers/perception/diagnostics/insides.h"

/* The colour of a scene's object, or of a slot where there are no objects, as 0xRRGGBB. */
uint32_t paint_colour(int object);

/* The size with the shape of `original` whose longer side is `side`. */
struct image_size paint_size(struct image_size original, int side);

/* Tints and outlines the pixels that each present object's slot wins; or each slot's, if the model
 * describes no objects. Returns false, having done nothing, if it has no attention. */
bool paint_slots(const struct insides *insides, const struct facts *facts, size_t scene,
                 struct image_size size, uint8_t *rgb);

#endif
