/* Batches of facts as they travel and as they lie in a shard: each is a four-byte length and a
 * MessagePack array whose matrices are binary blobs (docs/formats.md). */
#ifndef PROTO_BATCH_H
#define PROTO_BATCH_H

#include "logic/facts.h"

/* Appends one batch to `out`. Scene s of `facts` is about the image that keys[s] names. */
void batch_encode(const struct facts *facts, const uint64_t *keys, GByteArray *out);

/* Receives one batch, which lapses on return. */
typedef void batch_sink(void *context, const struct facts *facts, const uint64_t *keys);

/* Puts batches together again from chunks that are cut anywhere. */
struct batch_reader;

struct batch_reader *batch_reader_create(const struct schema *schema, batch_sink *sink,
                                         void *context);
void batch_reader_destroy(struct batch_reader *reader); /* accepts NULL */

typedef struct batch_reader BatchReader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BatchReader, batch_reader_destroy)

/* Hands the sink every batch that these bytes complete. */
bool batch_reader_feed(struct batch_reader *reader, const void *bytes, size_t size, GError **error);

/* Fails if the stream ended inside a batch. */
bool batch_reader_finish(const struct batch_reader *reader, GError **error);

#endif
