#include "proto/channel.h"

#include <errno.h>
#include <sodium.h>
#include <string.h>

#include "base/file.h"
#include "proto/pack.h"
#include "proto/zeromq/table.h"

enum { KEY_BYTES = 32, LINGER_MS = 300, BACKLOG = 4096 };

/* The frames of a ZAP request (ZeroMQ RFC 27) that the answer depends on. */
enum { ZAP_REQUEST_ID = 1, ZAP_CLIENT_KEY = 6, ZAP_FRAMES };

struct channel {
    void *context, *socket;
    void *gate; /* a listener's ZAP handler, without which CURVE admits any client */
    uint8_t admitted[KEY_BYTES];
    GByteArray *scratch;
};

static const struct zeromq *zmq; /* set by the first channel to open, before any thread needs it */

static void set_int(void *socket, int option, int value)
{
    zmq->setsockopt(socket, option, &value, sizeof value);
}

static bool set_key(void *socket, int option, const char *key)
{
    return zmq->setsockopt(socket, option, key, strlen(key) + 1) == 0;
}

static struct channel *open_channel(int type, GError **error)
{
    const struct zeromq *loaded = zmq;
    if (!loaded && !(loaded = file_load_module("zeromq", ZEROMQ_TABLE, error)))
        return NULL;
    zmq = loaded;
    struct channel *channel = g_new0(struct channel, 1);
    channel->context = zmq->ctx_new();
    channel->socket = zmq->socket(channel->context, type);
    channel->scratch = g_byte_array_new();
    int64_t limit = PACK_MAX_BYTES + 1024; /* with room for CURVE's envelope */
    zmq->setsockopt(channel->socket, ZMQ_MAXMSGSIZE, &limit, sizeof limit);
    set_int(channel->socket, ZMQ_LINGER, LINGER_MS);
    return channel;
}

static struct channel *fail(const char *action, const char *endpoint, GError **error)
{
    error_input(error, "cannot %s %s: %s", action, endpoint, zmq->strerror(errno));
    return NULL;
}

struct channel *channel_listen(const char *address, struct contact *contact, GError **error)
{
    g_autoptr(Channel) channel = open_channel(ZMQ_ROUTER, error);
    if (!channel)
        return NULL;
    char secret[CONTACT_KEY_TEXT], worker_public[CONTACT_KEY_TEXT], bound[512];
    size_t bound_size = sizeof bound;
    if (zmq->curve_keypair(contact->server_key, secret) != 0 ||
        zmq->curve_keypair(worker_public, contact->worker_key) != 0)
        return fail("make keys with", "this build of ZeroMQ", error);
    zmq->z85_decode(channel->admitted, worker_public);
    channel->gate = zmq->socket(channel->context, ZMQ_REP);
    set_int(channel->gate, ZMQ_LINGER, 0);
    set_int(channel->socket, ZMQ_ROUTER_MANDATORY, 1);
    set_int(channel->socket, ZMQ_BACKLOG, BACKLOG);
    set_int(channel->socket, ZMQ_CURVE_SERVER, 1);

    g_autofree char *endpoint = g_strdup_printf("tcp://%s:*", address);
    if (zmq->bind(channel->gate, "inproc://zeromq.zap.01") != 0 ||
        !set_key(channel->socket, ZMQ_CURVE_SECRETKEY, secret) ||
        zmq->bind(channel->socket, endpoint) != 0 ||
        zmq->getsockopt(channel->socket, ZMQ_LAST_ENDPOINT, bound, &bound_size) != 0)
        return fail("listen on", address, error);
    char *colon = strrchr(bound, ':');
    *colon = '\0';
    contact->port = (int)g_ascii_strtoll(colon + 1, NULL, 10);
    g_strlcpy(contact->address, bound + strlen("tcp://"), sizeof contact->address);
    g_strlcpy(contact->host, g_get_host_name(), sizeof contact->host);
    return g_steal_pointer(&channel);
}

static const char *reachable_address(const struct contact *contact)
{
    if (strcmp(contact->address, "0.0.0.0") != 0)
        return contact->address;
    return strcmp(contact->host, g_get_host_name()) == 0 ? "127.0.0.1" : contact->host;
}

struct channel *channel_connect(const struct contact *contact, GError **error)
{
    g_autoptr(Channel) channel = open_channel(ZMQ_DEALER, error);
    if (!channel)
        return NULL;
    g_autofree char *endpoint =
        g_strdup_printf("tcp://%s:%d", reachable_address(contact), contact->port);
    char public_key[CONTACT_KEY_TEXT];
    errno = EINVAL;
    if (strlen(contact->worker_key) != CONTACT_KEY_TEXT - 1 ||
        zmq->curve_public(public_key, contact->worker_key) != 0 ||
        !set_key(channel->socket, ZMQ_CURVE_SERVERKEY, contact->server_key) ||
        !set_key(channel->socket, ZMQ_CURVE_PUBLICKEY, public_key) ||
        !set_key(channel->socket, ZMQ_CURVE_SECRETKEY, contact->worker_key) ||
        zmq->connect(channel->socket, endpoint) != 0)
        return fail("connect to", endpoint, error);
    return g_steal_pointer(&channel);
}

void channel_close(struct channel *channel)
{
    if (!channel)
        return;
    zmq->close(channel->socket);
    zmq->close(channel->gate);
    while (zmq->ctx_term(channel->context) != 0 && errno == EINTR)
        continue;
    g_byte_array_unref(channel->scratch);
    g_free(channel);
}

static void release_frame(void *frame)
{
    zmq->msg_close(frame);
    g_free(frame);
}

/* Receives one multi-part message and keeps its first `room` frames. Returns how many it had. */
static size_t receive_frames(void *socket, GBytes **frames, size_t room)
{
    size_t count = 0;
    for (bool more = true; more;) {
        zmq_msg_t *frame = g_new(zmq_msg_t, 1);
        zmq->msg_init(frame);
        if (zmq->msg_recv(frame, socket, ZMQ_DONTWAIT) < 0) {
            more = errno == EINTR;
            release_frame(frame);
            continue;
        }
        more = zmq->msg_more(frame);
        if (count < room)
            frames[count] = g_bytes_new_with_free_func(zmq->msg_data(frame), zmq->msg_size(frame),
                                                       release_frame, frame);
        else
            release_frame(frame);
        count++;
    }
    return count;
}

static bool send_frame(void *socket, const void *bytes, size_t size, int flags)
{
    while (zmq->send(socket, bytes, size, flags | ZMQ_DONTWAIT) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

static bool send_leading(void *socket, GBytes *frame)
{
    return send_frame(socket, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame), ZMQ_SNDMORE);
}

static void answer_gate(struct channel *channel)
{
    GBytes *frames[ZAP_FRAMES];
    size_t count;
    while ((count = receive_frames(channel->gate, frames, ZAP_FRAMES)) > ZAP_REQUEST_ID) {
        bool known = count == ZAP_FRAMES && g_bytes_get_size(frames[ZAP_CLIENT_KEY]) == KEY_BYTES &&
                     sodium_memcmp(g_bytes_get_data(frames[ZAP_CLIENT_KEY], NULL),
                                   channel->admitted, KEY_BYTES) == 0;
        send_frame(channel->gate, "1.0", 3, ZMQ_SNDMORE);
        send_leading(channel->gate, frames[ZAP_REQUEST_ID]);
        send_frame(channel->gate, known ? "200" : "400", 3, ZMQ_SNDMORE);
        send_frame(channel->gate, "", 0, ZMQ_SNDMORE); /* status text */
        send_frame(channel->gate, "", 0, ZMQ_SNDMORE); /* user */
        send_frame(channel->gate, "", 0, 0);           /* metadata */
        for (size_t i = 0; i < MIN(count, ZAP_FRAMES); i++)
            g_bytes_unref(frames[i]);
    }
}

void channel_wait(struct channel *channel, int milliseconds)
{
    zmq_pollitem_t items[] = {{channel->socket, 0, ZMQ_POLLIN, 0},
                              {channel->gate, 0, ZMQ_POLLIN, 0}};
    if (zmq->poll(items, channel->gate ? 2 : 1, milliseconds) > 0 && items[1].revents)
        answer_gate(channel);
}

GBytes *channel_receive(struct channel *channel, GBytes **peer)
{
    GBytes *frames[2] = {NULL, NULL};
    if (!peer) {
        receive_frames(channel->socket, frames, 1);
        return frames[0];
    }
    receive_frames(channel->socket, frames, 2);
    *peer = frames[0];
    return frames[1];
}

bool channel_send(struct channel *channel, GBytes *peer, const struct message *message,
                  GError **error)
{
    GByteArray *bytes = g_byte_array_set_size(channel->scratch, 0);
    message_encode(message, bytes);
    if (bytes->len > PACK_MAX_BYTES)
        return error_input(error, "a message of %u bytes is over the limit of %d", bytes->len,
                           PACK_MAX_BYTES);
    if ((peer && !send_leading(channel->socket, peer)) ||
        !send_frame(channel->socket, bytes->data, bytes->len, 0))
        return error_failed(error, "the connection was lost");
    return true;
}
