/* The graph of tasks that a job expands to, and the rows of results.csv that they fill.
 *
 * A task's id is the hash of its kind and its spec, which names everything that its result depends
 * on: settings, versions, the hashes of data, and the ids of the tasks whose output it reads.
 * Adding an equal task twice yields the same one, so grid points share work without knowing it.
 */
#ifndef PROTO_GRAPH_H
#define PROTO_GRAPH_H

#include <stdint.h>

#include "base/hash.h"

enum task_flag {
    TASK_KEEPS_FILES = 1 << 0, /* its output is a folder in the store */
    TASK_STREAMS = 1 << 1,     /* its children may start while it runs; implies KEEPS_FILES */
    TASK_NEEDS_GPU = 1 << 2,
    TASK_GROUP = 1 << 3, /* can use several ranks */
};

struct task {
    struct hash id;
    const char *kind;  /* a string that outlives the graph */
    char *label;       /* for people */
    json_t *spec;      /* an object */
    json_t *inputs;    /* how to get at what the spec names; no part of the id; may be NULL */
    uint32_t *parents; /* indices of earlier tasks */
    size_t parent_count;
    double cost; /* estimated core-seconds */
    unsigned flags;
};

/* A task's metrics are reported once for each row that names it. */
struct row {
    uint32_t task;
    json_t *cells; /* from columns to values; a column that does not apply is absent */
};

struct graph {
    struct task **tasks; /* parents before children */
    struct row *rows;    /* in the order of the grid */
    size_t task_count, row_count;
    struct graph_index *index;
};

struct graph *graph_create(void);
void graph_destroy(struct graph *graph); /* accepts NULL */

typedef struct graph Graph;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_destroy)

/* Adds a copy of `task`, whose id is ignored, unless an equal one is there. Returns the index.
 * Objects in the spec are kept by reference and hashed once, so they must not change afterwards. */
uint32_t graph_add(struct graph *graph, const struct task *task);

/* Keeps a reference to `cells`, unless the task already has an equal row. */
void graph_add_row(struct graph *graph, uint32_t task, json_t *cells);

/* Changes whenever the tasks or the rows do. */
struct hash graph_digest(const struct graph *graph);

/* Returns the index of a task, or -1. */
int64_t graph_find(const struct graph *graph, const char *id);

#endif
