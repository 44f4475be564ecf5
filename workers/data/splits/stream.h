/* The annotations at the start of a stream of rendered scenes, kept because a grid asks for the
 * same ones again for every rule, size and level. Not thread-safe. */
#ifndef WORKERS_DATA_SPLITS_STREAM_H
#define WORKERS_DATA_SPLITS_STREAM_H

#include "workers/data/readers/rendered.h"

/* Zeroed, it holds nothing. It serves one rendering, and forgets when the stream changes. */
struct stream {
    struct facts *facts;
    uint32_t number;
};

void stream_clear(struct stream *stream);

/* Returns at least the first `count` scenes. The table lapses with the next call. */
const struct facts *stream_start(struct stream *stream, struct rendering rendering, uint32_t number,
                                 size_t count);

/* Appends `count` scenes from the key `first` on, using all cores. */
void stream_annotate(struct rendering rendering, uint64_t first, size_t count, struct facts *facts);

#endif
