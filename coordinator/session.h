/* The state of a running coordinator, shared by the files that each look after one part of it.
 * Private to this folder. */
#ifndef COORDINATOR_SESSION_H
#define COORDINATOR_SESSION_H

#include "base/progress.h"
#include "coordinator/board.h"
#include "coordinator/coordinator.h"
#include "proto/channel.h"

/* One crew of workers on one host. A training group never spans two. */
struct node {
    char *name;
    int size, gpus; /* as announced; some workers may be missing at any moment */
    GPtrArray *workers;
};

/* A worker stands for one core. */
struct worker {
    GBytes *peer;
    char *name;
    char *gpu; /* an entry of CUDA_VISIBLE_DEVICES, or NULL */
    struct node *node;
    double heard;
    GQueue attempts;         /* the first is running and the rest wait in the worker */
    struct attempt *lent_to; /* a group that is using this worker's core */
    char *trouble;           /* why it is about to be dropped, or NULL */
};

struct attempt {
    uint32_t task;
    uint64_t number;
    struct worker *worker;
    int cores;
    double started, share;
    char *work; /* its folder, if the task keeps files */
    /* As the producer of a stream. */
    int shard;
    uint64_t shard_size;
    /* As a reader of streams. */
    int64_t reading; /* the running task whose stream it has begun, or -1 */
    uint64_t offset;
    bool parked, broken;
};

struct rest {
    uint32_t task;
    double until;
};

struct session {
    const struct coordination *request;
    const struct graph *graph;
    struct ledger *ledger;
    struct board *board;
    struct channel *channel;
    GHashTable *workers; /* by peer */
    GPtrArray *nodes;
    struct attempt **running; /* for each task, or NULL */
    int *failures;            /* for each task */
    GArray *rests;
    GHashTable *pace; /* from a kind to a double: recent seconds a task */
    uint64_t attempt_count;
    bool stopping;
    GError *fault; /* why the run cannot go on, such as a full disk */
    struct progress progress;
    double total_cost, task_cpu, task_seconds, cpu_before;
    struct run_summary summary;
};

/* roster.c: who is there. */
void roster_admit(struct session *session, GBytes *peer, const json_t *hello);
void roster_send(struct session *session, struct worker *worker, const struct message *message);
void roster_send_all(struct session *session, enum message_type type);
void roster_refuse(struct session *session, GBytes *peer, const char *reason);
/* Frees the worker. Its running task is charged a failure unless `reason` is NULL. */
void roster_drop(struct session *session, struct worker *worker, const char *reason);
/* Drops the unreachable, the silent and the overdue. `excused` is time that we were not listening.
 */
void roster_check(struct session *session, double excused);

/* dispatch.c: who gets what. */
void dispatch(struct session *session);
void dispatch_note_pace(struct session *session, const struct task *task, double seconds);

/* attempt.c: the life of one attempt. Each ending frees it. */
struct attempt *attempt_start(struct session *session, struct worker *worker, uint32_t index,
                              json_t *placement);
void attempt_succeed(struct session *session, struct attempt *attempt, json_t *report);
void attempt_fail(struct session *session, struct attempt *attempt, const char *reason,
                  bool hopeless);
void attempt_return(struct session *session, struct attempt *attempt);
void attempt_wake_rested(struct session *session);

/* relay.c: streams, which pass through their shard files. */
void relay_append(struct session *session, struct attempt *producer, GBytes *bytes);
void relay_fetch(struct session *session, struct attempt *reader, const struct message *request);
bool relay_seal(struct attempt *producer, GError **error);
/* Tells the readers of a task's stream that its attempt has ended, well or not. */
void relay_end(struct session *session, uint32_t task);

/* snapshot.c: what people see. */
void snapshot_show(struct session *session);
void snapshot_write(struct session *session, const char *state);
void snapshot_remark(struct session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
