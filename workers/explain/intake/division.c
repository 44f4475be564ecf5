#include "workers/explain/intake/division.h"

#include <string.h>

#include "workers/data/splits/order.h"
#include "workers/explain/cases/lexicon.h"

/* Each class is dealt out in this order: 70% for training, 10% for validation, 20% for the test. */
static const enum dataset_part deal[] = {DATASET_TRAIN, DATASET_TRAIN, DATASET_TEST,  DATASET_TRAIN,
                                         DATASET_VAL,   DATASET_TRAIN, DATASET_TRAIN, DATASET_TEST,
                                         DATASET_TRAIN, DATASET_TRAIN};

/* Returns whether any of them has a label. */
static bool assign(int8_t *parts, const GArray *images, const struct labels *labels,
                   enum dataset_part part)
{
    bool labelled = false;
    for (unsigned i = 0; i < images->len; i++) {
        uint32_t image = g_array_index(images, uint32_t, i);
        if (labels->of_image[image] != LABEL_LEFT_OUT)
            parts[image] = (int8_t)part;
        labelled |= labels->of_image[image] >= 0;
    }
    return labelled;
}

/* `stand_ins` says where a unit goes that is dealt to each part. */
static void deal_out(int8_t *parts, const struct order *order, const GArray *training,
                     const struct labels *labels, const enum dataset_part *stand_ins)
{
    size_t dealt[LEXICON_MAX_CLASSES] = {0};
    const uint32_t *images = (const uint32_t *)(void *)training->data;
    for (size_t start = 0, end = 0; start < training->len; start = end) {
        end = order_boundary(order, training, start + 1);
        int label = LABEL_UNKNOWN;
        for (size_t i = start; i < end; i++)
            label = MAX(label, labels->of_image[images[i]]);
        enum dataset_part part =
            label < 0 ? DATASET_TRAIN : stand_ins[deal[dealt[label]++ % G_N_ELEMENTS(deal)]];
        for (size_t i = start; i < end; i++)
            if (labels->of_image[images[i]] != LABEL_LEFT_OUT)
                parts[images[i]] = (int8_t)part;
    }
}

static bool check_classes(const int8_t *parts, size_t images, const struct labels *labels,
                          GError **error)
{
    bool taught[LEXICON_MAX_CLASSES] = {0}, filled[DATASET_PARTS] = {0};
    for (size_t image = 0; image < images; image++) {
        if (parts[image] >= 0 && labels->of_image[image] >= 0) {
            filled[parts[image]] = true;
            taught[labels->of_image[image]] |= parts[image] == DATASET_TRAIN;
        }
    }
    for (unsigned label = 0; label < labels->classes->len; label++)
        if (!taught[label])
            return error_input(error, "the class '%s' has no training case",
                               (const char *)labels->classes->pdata[label]);
    return (filled[DATASET_VAL] && filled[DATASET_TEST]) ||
           error_input(error, "too few labelled cases to keep some for validation and the test");
}

int8_t *division_make(const struct dataset *dataset, const struct labels *labels, uint64_t seed,
                      GError **error)
{
    size_t images = dataset_truth(dataset)->scene_count;
    g_autoptr(Order) order = order_create(dataset, false, error);
    if (!order)
        return NULL;
    g_autofree int8_t *parts = memset(g_malloc(images), -1, images);
    g_autoptr(GArray) training = order_annotated(order, DATASET_TRAIN, seed);
    g_autoptr(GArray) validation = order_annotated(order, DATASET_VAL, seed);
    g_autoptr(GArray) test = order_annotated(order, DATASET_TEST, seed);
    bool has_test = assign(parts, test, labels, DATASET_TEST);
    bool has_validation = assign(parts, validation, labels, has_test ? DATASET_VAL : DATASET_TEST);
    enum dataset_part stand_ins[DATASET_PARTS] = {DATASET_TRAIN, DATASET_VAL, DATASET_TEST};
    if (has_test && has_validation)
        stand_ins[DATASET_VAL] = DATASET_TRAIN;
    if (has_test || has_validation)
        stand_ins[DATASET_TEST] = DATASET_TRAIN;
    deal_out(parts, order, training, labels, stand_ins);
    if (check_classes(parts, images, labels, error))
        return g_steal_pointer(&parts);
    if (order_left_out(order))
        g_prefix_error(error,
                       "without the %zu cases that repeat an image or a group of a later part, ",
                       order_left_out(order));
    return NULL;
}
