/* The averaged model as a teacher: it labels a lesson of unlabelled images, unaugmented, and the
 * student then trains on strongly augmented views of them.
 *
 * The teacher passes on only what it is sure of. A doubtful object becomes a place where nothing is
 * taught, and a doubtful value stays unknown.
 */
#ifndef WORKERS_PERCEPTION_TEACHER_H
#define WORKERS_PERCEPTION_TEACHER_H

#include "logic/facts.h"
#include "workers/perception/group.h"
#include "workers/perception/model.h"

struct teacher {
    const struct model *model;
    const struct group *group;
    double *counts[2]; /* of the labelled values of each scope; see concepts_count */
};

/* Floats in one image's label: a row for each slot, in the form that augment_targets takes, then
 * the image's own row. */
size_t teacher_label_size(const struct model *model);

/* Examines the teacher on the first of the labelled images, and sets *ready if it has the recipe's
 * `teach_accuracy` on every categorical concept of objects. A teacher that starts sooner passes on
 * its blindness, and the student never recovers. Every rank reaches the same verdict. */
bool teacher_examine(const struct teacher *teacher, struct nn_engine *engine,
                     const struct facts *labels, bool *ready, GError **error);

/* Writes the labels of `count` positions in the engine's list of images, within the quotas
 * (quota.h) that apply at this share of the run. Collective: the ranks share out the images. */
bool teacher_label(const struct teacher *teacher, struct nn_engine *engine, const uint32_t *images,
                   size_t count, double share, float *labels, GError **error);

#endif
