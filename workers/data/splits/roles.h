/* How a study divides data on disk, whose images are all there will be, among its three roles. */
#ifndef WORKERS_DATA_SPLITS_ROLES_H
#define WORKERS_DATA_SPLITS_ROLES_H

#include "workers/data/splits/order.h"
#include "workers/data/splits/study.h"

/* Annotated images as uint32_t, in an order fixed by the setting data_seed. */
struct roles {
    GArray *perception, *reasoner, *test;
};

/* The setting `folds`, or the automatic choice for 0. Too few images for it are bad input. */
bool roles_count_folds(const struct order *order, const struct study_options *options, int *folds,
                       GError **error);

/* `options` holds the counted folds. Without images, perception gets none. */
struct roles roles_divide(const struct order *order, const struct study_options *options,
                          bool has_images, int fold);
void roles_clear(struct roles *roles);

typedef struct roles Roles;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Roles, roles_clear)

#endif
