/* A task as the code that carries it out sees it. Each kind of task is one function on this. */
#ifndef WORKERS_RUNTIME_ERRAND_H
#define WORKERS_RUNTIME_ERRAND_H

#include "proto/batch.h"
#include "workers/runtime/link.h"

struct errand {
    const struct message *task;
    const json_t *spec, *inputs; /* as planned (proto/graph.h) */
    const json_t *places;        /* `store`, and `pixels` if the run names that cache */
    const char *work;            /* where to write, if the task keeps files */
    struct link *link;
    double patience;
    bool srun;          /* whether groups are started as Slurm steps */
    double cpu_outside; /* processor seconds that other processes spent on the task */
    int unconfirmed;    /* chunks that were streamed and are not yet known to be stored */
    bool returned;      /* the task broke off through no fault of its own */
};

/* Returns the task's result (docs/formats.md) for the caller to release, or NULL. Bad input is not
 * tried again; any other failure is. */
typedef json_t *errand_function(struct errand *errand, GError **error);

/* Writes to the worker's log, tagging each line with the time and the task. */
void errand_log(const struct errand *errand, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a batch to the task's own stream, waiting if the coordinator is behind. */
bool errand_stream(struct errand *errand, const struct facts *facts, const uint64_t *keys,
                   GError **error);

/* Waits until all that was streamed is stored. */
void errand_flush(struct errand *errand);

/* Feeds `reader` the whole stream of the task `source`, which may still be running. */
bool errand_read_stream(struct errand *errand, const char *source, struct batch_reader *reader,
                        GError **error);

#endif
