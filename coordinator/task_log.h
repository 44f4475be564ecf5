/* One task's log, gathered from the journal and from the logs of the workers that tried it. */
#ifndef COORDINATOR_TASK_LOG_H
#define COORDINATOR_TASK_LOG_H

#include "base/error.h"

/* Returns the lines, without their tags, for the caller to free. `id` is a whole id. */
char **task_log_read(const char *folder, const char *id, GError **error);

#endif
