/* A worker's connection to its coordinator.
 *
 * A background thread keeps the heartbeat going while a task computes. The link also ends the
 * process, from either thread, when there is no point in going on: the coordinator has fallen
 * silent or dismissed this worker, or a stop was asked for and there is no checkpoint to write.
 */
#ifndef WORKERS_RUNTIME_LINK_H
#define WORKERS_RUNTIME_LINK_H

#include "proto/channel.h"

/* Exit statuses of a single worker that tell its crew to start another. */
enum { STATUS_UNANSWERED = 3, STATUS_CUT_OFF = 4 };

struct link;

/* Says hello to the coordinator of `folder`, and stores its welcome for the caller to release. */
struct link *link_open(const char *folder, const struct contact *contact, json_t *hello,
                       json_t **welcome, GError **error);
void link_close(struct link *link); /* accepts NULL */

typedef struct link Link;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Link, link_close)

/* Waits for a task. Returns false when the run has finished, or with an error after a stop. */
bool link_next_task(struct link *link, struct message *task, GError **error);

/* Waits for the answer to an APPEND or a FETCH. */
void link_next_reply(struct link *link, struct message *reply);

bool link_send(struct link *link, const struct message *message, GError **error);

/* How far the running task has come, from 0 to 1, for the next heartbeat. */
void link_set_share(struct link *link, double share);

/* For the rest of the running task a stop does not end the process, and the task watches
 * link_is_stopping instead. */
void link_hold(struct link *link);
bool link_is_stopping(const struct link *link);

#endif
