/* Supervision levels, and the plain split of a data set for training one model. */
#ifndef WORKERS_DATA_SPLITS_SPLIT_H
#define WORKERS_DATA_SPLITS_SPLIT_H

#include "workers/data/dataset.h"

/* Turns a supervision level into a number of labelled images, at least 1. "1%" and "0.01" are
 * shares of `whole`, and so are "1" and "1.0", which mean all; "700" is a count. */
bool split_labelled(const char *level, size_t whole, size_t *count, GError **error);

/* The same, but a count above `annotated` is bad input. */
bool split_labelled_among(const char *level, size_t whole, size_t annotated, size_t *count,
                          GError **error);

struct split_request {
    const char *labels; /* a supervision level, as a share of the pool; NULL for all */
    int held_out;       /* how many images to score on, or SPLIT_AUTOMATIC */
    uint64_t seed;      /* orders the pool; the held-out images do not depend on it */
};

enum { SPLIT_AUTOMATIC = -1 };

struct split {
    uint32_t *pool; /* the labelled images first; more labels extend that prefix */
    size_t pool_count, labelled;
    uint32_t *held_out;
    size_t held_out_count;
};

/* Holds out the publisher's validation images when there are enough to measure on, and else a
 * share of all annotated images. Its test images are never used. */
struct split *split_create(const struct dataset *dataset, const struct split_request *request,
                           GError **error);
void split_destroy(struct split *split); /* accepts NULL */

typedef struct split Split;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Split, split_destroy)

#endif
