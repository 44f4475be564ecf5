/* The functions of ZeroMQ that a channel calls, as a table in the module libgroundwork-zeromq.so.
 *
 * Linking the library itself would add its dozen dependencies, 2 ms, to the start of every command.
 */
#ifndef PROTO_ZEROMQ_TABLE_H
#define PROTO_ZEROMQ_TABLE_H

#include <zmq.h>

// clang-format off
#define ZEROMQ_FUNCTIONS(F)                                                                        \
    F(ctx_new) F(ctx_term) F(socket) F(close) F(setsockopt) F(getsockopt) F(bind) F(connect)       \
    F(poll) F(send) F(msg_init) F(msg_recv) F(msg_more) F(msg_data) F(msg_size) F(msg_close)       \
    F(curve_keypair) F(curve_public) F(z85_decode) F(strerror)
// clang-format on

struct zeromq {
#define MEMBER(name) __typeof__(zmq_##name) *name; // NOLINT(bugprone-macro-parentheses)
    ZEROMQ_FUNCTIONS(MEMBER)
#undef MEMBER
};

#define ZEROMQ_TABLE "groundwork_zeromq"

#endif
