/* World coordinates from what was seen of an object.
 *
 * Augmentation moves objects about the image, which makes their world coordinates meaningless, so
 * the network never sees those. They are a ridge regression on its outputs instead: a cubic in the
 * image position, plus a plane for each categorical value (a tall object's centre shows higher).
 * For each position concept the coefficients are those of x, those of y, then the residual spread.
 */
#ifndef WORKERS_PERCEPTION_WORLD_H
#define WORKERS_PERCEPTION_WORLD_H

#include "logic/facts.h"

/* The number of coefficients. */
size_t world_size(const struct schema *schema);

/* Fits them to annotations and predictions of the same images. */
void world_fit(const struct facts *truth, const struct facts *predicted, float *coefficients);

/* Fills in the position concepts of one object. */
void world_locate(const struct schema *schema, const float *coefficients, float *row);

#endif
