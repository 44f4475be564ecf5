#include "workers/data/splits/split.h"

#include <string.h>

#include "workers/data/splits/order.h"

/* Automatic hold-outs: the validation images must number at least the first to be used alone. */
enum { ENOUGH_TO_MEASURE = 200, MAX_FROM_VAL = 2000, MAX_FROM_TRAIN = 500 };
static const double share_held_out = 0.15;

bool split_labelled(const char *level, size_t whole, size_t *count, GError **error)
{
    char *end;
    double number = g_ascii_strtod(level, &end);
    bool numeric = end != level;
    end += strspn(end, " ");
    bool percent = *end == '%';
    double share = percent ? number / 100 : number;
    if (!numeric || end[percent] || !(number > 0) ||
        (share > 1 && (percent || number != floor(number) || number > DATASET_MAX_IMAGES)))
        return error_input(error,
                           "'%s' is no supervision level: give a share up to 100%%, such as 1%% or "
                           "0.01, or a number of images, such as 700",
                           level);
    *count = (size_t)(share > 1 ? number : MAX(round(share * (double)whole), 1));
    return true;
}

static size_t automatic_count(size_t train, size_t val)
{
    if (val >= ENOUGH_TO_MEASURE && train)
        return MIN(val, MAX_FROM_VAL);
    return MIN((size_t)(share_held_out * (double)(train + val)), MAX_FROM_TRAIN);
}

struct split *split_create(const struct dataset *dataset, const struct split_request *request,
                           GError **error)
{
    g_autoptr(Order) order =
        dataset_need_images(dataset, error) ? order_create(dataset, false, error) : NULL;
    if (!order)
        return NULL;
    g_autoptr(GArray) rest = order_annotated(order, DATASET_VAL, 0);
    g_autoptr(GArray) train = order_annotated(order, DATASET_TRAIN, 0);
    size_t val = rest->len;
    size_t wanted = request->held_out == SPLIT_AUTOMATIC ? automatic_count(train->len, val)
                                                         : (size_t)request->held_out;
    g_array_append_vals(rest, train->data, train->len);
    /* A proper validation split stays out of training even when only some of it is scored. */
    g_autoptr(GArray) kept_out =
        order_take(order, rest, val >= ENOUGH_TO_MEASURE && train->len ? MAX(wanted, val) : wanted);
    if (!rest->len) {
        if (kept_out->len)
            error_input(error, "holding out %zu of the %u annotated images leaves none to train on",
                        wanted, kept_out->len);
        else
            error_input(error,
                        "no labelled images to train on: those of a test split are never used");
        return NULL;
    }

    struct order_pool pool =
        order_pool(order, dataset, rest, dataset_usual_pool(dataset), request->seed);
    g_autoptr(Split) split = g_new(struct split, 1);
    *split = (struct split){pool.images, pool.count, pool.annotated,
                            g_memdup2(kept_out->data, wanted * sizeof(uint32_t)), wanted};
    if (request->labels && !split_labelled_among(request->labels, pool.annotated, pool.annotated,
                                                 &split->labelled, error))
        return NULL;
    return g_steal_pointer(&split);
}

bool split_labelled_among(const char *level, size_t whole, size_t annotated, size_t *count,
                          GError **error)
{
    return split_labelled(level, whole, count, error) &&
           (*count <= annotated ||
            error_input(error, "%zu labelled images were asked for, but the pool has %zu", *count,
                        annotated));
}

void split_destroy(struct split *split)
{
    if (!split)
        return;
    g_free(split->pool);
    g_free(split->held_out);
    g_free(split);
}
