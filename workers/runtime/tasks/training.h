/* The tasks that make a model: `decode` fills part of the cache of pixels, or of a backbone's
 * features, and `train` trains. */
#ifndef WORKERS_RUNTIME_TASKS_TRAINING_H
#define WORKERS_RUNTIME_TASKS_TRAINING_H

#include "workers/backbones/backbone.h"
#include "workers/data/study.h"
#include "workers/perception/perceiver.h"
#include "workers/perception/recipe.h"
#include "workers/runtime/ranks.h"

#define TRAINING_MODEL_FILE "model.safetensors"
#define TRAINING_LOSSES_FILE "losses.csv"

/* Returns the first `count` images of the pool in ascending order, for the caller to free. Parts
 * are cut from this order, so that the seeds of a grid share their decode tasks. */
uint32_t *training_sorted_images(const struct pool *pool, size_t count);

/* The backbone of a recipe that has one, for the caller to close. */
struct backbone *training_open_backbone(const struct recipe *recipe, GError **error);

/* Where the task `id` keeps its model in places["store"], for the caller to free. */
char *training_model_path(const json_t *places, const char *id);

/* That model on the errand's inputs["device"], for the caller to destroy. */
struct perceiver *training_open_model(const struct errand *errand, const char *id, GError **error);

/* Whether the task `id` has kept its losses, which a user may have deleted. */
bool training_has_losses(const struct errand *errand, const char *id);

/* Copies a file of the task `id` into the errand's work folder, under the name `copy`. */
bool training_copy(const struct errand *errand, const char *id, const char *file, const char *copy,
                   GError **error);

errand_function training_decode, training_run;

/* What each rank of a train task does. */
rank_function training_rank;

#endif
