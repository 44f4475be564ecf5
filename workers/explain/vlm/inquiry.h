/* Puts many cases to a server at once, and keeps what it answers. A request holds the prompt and
 * the pixels, and never a case's name, file name or label. */
#ifndef WORKERS_EXPLAIN_VLM_INQUIRY_H
#define WORKERS_EXPLAIN_VLM_INQUIRY_H

#include "workers/explain/cases/cases.h"
#include "workers/explain/cases/chain.h"
#include "workers/explain/vlm/answers.h"

struct inquiry {
    const struct cases *cases;
    /* Called only if some answer is not stored yet, since a server can take minutes to start. */
    const struct server *(*start_server)(void *context, GError **error);
    void *context;
    struct answers *answers;
    const char *model, *prompt;
    const char *source;   /* an address or a hash of weights, to tell stored answers apart */
    const json_t *fields; /* further keys of each request, where null removes one; may be NULL */
    int pixels, concurrency;
    bool restate; /* given findings go into the question, for a server that cannot continue */
    int (*stops)(void);
};

struct question {
    size_t index;              /* of the case */
    const struct chain *given; /* findings from which the model goes on, or NULL */
};

/* Fills a zeroed answer for each question; a text holds only what the model added. A question
 * that fails is no error, unless so many do that the server must be at fault. After a stop, the
 * requests that are under way are awaited and kept, and the call fails. */
bool inquiry_ask(const struct inquiry *inquiry, const struct question *questions,
                 struct vlm_answer *answers, size_t count, GError **error);

#endif
