/* Data sets of rendered scenes. A seed has many endless streams of scenes, and a scene's key is
 * its stream and its number there. */
#ifndef WORKERS_DATA_READERS_RENDERED_H
#define WORKERS_DATA_READERS_RENDERED_H

#include "workers/data/dataset.h"
#include "workers/data/render/style.h"

/* Streams from RENDERED_EXAMPLES on are the reasoners' training images. Keys stay below 2^53,
 * which JSON holds exactly. */
enum { RENDERED_TRAIN, RENDERED_TEST, RENDERED_EXAMPLES, RENDERED_STREAMS = 1 << 21 };

static inline uint64_t rendered_key(uint32_t stream, uint32_t number)
{
    return (uint64_t)stream << 32 | number;
}

static inline uint64_t rendered_stream(uint64_t key)
{
    return key >> 32;
}

struct rendering {
    const struct style *style;
    uint64_t seed;
};

/* The scenes with these keys. */
struct dataset *rendered_select(struct rendering rendering, const uint64_t *keys, size_t count);

/* The first `count` scenes of RENDERED_TRAIN. All such sets of a seed share their pixel cache.
 * `known` has their annotations, or is NULL. */
struct dataset *rendered_pool(struct rendering rendering, const struct facts *known, size_t count);

/* What dataset_digest gives for that scene. */
uint64_t rendered_digest(struct rendering rendering, uint64_t key);

#endif
