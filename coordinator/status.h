/* What a run folder says about its run, be that live, finished or dead. Only reads files. */
#ifndef COORDINATOR_STATUS_H
#define COORDINATOR_STATUS_H

#include <stdio.h>

#include "base/error.h"
#include "base/json.h"

/* What a task can be, NULL-terminated. */
extern const char *const status_states[];

/* Returns a new tree: the coordinator's last word, corrected by whether it is still there. */
json_t *status_snapshot(const char *folder, GError **error);

/* Returns a new tree: the one that `groundwork status --json` prints (docs/jobs.md). */
json_t *status_read(const char *folder, GError **error);

/* Prints such a tree for people. */
void status_print(const json_t *status, FILE *out);

/* Returns a new array with each task's `id`, `kind`, `label` and `state`, in the graph's order. */
json_t *status_tasks(const char *folder, GError **error);

#endif
