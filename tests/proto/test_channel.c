/* Real sockets on loopback: who gets in, and what is too large. */
#include "tests/support/check.h"

#include <zmq.h>

#include "proto/channel.h"
#include "proto/pack.h"

static const struct message hello = {.type = MESSAGE_HELLO};

/* Returns the sender of the next frame, or NULL if none comes within so many turns. */
static GBytes *next_peer(struct channel *listener, int turns)
{
    for (; turns > 0; turns--) {
        channel_wait(listener, 20);
        GBytes *peer = NULL;
        g_autoptr(GBytes) frame = channel_receive(listener, &peer);
        if (frame)
            return peer;
    }
    return NULL;
}

static void only_the_holder_of_the_key_is_heard(void **state G_GNUC_UNUSED)
{
    struct contact contact = {0};
    g_autoptr(Channel) listener = channel_listen("127.0.0.1", &contact, NULL);
    assert_string_equal(contact.address, "127.0.0.1");

    struct contact guessed = contact;
    char unused[CONTACT_KEY_TEXT];
    zmq_curve_keypair(unused, guessed.worker_key);
    g_autoptr(Channel) stranger = channel_connect(&guessed, NULL);
    assert_true(channel_send(stranger, NULL, &hello, NULL));
    assert_null(next_peer(listener, 15));

    g_autoptr(Channel) worker = channel_connect(&contact, NULL);
    assert_true(channel_send(worker, NULL, &hello, NULL));
    g_autoptr(GBytes) peer = next_peer(listener, 1000);
    assert_non_null(peer);
    assert_true(channel_send(listener, peer, &(struct message){.type = MESSAGE_WELCOME}, NULL));
    channel_wait(worker, 20000);
    g_autoptr(GBytes) answer = channel_receive(worker, NULL);
    assert_non_null(answer);
    assert_null(channel_receive(stranger, NULL));
    assert_null(next_peer(listener, 2));
}

static void sending_reports_a_missing_peer_and_an_oversized_message(void **state G_GNUC_UNUSED)
{
    struct contact contact = {0};
    g_autoptr(Channel) listener = channel_listen("127.0.0.1", &contact, NULL);
    g_autoptr(GBytes) nobody = g_bytes_new_static("nobody", 6);
    g_autoptr(GBytes) blob = g_bytes_new_take(g_malloc0(PACK_MAX_BYTES), PACK_MAX_BYTES);
    GError *error = NULL;
    assert_false(channel_send(listener, nobody, &hello, &error));
    assert_error_says(&error, "connection was lost");
    assert_false(channel_send(listener, nobody, &(struct message){.blob = blob}, &error));
    assert_error_says(&error, "over the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_holder_of_the_key_is_heard),
        cmocka_unit_test(sending_reports_a_missing_peer_and_an_oversized_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
