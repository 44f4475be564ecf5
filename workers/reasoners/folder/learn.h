/* The reasoners for scenes, on a Popper task folder whose examples own objects. */
#ifndef WORKERS_REASONERS_FOLDER_LEARN_H
#define WORKERS_REASONERS_FOLDER_LEARN_H

#include "base/json.h"
#include "workers/reasoners/ilp/stop.h"
#include "workers/reasoners/ilp/task.h"

/* The caller frees both. */
struct folder_result {
    char *program; /* Prolog that goes with the folder's bk.pl, with its scores as comments */
    char *drawing; /* Graphviz, or NULL if the reasoner draws nothing */
};

/* `reasoner` is "ilp" (with counting, for-all, thresholds and the noise-aware score), "tree",
 * "bayes", "nscl" or "auto". `settings` is a flat object of reasoner_settings, or NULL.
 * When `stop` (which may be NULL) is due, the result is the best so far. */
bool folder_learn(const struct task *task, const char *reasoner, const json_t *settings,
                  uint64_t seed, int threads, const struct stop *stop, struct folder_result *result,
                  GError **error);

#endif
