/* One point of the grid on its way to becoming tasks. Private to this folder, in which each file
 * plans one part of a point. A function that fails names the value at fault if it can. */
#ifndef WORKERS_RUNTIME_PLAN_DRAFT_H
#define WORKERS_RUNTIME_PLAN_DRAFT_H

#include "workers/runtime/plan/choices.h"
#include "workers/runtime/plan/planner.h"

struct planner {
    struct graph *graph;
    json_t *swept;
    struct choices *choices;
    GHashTable *observers; /* by a text of all that they depend on */
    GHashTable *lessons;   /* the struct folds of reason tasks, likewise */
    GHashTable *reported;  /* texts that stand for the scores and transfers planned so far */
    json_t *explained; /* what is known of the data of explain tasks, by a hash of their inputs */
};

struct draft {
    struct planner *planner;
    const json_t *point;
    const json_t **culprit;
    struct source *source;
    const struct observer *observer; /* NULL for true facts */
    int seed;
    json_t *cells; /* those that are known so far */
};

/* The images that a task reads, fold by fold, as its spec, its inputs and its parents. */
struct folds {
    json_t *hashes;
    json_t *inputs; /* `study` and `folds` */
    GArray *parents;
    struct source *source;
    size_t images;
    size_t train_images; /* of the first fold */
};

/* draft.c */

/* Both return false. The second is for an error about a whole section, and blames the given setting
 * that the message names first. */
bool draft_blame(const struct draft *draft, const json_t *holder, const char *key);
bool draft_blame_named(const struct draft *draft, const char *section, const GError *error);

/* Adds a cell for each swept setting of a section that `values` has. */
void draft_add_swept_cells(const struct draft *draft, const char *section, const json_t *values);

/* Whether no earlier point has had these cells with this `subject`. */
bool draft_is_new(const struct draft *draft, const void *subject);

struct folds folds_create(struct source *source);
void folds_clear(struct folds *folds);

typedef struct folds Folds;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folds, folds_clear)

/* Adds a fold of `folds->source`, as `observer` sees it; NULL for true facts. `train` may be NULL.
 */
bool folds_add(struct folds *folds, const struct observer *observer, int fold,
               const struct sample *train, const struct sample *test, GError **error);

/* Adds every fold's held-out images. */
bool folds_add_held_out(struct folds *folds, const struct observer *observer, GError **error);

/* Completes `task` from the folds and adds it, with a row of the draft's present cells. */
uint32_t draft_report(const struct draft *draft, struct task task, const struct folds *folds);

/* models.c */

/* Sets the draft's observer, planning it with its score if it is new, and adds its cells. */
bool draft_observe(struct draft *draft, GError **error);

/* Plans the score of the draft's observer. */
bool draft_score(const struct draft *draft, GError **error);

/* Finds or plans an observer on the draft's source. */
const struct observer *draft_train(const struct draft *draft, const struct model_request *request,
                                   GError **error);

/* transfers.c */
bool draft_transfer(const struct draft *draft, GError **error);

/* explanations.c */
bool draft_explain(const struct draft *draft, GError **error);

/* lessons.c */
bool draft_reason(const struct draft *draft, GError **error);

#endif
