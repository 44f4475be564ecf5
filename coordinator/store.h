/* The store: one folder of output for each task that keeps files, named by the task's id.
 *
 * An attempt writes in a work folder of its own, which is committed by one rename, so a straggler
 * can overwrite nothing and a folder that exists is whole. Several runs may share a store.
 */
#ifndef COORDINATOR_STORE_H
#define COORDINATOR_STORE_H

#include <stdint.h>

#include "base/error.h"

struct store {
    char *root; /* absolute */
    char *work; /* this run's work folders lie here */
    uint32_t session;
};

/* `cache` NULL keeps the store inside the run folder, which must be an absolute path. */
struct store *store_create(const char *run_folder, const char *cache);
void store_destroy(struct store *store); /* accepts NULL */

/* Each returns a path for the caller to free. `file` may be NULL. */
char *store_path(const struct store *store, const char *id, const char *file);
char *store_checkpoint(const struct store *store, const char *id);

/* Makes an attempt's work folder and returns its path. */
char *store_begin(const struct store *store, uint64_t attempt, GError **error);

/* Adds the result to the work folder and makes that the task's output, unless it has one. */
bool store_commit(const struct store *store, const char *work, const char *id, const char *result,
                  GError **error);

/* The result of a committed task, as one line of JSON for the caller to free, or NULL. */
char *store_result(const struct store *store, const char *id);

#endif
