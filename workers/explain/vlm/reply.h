/* Reads a model's reply, in a chain's own form or in free English, as a chain (docs/vlm.md). */
#ifndef WORKERS_EXPLAIN_VLM_REPLY_H
#define WORKERS_EXPLAIN_VLM_REPLY_H

#include "workers/explain/cases/chain.h"

struct reply_reader;

/* The lexicon must outlive the reader. */
struct reply_reader *reply_reader_create(const struct lexicon *lexicon);
void reply_reader_destroy(struct reply_reader *reader);

typedef struct reply_reader ReplyReader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReplyReader, reply_reader_destroy)

/* `text` is UTF-8. The diagnosis is -1 unless the text settles on one class; a text that was `cut`
 * short must announce it as the diagnosis. The caller clears the chain. */
struct chain reply_read(const struct reply_reader *reader, const char *text, bool cut);

#endif
