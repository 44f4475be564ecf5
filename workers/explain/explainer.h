/* The explainer: all that is needed to explain a new case, and its file (docs/explain.md). */
#ifndef WORKERS_EXPLAIN_EXPLAINER_H
#define WORKERS_EXPLAIN_EXPLAINER_H

#include "workers/explain/narrator/narrator.h"

enum { EXPLAINER_VERSION = 1 };

#define EXPLAINER_FILE "explainer.safetensors"
#define EXPLAINER_PERCEPTION "perception.safetensors"

/* It owns all its parts. */
struct explainer {
    struct rules *rules; /* and in them the lexicon */
    struct budget budget;
    json_t *meanings;
    /* How it sees images: by a `backbone` with its `hash`, by the `perception` with that hash in
     * its folder, or not at all. */
    json_t *eyes;
    struct narrator *narrator; /* or NULL */
};

void explainer_destroy(struct explainer *explainer); /* accepts NULL */

typedef struct explainer Explainer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explainer, explainer_destroy)

bool explainer_write(const struct explainer *explainer, const char *folder, GError **error);
struct explainer *explainer_read(const char *folder, GError **error);

/* The diagnosis and chain of a case whose concepts are known. */
struct chain explainer_tell(const struct explainer *explainer, const int8_t *findings);

#endif
