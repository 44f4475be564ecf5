/* The seeded orders in which splits and studies take a data set's images.
 *
 * Images of one group, and identical images, form a unit, which no split separates. Where the
 * publisher did separate one, its images in the earlier parts are left out.
 */
#ifndef WORKERS_DATA_SPLITS_ORDER_H
#define WORKERS_DATA_SPLITS_ORDER_H

#include "base/rng.h"
#include "workers/data/dataset.h"

/* Keys that keep the random streams of one seed apart. */
enum order_stream {
    ORDER_PARTS = 0x4f01,
    ORDER_POOL,
    ORDER_CANDIDATES,
    ORDER_EXAMPLES,
    ORDER_ROLES
};

struct order;

/* Borrows the data set. `by_image` disregards groups, which is the only way to divide data whose
 * groups are not known. */
struct order *order_create(const struct dataset *dataset, bool by_image, GError **error);
void order_destroy(struct order *order); /* accepts NULL */

typedef struct order Order;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Order, order_destroy)

size_t order_units(const struct order *order);
size_t order_left_out(const struct order *order);

/* Lists hold uint32_t. Returns the annotated images of a part, shuffled by unit. */
GArray *order_annotated(const struct order *order, enum dataset_part part, uint64_t seed);

/* Shuffles a list, leaving the images of each unit side by side. */
void order_shuffle(const struct order *order, GArray *images, struct rng rng);

/* The first place from `place` on at which such a list can be cut. */
size_t order_boundary(const struct order *order, const GArray *images, size_t place);

/* Moves the images before order_boundary(count) to a new list. */
GArray *order_take(const struct order *order, GArray *images, size_t count);

/* A pool of at most `limit` images for training on `visible`, the data set as perception sees it.
 * First come those `given` that have labels there, shuffled; then the other given ones, and the
 * training images without labels whose units hold no annotated image outside `given`. */
struct order_pool {
    uint32_t *images; /* for the caller to free */
    size_t count, annotated;
};

struct order_pool order_pool(const struct order *order, const struct dataset *visible,
                             const GArray *given, size_t limit, uint64_t seed);

#endif
