#include "workers/data/split.h"

#include <string.h>

#include "workers/data/order.h"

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
    if (!dataset_need_images(dataset, error))
        return NULL;
    g_autoptr(GArray) val = order_annotated(dataset, DATASET_VAL, 0);
    g_autoptr(GArray) train = order_annotated(dataset, DATASET_TRAIN, 0);
    size_t held_out = request->held_out == SPLIT_AUTOMATIC ? automatic_count(train->len, val->len)
                                                           : (size_t)request->held_out;
    /* A proper validation split stays out of training even when only some of it is scored. */
    size_t kept_out =
        val->len >= ENOUGH_TO_MEASURE && train->len ? MAX(held_out, val->len) : held_out;
    g_autoptr(GArray) annotated = g_array_copy(val);
    g_array_append_vals(annotated, train->data, train->len);
    if (kept_out >= annotated->len) {
        error_input(error, "holding out %zu of the %u annotated images leaves none to train on",
                    held_out, annotated->len);
        return NULL;
    }

    g_autoptr(Split) split = g_new0(struct split, 1);
    size_t usable = annotated->len - kept_out;
    split->held_out_count = held_out;
    split->held_out = g_memdup2(annotated->data, held_out * sizeof(uint32_t));
    split->pool = order_pool(dataset, &g_array_index(annotated, uint32_t, kept_out), usable,
                             request->seed, &split->pool_count);
    split->labelled = usable;
    if (request->labels && !split_labelled_among(request->labels, usable, &split->labelled, error))
        return NULL;
    return g_steal_pointer(&split);
}

bool split_labelled_among(const char *level, size_t annotated, size_t *count, GError **error)
{
    return split_labelled(level, annotated, count, error) &&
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
