/* The seeded orders in which splits and studies take a data set's images. */
#ifndef WORKERS_DATA_ORDER_H
#define WORKERS_DATA_ORDER_H

#include "base/rng.h"
#include "workers/data/dataset.h"

/* Keys that keep the random streams of one seed apart. */
enum order_stream { ORDER_PARTS = 0x4f01, ORDER_POOL, ORDER_CANDIDATES, ORDER_EXAMPLES };

/* Returns the annotated images of a part, shuffled, as uint32_t. */
GArray *order_annotated(const struct dataset *dataset, enum dataset_part part, uint64_t seed);

/* Returns a new list of *total images: the `count` given ones shuffled, and then the training
 * images that have no annotation. */
uint32_t *order_pool(const struct dataset *dataset, const uint32_t *annotated, size_t count,
                     uint64_t seed, size_t *total);

#endif
