#include "workers/runtime/errand.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "proto/stamp.h"

enum { STREAM_WINDOW = 4 };

void errand_log(const struct errand *errand, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *stamp = stamp_of((double)time(NULL));
    for (char *rest = text; rest;)
        fprintf(stderr, "%s %s %s\n", stamp, errand->task->task.text, strsep(&rest, "\n"));
}

static void await_confirmations(struct errand *errand, int allowed)
{
    for (; errand->unconfirmed > allowed; errand->unconfirmed--) {
        g_auto(Message) reply = {0};
        link_next_reply(errand->link, &reply);
    }
}

bool errand_stream(struct errand *errand, const struct facts *facts, const uint64_t *keys,
                   GError **error)
{
    g_autoptr(GByteArray) batch = g_byte_array_new();
    batch_encode(facts, keys, batch);
    for (size_t at = 0; at < batch->len; at += MESSAGE_CHUNK_BYTES) {
        g_autoptr(GBytes) chunk =
            g_bytes_new_static(batch->data + at, MIN(batch->len - at, MESSAGE_CHUNK_BYTES));
        await_confirmations(errand, STREAM_WINDOW - 1);
        struct message append = {MESSAGE_APPEND, errand->task->task, errand->task->number, NULL,
                                 chunk};
        if (!link_send(errand->link, &append, error))
            return false;
        errand->unconfirmed++;
    }
    return true;
}

void errand_flush(struct errand *errand)
{
    await_confirmations(errand, 0);
}

bool errand_read_stream(struct errand *errand, const char *source, struct batch_reader *reader,
                        GError **error)
{
    struct message fetch = {.type = MESSAGE_FETCH};
    if (!message_parse_id(source, strlen(source), &fetch.task))
        return error_input(error, "'%s' is not the id of a task", source);
    errand_flush(errand);
    if (!link_send(errand->link, &fetch, error))
        return false;
    for (;;) {
        g_auto(Message) reply = {0};
        link_next_reply(errand->link, &reply);
        if (reply.type != MESSAGE_CHUNK) {
            errand->returned = true;
            return error_failed(error, "the stream of task %.8s broke off", source);
        }
        if (!reply.blob)
            return batch_reader_finish(reader, error);
        /* The next chunk travels while this one is decoded. */
        size_t size;
        const void *bytes = g_bytes_get_data(reply.blob, &size);
        fetch.number += size;
        if (!link_send(errand->link, &fetch, error))
            return false;
        if (!batch_reader_feed(reader, bytes, size, error)) {
            g_auto(Message) unwanted = {0};
            link_next_reply(errand->link, &unwanted);
            g_prefix_error(error, "the shard of task %s: ", source);
            return false;
        }
    }
}
