#include "workers/runtime/link.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/tree.h"
#include "proto/process.h"

enum { WAIT_MS = 50 };

struct link {
    double patience;
    GThread *keeper;
    GMutex mutex; /* guards the channel and everything down to the atomics */
    GCond closing;
    struct channel *channel;
    GQueue tasks, replies; /* of struct message */
    json_t *welcome;
    GError *refusal;
    uint64_t attempt;
    double pumped, silence, beaten;
    bool finished, closed;
    atomic_bool stop_received, held;
    _Atomic double share;
};

bool link_is_stopping(const struct link *link)
{
    return link->stop_received || process_stop_count() > 0;
}

static _Noreturn void abandon(struct link *link, int status, const char *reason)
{
    fprintf(stderr, "leaving: %s\n", reason);
    channel_send(link->channel, NULL, &(struct message){.type = MESSAGE_LEAVE}, NULL);
    channel_close(link->channel);
    _exit(status);
}

static void accept_message(struct link *link, struct message *message)
{
    switch (message->type) {
    case MESSAGE_TASK:
    case MESSAGE_STORED:
    case MESSAGE_CHUNK:
    case MESSAGE_BROKEN:
        g_queue_push_tail(message->type == MESSAGE_TASK ? &link->tasks : &link->replies,
                          g_memdup2(message, sizeof *message));
        *message = (struct message){0};
        break;
    case MESSAGE_WELCOME:
        if (!link->welcome)
            link->welcome = g_steal_pointer(&message->body);
        break;
    case MESSAGE_REFUSED:
        error_input(&link->refusal, "refused: %s", tree_text(message->body, "error"));
        break;
    case MESSAGE_STOP:
        link->stop_received = true;
        break;
    case MESSAGE_FINISHED:
        link->finished = true;
        break;
    case MESSAGE_DISMISSED:
        if (!link->finished && !link->stop_received)
            abandon(link, STATUS_CUT_OFF, "the coordinator has given this worker up");
        break;
    default:
        break;
    }
}

/* Takes in what has arrived and sends a heartbeat if one is due. The mutex must be held. */
static void pump(struct link *link, int milliseconds)
{
    if (milliseconds > 0)
        channel_wait(link->channel, milliseconds);
    double now = process_now();
    /* Time for which this process was itself suspended is no silence of the coordinator's. */
    link->silence += MIN(now - link->pumped, 4 * WAIT_MS / 1000.0);
    link->pumped = now;
    for (GBytes *frame; !link->refusal && (frame = channel_receive(link->channel, NULL));) {
        g_auto(Message) message = {0};
        if (message_decode(frame, &message, &link->refusal))
            accept_message(link, &message);
        g_bytes_unref(frame);
        link->silence = 0;
    }
    if (!link->welcome || link->finished)
        return;
    if (link->refusal || link->silence > link->patience)
        abandon(link, STATUS_CUT_OFF,
                link->refusal ? link->refusal->message : "the coordinator has fallen silent");
    if (now - link->beaten >= MIN(link->patience / 5, 1)) {
        g_autoptr(json_t) body = json_pack("{sf}", "share", link->share);
        channel_send(link->channel, NULL,
                     &(struct message){.type = MESSAGE_BEAT, .number = link->attempt, .body = body},
                     NULL);
        link->beaten = now;
    }
}

static void pump_during_task(struct link *link, int milliseconds)
{
    pump(link, milliseconds);
    if (link->attempt && !link->held && link_is_stopping(link))
        abandon(link, STATUS_STOPPED, "asked to stop");
}

static void *keep_alive(void *data)
{
    struct link *link = data;
    g_mutex_lock(&link->mutex);
    while (!link->closed) {
        pump_during_task(link, 0);
        g_cond_wait_until(&link->closing, &link->mutex,
                          g_get_monotonic_time() + WAIT_MS * G_TIME_SPAN_MILLISECOND);
    }
    g_mutex_unlock(&link->mutex);
    return NULL;
}

static bool is_superseded(const char *folder, const struct contact *contact)
{
    struct contact current;
    return contact_read(folder, &current, NULL) &&
           strcmp(current.server_key, contact->server_key) != 0;
}

static bool await_welcome(struct link *link, const char *folder, const struct contact *contact,
                          GError **error)
{
    for (int turn = 1; !link->welcome && !link->refusal; turn++) {
        if (link_is_stopping(link))
            return process_stopped(error, "asked to stop");
        if (link->silence > MAX(link->patience, 2) ||
            (turn % 4 == 0 && is_superseded(folder, contact))) {
            g_set_error(error, ERROR_DOMAIN, STATUS_UNANSWERED, "no answer from %s, port %d",
                        contact->host, contact->port);
            return false;
        }
        pump(link, WAIT_MS);
    }
    if (link->refusal)
        g_propagate_error(error, g_error_copy(link->refusal));
    return !link->refusal;
}

struct link *link_open(const char *folder, const struct contact *contact, json_t *hello,
                       json_t **welcome, GError **error)
{
    g_autoptr(Link) link = g_new0(struct link, 1);
    g_mutex_init(&link->mutex);
    g_cond_init(&link->closing);
    link->patience = contact->patience;
    link->pumped = process_now();
    if (!(link->channel = channel_connect(contact, error)) ||
        !link_send(link, &(struct message){.type = MESSAGE_HELLO, .body = hello}, error) ||
        !await_welcome(link, folder, contact, error))
        return NULL;
    *welcome = json_incref(link->welcome);
    link->keeper = g_thread_new("heartbeat", keep_alive, link);
    return g_steal_pointer(&link);
}

static void free_message(void *message)
{
    message_clear(message);
    g_free(message);
}

void link_close(struct link *link)
{
    if (!link)
        return;
    g_mutex_lock(&link->mutex);
    link->closed = true;
    g_cond_signal(&link->closing);
    g_mutex_unlock(&link->mutex);
    if (link->keeper)
        g_thread_join(link->keeper);
    if (link->channel && !link->finished)
        channel_send(link->channel, NULL, &(struct message){.type = MESSAGE_LEAVE}, NULL);
    channel_close(link->channel);
    g_queue_clear_full(&link->tasks, free_message);
    g_queue_clear_full(&link->replies, free_message);
    json_decref(link->welcome);
    g_clear_error(&link->refusal);
    g_mutex_clear(&link->mutex);
    g_cond_clear(&link->closing);
    g_free(link);
}

static void pop_into(GQueue *queue, struct message *message)
{
    g_autofree struct message *first = g_queue_pop_head(queue);
    *message = *first;
}

bool link_next_task(struct link *link, struct message *task, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->mutex);
    link->attempt = 0;
    link->share = 0;
    link->held = false;
    while (link->tasks.length == 0 && !link->finished && !link_is_stopping(link))
        pump(link, WAIT_MS);
    if (link->finished)
        return false;
    if (link_is_stopping(link))
        return process_stopped(error, "asked to stop");
    pop_into(&link->tasks, task);
    link->attempt = task->number;
    return true;
}

void link_next_reply(struct link *link, struct message *reply)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->mutex);
    while (link->replies.length == 0) {
        if (link->finished)
            abandon(link, 0, "the run is over");
        pump_during_task(link, WAIT_MS);
    }
    pop_into(&link->replies, reply);
}

bool link_send(struct link *link, const struct message *message, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->mutex);
    return channel_send(link->channel, NULL, message, error);
}

void link_set_share(struct link *link, double share)
{
    link->share = share;
}

void link_hold(struct link *link)
{
    link->held = true;
}
