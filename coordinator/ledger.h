/* What is known about each task of a graph, from a run folder's journal and from the store.
 *
 * Resuming a run, growing its grid and borrowing from a shared cache are all this one lookup by id.
 */
#ifndef COORDINATOR_LEDGER_H
#define COORDINATOR_LEDGER_H

#include "coordinator/journal.h"
#include "coordinator/store.h"
#include "proto/graph.h"

struct ledger {
    const struct graph *graph; /* borrowed */
    char *folder;              /* absolute */
    struct store *store;
    struct journal *journal; /* NULL until ledger_begin */
    char **results;          /* for each task, a line of JSON or NULL */
    bool *needed;            /* whether a task had still to run when the ledger was read */
    bool *borrowed;          /* whether its result was found in the store and not in the journal */
};

/* Writes nothing, and accepts a folder that does not exist. `cache` may be NULL. */
struct ledger *ledger_read(const char *folder, const char *cache, const struct graph *graph,
                           GError **error);
void ledger_destroy(struct ledger *ledger); /* accepts NULL */

typedef struct ledger Ledger;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_destroy)

/* Starts a session of writing. The caller must have held the folder's lock since before reading. */
bool ledger_begin(struct ledger *ledger, GError **error);

/* Appends a record about a task, or about the run if `task` is NULL. `result` is given with
 * EVENT_DONE only. */
void ledger_record(struct ledger *ledger, const char *event, const struct task *task,
                   const json_t *details, const char *result);

#endif
