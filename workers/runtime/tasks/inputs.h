/* The data that a task names, found again by a worker and checked against what was planned. */
#ifndef WORKERS_RUNTIME_TASKS_INPUTS_H
#define WORKERS_RUNTIME_TASKS_INPUTS_H

#include "workers/data/splits/study.h"
#include "workers/runtime/errand.h"

/* Returns the study of inputs["study"], which stays open until two others have been named. */
const struct study *inputs_study(const json_t *inputs, GError **error);

/* A set of images as a new tree that can be sent, and that tree as a set again. The set is refused
 * if its images are no longer those that were packed. */
json_t *inputs_pack_set(const struct study *study, const struct image_set *set);
struct image_set *inputs_unpack_set(const struct study *study, const json_t *tree, GError **error);

/* The pool that inputs["pool"] names by its seed, fold, level and hash. It too stays open. */
const struct pool *inputs_pool(const json_t *inputs, GError **error);

/* Returns a new table with the annotations of each image of the set, in order. */
struct facts *inputs_true_facts(const struct study *study, const struct image_set *set,
                                GError **error);

/* Returns a data set that has the images of `keys`, for the caller to destroy, and stores their
 * numbers in it in `images`. */
struct dataset *inputs_images(const struct study *study, const uint64_t *keys, size_t count,
                              uint32_t *images, GError **error);

/* Predicted facts by the keys of their images. */
struct gathering;

/* Reads from the streams of `shards`, an array of task ids, the facts about `wanted`, which comes
 * from study_union and must outlive the gathering. */
struct gathering *inputs_gather(struct errand *errand, const struct schema *schema,
                                const json_t *shards, const struct image_set *wanted,
                                GError **error);
void gathering_destroy(struct gathering *gathering); /* accepts NULL */

typedef struct gathering Gathering;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gathering, gathering_destroy)

/* Returns a new table with a scene for each image of a set within the wanted one, in order. */
struct facts *gathering_select(const struct gathering *gathering, const struct image_set *set);

#endif
