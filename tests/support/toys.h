/* Toy networks: small graphs that between them use every operation, and every way in which
 * gradients meet. Tests of any back end loop over the table. */
#ifndef TESTS_SUPPORT_TOYS_H
#define TESTS_SUPPORT_TOYS_H

#include "workers/nn/graph.h"

/* A layer of this name only chooses anchors. It moves the loss, yet no gradient reaches it. */
#define TOY_ANCHOR_LAYER "anchors"

struct toy {
    const char *name;
    int width, height; /* of its images */
    /* Adds the operations; toy_graph does the rest. */
    void (*build)(struct nn_graph *graph);
};

/* Ends with an entry whose name is NULL. */
extern const struct toy toys[];

/* Returns NULL when there is none of that name. */
const struct toy *toy_named(const char *name);

/* Returns the finished graph, for the caller to g_free. Its inference runs every operation before
 * the first loss. */
struct nn_graph *toy_graph(const struct toy *toy);

#endif
