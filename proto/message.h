/* The messages between a coordinator and its workers. docs/formats.md gives each one's fields. */
#ifndef PROTO_MESSAGE_H
#define PROTO_MESSAGE_H

#include <stdint.h>

#include "base/hash.h"

enum { PROTOCOL_VERSION = 1 };

/* Where the coordinator keeps a stream, within the output of its task. */
#define SHARD_FILE "facts.shard"

/* The most bytes of a stream that one message carries. */
enum { MESSAGE_CHUNK_BYTES = 1 << 20 };

enum message_type {
    MESSAGE_BEAT, /* either way: still here */
    /* From a worker. */
    MESSAGE_HELLO,
    MESSAGE_DONE,
    MESSAGE_FAILED,
    MESSAGE_RETURNED, /* the task was not finished, through no fault of its own */
    MESSAGE_APPEND,   /* more of the running task's stream */
    MESSAGE_FETCH,    /* asks for the next chunk of another task's stream */
    MESSAGE_LEAVE,
    /* From the coordinator. */
    MESSAGE_WELCOME,
    MESSAGE_REFUSED,
    MESSAGE_TASK,
    MESSAGE_STORED,    /* answers APPEND */
    MESSAGE_CHUNK,     /* answers FETCH; empty at the end of the stream */
    MESSAGE_BROKEN,    /* answers FETCH: the producer was lost */
    MESSAGE_STOP,      /* checkpoint and leave */
    MESSAGE_FINISHED,  /* the run is over */
    MESSAGE_DISMISSED, /* this worker was given up for dead */
    MESSAGE_TYPE_COUNT,
};

struct message {
    enum message_type type;
    struct hash task; /* empty text when the message is about no task */
    uint64_t number;  /* an attempt, or an offset in a stream */
    json_t *body;     /* an object, or NULL */
    GBytes *blob;     /* or NULL */
};

/* Appends the encoded message to `out`. */
void message_encode(const struct message *message, GByteArray *out);

/* On success *message owns a body and a blob, which message_clear releases. The blob shares
 * the memory of `frame`. */
bool message_decode(GBytes *frame, struct message *message, GError **error);
void message_clear(struct message *message);

typedef struct message Message;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Message, message_clear)

/* Copies `size` characters into *id if they are a task's id: 32 lower-case hexadecimal digits. */
bool message_parse_id(const char *text, size_t size, struct hash *id);

#endif
