#include "workers/data/splits/roles.h"

/* With fewer annotated images than LARGE, a single test set is too small to measure on. */
enum { LARGE = 2000, USUAL_FOLDS = 5, MIN_IMAGES_PER_FOLD = 5 };

/* The annotated images: those for testing, then validation, then training. */
static GArray *all_annotated(const struct order *order, uint64_t seed, size_t counts[DATASET_PARTS])
{
    GArray *images = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    for (int part = DATASET_PARTS - 1; part >= 0; part--) {
        g_autoptr(GArray) listed = order_annotated(order, part, seed);
        counts[part] = listed->len;
        g_array_append_vals(images, listed->data, listed->len);
    }
    return images;
}

bool roles_count_folds(const struct order *order, const struct study_options *options, int *folds,
                       GError **error)
{
    size_t counts[DATASET_PARTS];
    g_autoptr(GArray) images = all_annotated(order, 0, counts);
    *folds = options->folds                                 ? options->folds
             : images->len < LARGE && !counts[DATASET_TEST] ? USUAL_FOLDS
                                                            : 1;
    unsigned needed = MIN_IMAGES_PER_FOLD * MAX(*folds, 2), parts = MAX(*folds, 3);
    if (images->len < needed)
        return error_input(error, "%s: has %u annotated images, and a study of %d folds needs %u",
                           options->data, images->len, *folds, needed);
    size_t units = 0;
    for (size_t place = 0; place < images->len; place = order_boundary(order, images, place + 1))
        units++;
    return units >= parts ||
           error_input(error,
                       "%s: has %zu groups, and a study of %d folds needs %u; use fewer folds, "
                       "or split_by: image",
                       options->data, units, *folds, parts);
}

/* Takes one fold out of the shuffled images. */
static GArray *take_fold(const struct order *order, GArray *rest, size_t folds, size_t fold)
{
    size_t end = 0, start = 0;
    for (size_t i = 0; i <= fold; i++) {
        start = end;
        end = order_boundary(order, rest, MAX(rest->len * (i + 1) / folds, start + 1));
    }
    g_autoptr(GArray) before = order_take(order, rest, start);
    g_array_append_vals(rest, before->data, before->len);
    return order_take(order, rest, end - start);
}

struct roles roles_divide(const struct order *order, const struct study_options *options,
                          bool has_images, int fold)
{
    size_t counts[DATASET_PARTS];
    struct roles roles = {.perception = all_annotated(order, options->data_seed, counts)};
    GArray *rest = roles.perception;
    if (options->folds == 1 && counts[DATASET_TEST])
        roles.test = order_take(order, rest, counts[DATASET_TEST]);
    /* Perception keeps the publisher's whole training split if the others can serve the rest. */
    if (options->folds == 1 && counts[DATASET_VAL] >= LARGE && counts[DATASET_TRAIN] &&
        has_images && !options->overlap) {
        if (!roles.test)
            roles.test = order_take(order, rest, counts[DATASET_VAL] / 3);
        roles.reasoner = order_take(order, rest, rest->len - counts[DATASET_TRAIN]);
        return roles;
    }
    order_shuffle(order, rest, rng_keyed(options->data_seed, ORDER_ROLES, 0));
    if (!roles.test)
        roles.test =
            take_fold(order, rest, options->folds > 1 ? options->folds : USUAL_FOLDS, fold);
    if (options->overlap && has_images) {
        roles.reasoner = g_array_copy(rest);
        return roles;
    }
    double share = has_images ? options->reasoner_share : 1;
    roles.reasoner = order_take(order, rest, (size_t)(share * rest->len));
    return roles;
}

void roles_clear(struct roles *roles)
{
    g_clear_pointer(&roles->perception, g_array_unref);
    g_clear_pointer(&roles->reasoner, g_array_unref);
    g_clear_pointer(&roles->test, g_array_unref);
}
