/* The outcome of every request, kept in `answers.jsonl` as it arrives, so that nothing is paid for
 * twice. A line that a crash tore is ignored. Thread-safe; one process has the file at a time. */
#ifndef WORKERS_EXPLAIN_VLM_ANSWERS_H
#define WORKERS_EXPLAIN_VLM_ANSWERS_H

#include "workers/explain/vlm/server.h"

#define ANSWERS_FILE "answers.jsonl"

/* One of the completion's text and `failure` is set. The counts cover all runs. */
struct vlm_answer {
    struct completion completion;
    char *failure;
    bool reused; /* from an earlier run */
};

void answer_clear(struct vlm_answer *answer);

struct answers;

struct answers *answers_open(const char *folder, GError **error);
void answers_close(struct answers *answers); /* accepts NULL */

typedef struct answers Answers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answers, answers_close)

/* Fills a zeroed answer with the last outcome that an earlier run stored for the request, if any.
 */
void answers_find(const struct answers *answers, const char *request, struct vlm_answer *answer);

/* The line is on disk when this returns. */
bool answers_add(struct answers *answers, const char *request, const char *id,
                 const struct vlm_answer *answer, GError **error);

#endif
