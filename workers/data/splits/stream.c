#include "workers/data/splits/stream.h"

#include "base/cores.h"

enum { RUN = 256 };

void stream_clear(struct stream *stream)
{
    g_clear_pointer(&stream->facts, facts_destroy);
}

void stream_annotate(struct rendering rendering, uint64_t first, size_t count, struct facts *facts)
{
    size_t run_count = (count + RUN - 1) / RUN;
    g_autofree struct facts **runs = g_new(struct facts *, run_count);
#pragma omp parallel for schedule(dynamic) num_threads(cores_available()) if (run_count > 1)
    for (size_t run = 0; run < run_count; run++) {
        runs[run] = facts_create(facts->schema);
        for (size_t i = run * RUN; i < MIN((run + 1) * RUN, count); i++)
            rendering.style->annotate(rendering.seed, first + i, runs[run]);
    }
    for (size_t run = 0; run < run_count; run++) {
        for (size_t i = 0; i < runs[run]->scene_count; i++)
            facts_copy_scene(facts, runs[run], i);
        facts_destroy(runs[run]);
    }
}

const struct facts *stream_start(struct stream *stream, struct rendering rendering, uint32_t number,
                                 size_t count)
{
    if (!stream->facts || stream->number != number) {
        g_autoptr(Schema) schema = rendering.style->schema();
        stream_clear(stream);
        *stream = (struct stream){facts_create(schema), number};
    }
    size_t known = stream->facts->scene_count;
    if (known < count)
        stream_annotate(rendering, rendered_key(number, (uint32_t)known), count - known,
                        stream->facts);
    return stream->facts;
}
