#include "workers/data/roles.h"

#include "workers/data/order.h"

/* With fewer annotated images than LARGE, a single test set is too small to measure on. */
enum { LARGE = 2000, USUAL_FOLDS = 5, MIN_IMAGES_PER_FOLD = 5 };

/* The annotated images, validation first. */
static GArray *all_annotated(const struct dataset *dataset, uint64_t seed, size_t *val_count)
{
    g_autoptr(GArray) train = order_annotated(dataset, DATASET_TRAIN, seed);
    GArray *images = order_annotated(dataset, DATASET_VAL, seed);
    *val_count = images->len;
    return g_array_append_vals(images, train->data, train->len);
}

bool roles_count_folds(const struct dataset *dataset, const struct study_options *options,
                       int *folds, GError **error)
{
    size_t val_count;
    g_autoptr(GArray) images = all_annotated(dataset, 0, &val_count);
    *folds = options->folds ? options->folds : images->len < LARGE ? USUAL_FOLDS : 1;
    unsigned needed = MIN_IMAGES_PER_FOLD * MAX(*folds, 2);
    return images->len >= needed ||
           error_input(error, "%s: has %u annotated images, and a study of %d folds needs %u",
                       options->data, images->len, *folds, needed);
}

/* Moves the first `count` images to a new list. */
static GArray *take(GArray *images, size_t count)
{
    GArray *taken = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    g_array_append_vals(taken, images->data, (unsigned)count);
    g_array_remove_range(images, 0, (unsigned)count);
    return taken;
}

struct roles roles_divide(const struct dataset *dataset, const struct study_options *options,
                          int fold)
{
    size_t val_count;
    struct roles roles = {.perception = all_annotated(dataset, options->data_seed, &val_count)};
    GArray *rest = roles.perception;
    size_t total = rest->len;
    /* Perception keeps the publisher's whole training split if the other one can serve the rest. */
    if (options->folds == 1 && val_count >= LARGE && val_count < total &&
        dataset_has_images(dataset)) {
        roles.test = take(rest, val_count / 3);
        roles.reasoner = take(rest, val_count - roles.test->len);
        return roles;
    }
    struct rng rng = rng_keyed(options->data_seed, ORDER_PARTS, DATASET_PARTS);
    rng_shuffle(&rng, (uint32_t *)rest->data, total);
    size_t folds = options->folds > 1 ? options->folds : USUAL_FOLDS;
    size_t start = total * fold / folds, end = total * (fold + 1) / folds;
    g_autoptr(GArray) before = take(rest, start);
    g_array_append_vals(rest, before->data, before->len);
    roles.test = take(rest, end - start);
    double share = dataset_has_images(dataset) ? options->reasoner_share : 1;
    roles.reasoner = take(rest, (size_t)(share * rest->len));
    return roles;
}

void roles_clear(struct roles *roles)
{
    g_clear_pointer(&roles->perception, g_array_unref);
    g_clear_pointer(&roles->reasoner, g_array_unref);
    g_clear_pointer(&roles->test, g_array_unref);
}
