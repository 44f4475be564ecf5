/* The run folder itself: its format version, its lock, and the files that describe the run. */
#ifndef COORDINATOR_FOLDER_H
#define COORDINATOR_FOLDER_H

#include "proto/graph.h"

enum { FOLDER_FORMAT = 1 };

#define FOLDER_RUN_FILE "run.json"
#define FOLDER_TASKS_FILE "tasks.jsonl"
#define FOLDER_STATUS_FILE "status.json"

/* Fails unless `folder` is a run folder that this program can read. */
bool folder_check(const char *folder, GError **error);

/* Paths travel in messages, so the whole path of a folder must be UTF-8. */
bool folder_check_name(const char *folder, GError **error);

/* Whether a run may be started in `folder`: it is missing, empty or a run folder, or at least holds
 * nothing that a run would overwrite. */
bool folder_check_usable(const char *folder, GError **error);

/* Makes the folder and takes its lock. Returns a descriptor that holds the lock until it is closed
 * or the process dies, or -1; a folder that another coordinator holds is bad input. */
int folder_lock(const char *folder, GError **error);

/* Whether a coordinator is running in the folder. */
bool folder_is_live(const char *folder);

/* Writes run.json, from `about` and facts about this program and host, and the list of tasks. */
bool folder_describe(const char *folder, const struct graph *graph, json_t *about, GError **error);

#endif
