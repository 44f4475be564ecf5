/* Streams. What a producer sends is appended to its shard, and readers pull chunks of that file.
 *
 * A reader that has caught up with a running producer is parked until more arrives. So live readers
 * and later replays get the same bytes the same way, and a slow reader costs no memory.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "coordinator/session.h"

/* Returns up to one chunk from `offset`, empty at the end of the file, or NULL with errno set. */
static GBytes *read_chunk(int descriptor, uint64_t offset)
{
    g_autofree char *bytes = g_malloc(MESSAGE_CHUNK_BYTES);
    ssize_t size = pread(descriptor, bytes, MESSAGE_CHUNK_BYTES, (off_t)offset);
    return size < 0 ? NULL : g_bytes_new_take(g_steal_pointer(&bytes), (gsize)size);
}

static GBytes *read_stored_chunk(struct session *session, const struct task *task, uint64_t offset)
{
    g_autofree char *path = store_path(session->ledger->store, task->id.text, SHARD_FILE);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    GBytes *chunk = descriptor < 0 ? NULL : read_chunk(descriptor, offset);
    if (!chunk && !session->fault)
        error_errno(&session->fault, ERROR_FAILED, path);
    if (descriptor >= 0)
        close(descriptor);
    return chunk;
}

static void answer(struct session *session, struct attempt *reader, uint32_t source)
{
    const struct task *task = session->graph->tasks[source];
    const struct attempt *producer = reader->broken ? NULL : session->running[source];
    reader->reading = producer ? (int64_t)source : -1;
    reader->parked = producer && reader->offset >= producer->shard_size;
    if (reader->parked)
        return;
    g_autoptr(GBytes) chunk = NULL;
    if (producer)
        chunk = read_chunk(producer->shard, reader->offset);
    else if (!reader->broken && board_state(session->board, source) == TASK_DONE)
        chunk = read_stored_chunk(session, task, reader->offset);
    roster_send(session, reader->worker,
                &(struct message){chunk ? MESSAGE_CHUNK : MESSAGE_BROKEN, task->id, reader->offset,
                                  NULL, chunk});
}

void relay_fetch(struct session *session, struct attempt *reader, const struct message *request)
{
    int64_t source = graph_find(session->graph, request->task.text);
    if (source < 0 || source == reader->task ||
        !(session->graph->tasks[source]->flags & TASK_STREAMS)) {
        roster_drop(session, reader->worker, "it asked for a stream that does not exist");
        return;
    }
    reader->offset = request->number;
    answer(session, reader, (uint32_t)source);
}

static void wake_readers(struct session *session, uint32_t source, bool broken)
{
    GHashTableIter each;
    void *worker;
    g_hash_table_iter_init(&each, session->workers);
    while (g_hash_table_iter_next(&each, NULL, &worker)) {
        struct attempt *reader = g_queue_peek_head(&((struct worker *)worker)->attempts);
        if (!reader || reader->reading != source)
            continue;
        reader->broken |= broken;
        if (reader->parked)
            answer(session, reader, source);
    }
}

static bool append_to_shard(struct attempt *producer, const char *bytes, size_t size,
                            GError **error)
{
    g_autofree char *path = g_build_filename(producer->work, SHARD_FILE, NULL);
    if (producer->shard < 0 &&
        (producer->shard = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0)
        return error_errno(error, ERROR_FAILED, path);
    for (size_t done = 0; done < size;) {
        ssize_t written = write(producer->shard, bytes + done, size - done);
        if (written < 0)
            return error_errno(error, ERROR_FAILED, path);
        done += (size_t)written;
    }
    producer->shard_size += size;
    return true;
}

void relay_append(struct session *session, struct attempt *producer, GBytes *bytes)
{
    if (!bytes || !(session->graph->tasks[producer->task]->flags & TASK_STREAMS)) {
        roster_drop(session, producer->worker, "it streamed what it should not");
        return;
    }
    if (session->fault || !append_to_shard(producer, g_bytes_get_data(bytes, NULL),
                                           g_bytes_get_size(bytes), &session->fault))
        return;
    roster_send(session, producer->worker, &(struct message){.type = MESSAGE_STORED});
    wake_readers(session, producer->task, false);
}

bool relay_seal(struct attempt *producer, GError **error)
{
    return producer->shard < 0 || fdatasync(producer->shard) == 0 ||
           error_errno(error, ERROR_FAILED, producer->work);
}

void relay_end(struct session *session, uint32_t task)
{
    wake_readers(session, task, board_state(session->board, task) != TASK_DONE);
}
