/* ZeroMQ sockets that carry messages: one ROUTER in the coordinator, a DEALER in each worker.
 *
 * All traffic is encrypted with CURVE, and only the holder of the run's worker key is let in. A
 * peer is one TCP connection, within which nothing is lost or reordered; a worker that reconnects
 * is a stranger. No call blocks except channel_wait. A channel is for one thread at a time.
 */
#ifndef PROTO_CHANNEL_H
#define PROTO_CHANNEL_H

#include "proto/contact.h"
#include "proto/message.h"

struct channel;

/* Listens on a free port of `address`, and fills in the place and the keys of *contact. */
struct channel *channel_listen(const char *address, struct contact *contact, GError **error);
struct channel *channel_connect(const struct contact *contact, GError **error);

/* Gives unsent messages a moment to leave. Accepts NULL. */
void channel_close(struct channel *channel);

typedef struct channel Channel;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, channel_close)

/* Waits until a frame can be received, the time is up, or a signal arrives. */
void channel_wait(struct channel *channel, int milliseconds);

/* Returns the next frame for the caller to decode and release, or NULL if there is none. A
 * listener also gets the sender in *peer, to release likewise; a worker passes NULL. */
GBytes *channel_receive(struct channel *channel, GBytes **peer);

/* Fails when the peer is gone or has stopped reading, or the message is over the size limit. */
bool channel_send(struct channel *channel, GBytes *peer, const struct message *message,
                  GError **error);

#endif
