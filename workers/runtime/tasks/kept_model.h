/* The files that a `train` or `choose` task keeps in the store, as later tasks use them. */
#ifndef WORKERS_RUNTIME_TASKS_KEPT_MODEL_H
#define WORKERS_RUNTIME_TASKS_KEPT_MODEL_H

#include "workers/perception/perceiver.h"
#include "workers/runtime/errand.h"

#define KEPT_MODEL_FILE "model.safetensors"
#define KEPT_LOSSES_FILE "losses.csv"

/* Where the task `id` keeps its model in places["store"], for the caller to free. */
char *kept_model_path(const json_t *places, const char *id);

/* That model on the errand's inputs["device"], for the caller to destroy. */
struct perceiver *kept_model_open(const struct errand *errand, const char *id, GError **error);

/* Whether the task `id` has kept its losses, which a user may have deleted. */
bool kept_model_has_losses(const struct errand *errand, const char *id);

/* Copies a file of the task `id` into the errand's work folder, under the name `copy`. */
bool kept_model_copy(const struct errand *errand, const char *id, const char *file,
                     const char *copy, GError **error);

#endif
