/* Evaluates a served model on a split, by the measures of every other method (docs/vlm.md).
 * A case without an answer, or whose answer names no class, counts as wrong. */
#ifndef WORKERS_EXPLAIN_VLM_EVALUATION_H
#define WORKERS_EXPLAIN_VLM_EVALUATION_H

#include "workers/explain/rules/rules.h"
#include "workers/explain/vlm/inquiry.h"

struct evaluation {
    const struct inquiry *inquiry;
    const json_t *about;       /* of the explanation that the cases are from */
    const struct rules *rules; /* which judge faithfulness */
    enum dataset_part split;
    size_t limit;   /* of cases, evenly spaced; 0 takes all */
    bool intervene; /* also correct each chain's false statements, and have the model go on */
    const char *folder;
};

/* Refuses a folder in which the results would replace files that are not an earlier run's. */
bool evaluation_check_folder(const char *folder, GError **error);

/* Writes the files that `groundwork report` reads, and returns the metrics as a new object. */
json_t *evaluation_run(const struct evaluation *evaluation, GError **error);

/* Fails if the metrics count a case that got no answer. */
bool evaluation_check_whole(const json_t *metrics, const char *folder, GError **error);

/* Prints the metrics on standard output. */
void evaluation_print(const json_t *metrics);

/* Asks about one case, and fills an empty chain. With `given` findings (may be NULL), those are its
 * statements and the model adds the diagnosis. */
bool evaluation_ask_one(const struct inquiry *inquiry, size_t index, const struct chain *given,
                        struct chain *chain, GError **error);

#endif
