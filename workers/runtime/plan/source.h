/* One study as the planner uses it: its sets of images, each worked out once, and the pieces in
 * which they are perceived. */
#ifndef WORKERS_RUNTIME_PLAN_SOURCE_H
#define WORKERS_RUNTIME_PLAN_SOURCE_H

#include "workers/data/splits/study.h"

struct sample {
    struct image_set *set;
    json_t *packed; /* by inputs_pack_set */
};

struct source {
    struct study *study;
    json_t *settings; /* what a worker opens the same study with */
    char *name;       /* for the results */
    struct hash schema_hash;
    GHashTable *rules, *samples, *cohorts, *cached;
};

/* Keeps a reference to `settings`. */
struct source *source_open(json_t *settings, GError **error);
void source_destroy(struct source *source); /* accepts NULL */

/* All that follows is owned by the source. */

const struct rule *source_rule(struct source *source, const char *text, GError **error);

const struct sample *source_held_out(struct source *source, int fold);
const struct sample *source_validation(struct source *source, int fold, GError **error);
const struct sample *source_test(struct source *source, const struct rule *rule, int fold,
                                 GError **error);
const struct sample *source_train(struct source *source, const struct rule *rule, int seed,
                                  int fold, int size, GError **error);

/* The examples among `sample` that serve for reasoning on true facts, as study_described. */
const struct sample *source_described(struct source *source, const struct sample *sample,
                                      bool training, GError **error);

/* The pieces (of struct sample) that together hold a sample's images. Those that no earlier sample
 * of this seed and fold had are cut into new pieces, so no model perceives an image twice. */
const GPtrArray *source_pieces(struct source *source, const struct sample *sample, int seed,
                               int fold);

/* Whether this is the first time that an image is asked for in the cache called `cache`. */
bool source_is_first_use(struct source *source, const char *cache, uint64_t key);

/* A hash of every image that has been asked for. */
struct hash source_digest(const struct source *source);

#endif
