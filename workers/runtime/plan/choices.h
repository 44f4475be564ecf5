/* What a point of the grid chooses, checked once however many points choose it: its study, recipe,
 * reasoner settings, device and file of predictions. */
#ifndef WORKERS_RUNTIME_PLAN_CHOICES_H
#define WORKERS_RUNTIME_PLAN_CHOICES_H

#include "workers/runtime/plan/observer.h"

struct choices;

struct choices *choices_create(bool runs_here);
void choices_destroy(struct choices *choices); /* accepts NULL */

/* Reports why `data` could not be opened, adding `hint` if it does not exist. */
void choices_explain_missing(const GError *cause, const char *data, const char *hint,
                             GError **error);

/* All that follows is owned by `choices`. `given` is an object of settings that outlives it, and is
 * recognised by its address. */

/* `hint` is added to the error if the data does not exist. */
struct source *choices_source(struct choices *choices, json_t *settings, const char *hint,
                              GError **error);

/* The recipe of `given` with `changes`, and with the network of the model file `from` unless that
 * is empty. */
const struct model_choice *choices_model(struct choices *choices, const json_t *given,
                                         json_t *changes, const char *from, GError **error);

/* Every setting of the reasoners with its value. */
json_t *choices_reasoning(struct choices *choices, const json_t *given, GError **error);

/* The hashes of the files that an external reasoner's command names. */
json_t *choices_command_files(struct choices *choices, const char *command);

/* "cpu" or "cuda". */
const char *choices_device(struct choices *choices, const char *name, GError **error);

const struct predictions *choices_predictions(struct choices *choices, const struct source *source,
                                              const char *path, GError **error);

/* Returns a new array that describes the sources and files, with their hashes. */
json_t *choices_describe(const struct choices *choices);

#endif
