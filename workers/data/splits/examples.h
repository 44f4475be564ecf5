/* Choosing a rule's examples: the first positives and the first negatives of a list of candidates.
 * Rules and sizes that read the same list therefore share most of their images. */
#ifndef WORKERS_DATA_SPLITS_EXAMPLES_H
#define WORKERS_DATA_SPLITS_EXAMPLES_H

#include "logic/rule.h"
#include "workers/data/splits/stream.h"

/* Keys as uint64_t: the negatives at [false] and the positives at [true]. */
struct examples {
    GArray *keys[2];
};

void examples_clear(struct examples *examples);

typedef struct examples Examples;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Examples, examples_clear)

struct examples_request {
    const struct rule *rule;
    size_t size;         /* 0, for a list, takes as many as the ratio allows, up to 5,000 */
    const char *setting; /* the name of `size`, for messages */
    size_t min_positives;
    size_t negatives; /* to each positive; 0 takes the candidates as they come */
};

/* Each fills zeroed examples, which the caller clears even after an error. */
bool examples_from_list(struct examples *examples, const struct examples_request *request,
                        const struct dataset *dataset, const GArray *images, GError **error);
bool examples_from_stream(struct examples *examples, const struct examples_request *request,
                          struct stream *memory, struct rendering rendering, uint32_t stream,
                          GError **error);

#endif
