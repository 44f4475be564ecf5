/* UMAP (McInnes, Healy and Melville, 2018): a map in the plane on which points keep their
 * neighbours. It has the method's usual settings: 15 neighbours and a least distance of 0.1. */
#ifndef WORKERS_PERCEPTION_UMAP_UMAP_H
#define WORKERS_PERCEPTION_UMAP_UMAP_H

#include <stddef.h>
#include <stdint.h>

/* Returns [count][2] places for [count][width] values, for the caller to free. They depend on the
 * seed and not on the threads. A row that is not all finite is left out, and its place is NaN. */
float *umap_embed(const float *rows, size_t count, int width, uint64_t seed, int threads);

#endif
