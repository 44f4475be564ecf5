/* What each training step is shown: which images, in which views, with which targets.
 *
 * Images are positions in the pool, whose first ones are labelled. Every rank follows the whole
 * global batch and builds only its own part, so the batches do not depend on the number of ranks.
 */
#ifndef WORKERS_PERCEPTION_FEED_H
#define WORKERS_PERCEPTION_FEED_H

#include "logic/facts.h"
#include "workers/perception/deck.h"
#include "workers/perception/teacher.h"

enum { FEED_LESSON = 256 }; /* the most unlabelled images that are labelled at a time */

struct feed {
    const struct model *model;
    const struct facts *labels; /* of the labelled images, and of no others */
    const bool *has_objects;    /* for each of them: whether its objects are annotated */
    float *weights;             /* see concepts_weigh */
    struct teacher teacher;
    uint64_t seed;
    uint32_t unlabelled;
    int first, count; /* this rank's part of the batch */

    /* The state that a checkpoint keeps. */
    int64_t labelled_drawn, unlabelled_drawn;
    int64_t lesson_number; /* -1 before the first */
    float *lesson;         /* see teacher_label */
    size_t lesson_size;    /* in floats */

    struct deck labelled_deck, pool_deck, lesson_deck;
    uint32_t lesson_images[FEED_LESSON];
    struct nn_sample *samples; /* the batch that feed_next made */
    float *targets;
};

/* Borrows its arguments. Fails if the batch cannot be shared out among the ranks. */
struct feed *feed_create(const struct model *model, const struct facts *labels,
                         const bool *has_objects, size_t pool, uint64_t seed,
                         const struct group *group, GError **error);
void feed_destroy(struct feed *feed); /* accepts NULL */

/* Makes the batch of one step, leaving out the last `withheld` labelled images. When a new lesson
 * is due, the teacher runs on `engine`. Collective. */
bool feed_next(struct feed *feed, struct nn_engine *engine, int64_t step, double share,
               size_t withheld, GError **error);

#endif
