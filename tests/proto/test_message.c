/* The message and batch decoders: round trips, and input that is cut, damaged or boastful. */
#include "tests/support/check.h"

#include "base/rng.h"
#include "proto/batch.h"
#include "proto/message.h"
#include "proto/pack.h"

static GBytes *sample_frame(struct message *message)
{
    *message = (struct message){MESSAGE_DONE, hash_bytes("task", 4), INT64_MAX,
                                json_pack("{ss sI sf s[b n i {}] s{ss}}", "text", "größe", "big",
                                          -((json_int_t)1 << 40), "real", 0.1, "list", true, 300,
                                          "inner", "", ""),
                                g_bytes_new_static("\0blob", 5)};
    GByteArray *bytes = g_byte_array_new();
    message_encode(message, bytes);
    return g_byte_array_free_to_bytes(bytes);
}

static bool decodes(const void *bytes, size_t size, GError **error)
{
    g_autoptr(GBytes) frame = g_bytes_new(bytes, size);
    g_auto(Message) message = {0};
    return message_decode(frame, &message, error);
}

static void a_message_survives_the_round_trip(void **state G_GNUC_UNUSED)
{
    g_auto(Message) sent, received;
    g_autoptr(GBytes) frame = sample_frame(&sent);
    assert_true(message_decode(frame, &received, NULL));
    assert_int_equal(received.type, sent.type);
    assert_int_equal(received.number, sent.number);
    assert_string_equal(received.task.text, sent.task.text);
    assert_true(json_equal(received.body, sent.body));
    assert_true(g_bytes_equal(received.blob, sent.blob));
}

static void every_truncation_is_refused(void **state G_GNUC_UNUSED)
{
    g_auto(Message) sent;
    g_autoptr(GBytes) frame = sample_frame(&sent);
    for (size_t size = 0; size < g_bytes_get_size(frame); size++)
        assert_false(decodes(g_bytes_get_data(frame, NULL), size, NULL));
}

static void damage_is_either_refused_or_decoded(void **state G_GNUC_UNUSED)
{
    g_auto(Message) sent;
    g_autoptr(GBytes) frame = sample_frame(&sent);
    size_t size = g_bytes_get_size(frame), refused = 0;
    for (uint64_t trial = 0; trial < 5000; trial++) {
        struct rng rng = rng_keyed(1, trial, 0);
        g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(frame, NULL), size);
        bytes[rng_below(&rng, (uint32_t)size)] = (uint8_t)rng_next(&rng);
        g_autoptr(GError) error = NULL;
        bool decoded = decodes(bytes, size, &error);
        assert_true(decoded == (error == NULL));
        refused += !decoded;
    }
    assert_in_range(refused, 1000, 4999);
}

static void counts_beyond_the_bytes_are_refused(void **state G_GNUC_UNUSED)
{
    GError *error = NULL;
    assert_false(decodes("\xdd\x7f\xff\xff\xff", 5, &error));
    assert_error_says(&error, "at most");
    assert_false(decodes("\xdf\x00\x01\x00\x00", 5, NULL));
    assert_false(decodes("\xdb\xff\xff\xff\xff", 5, NULL));
    uint8_t nested[1000];
    memset(nested, 0x91, sizeof nested);
    nested[sizeof nested - 1] = 0;
    assert_false(decodes(nested, sizeof nested, NULL));
}

static void another_version_is_named(void **state G_GNUC_UNUSED)
{
    GError *error = NULL;
    assert_false(decodes("\x92\x07\xc0", 3, &error));
    assert_error_says(&error, "protocol version 7");
}

static struct facts *random_facts(const struct schema *schema, struct rng *rng, size_t scenes)
{
    struct facts *facts = facts_create(schema);
    for (size_t i = 0; i < scenes; i++)
        facts_add_scene(facts, (int)rng_below(rng, 5));
    for (size_t i = 0; i < facts->object_count * schema->object_width; i++)
        facts->objects[i] = rng_uniform(rng);
    for (size_t i = 0; i < scenes * schema->image_width; i++)
        facts->images[i] = rng_uniform(rng);
    return facts;
}

static void encode_again(void *out, const struct facts *facts, const uint64_t *keys)
{
    batch_encode(facts, keys, out);
}

static GByteArray *sample_stream(const struct schema *schema, struct rng *rng)
{
    GByteArray *stream = g_byte_array_new();
    for (size_t scenes = 0; scenes < 20; scenes++) {
        uint64_t keys[20];
        for (size_t i = 0; i < scenes; i++)
            keys[i] = rng_next(rng);
        g_autoptr(Facts) facts = random_facts(schema, rng, scenes);
        batch_encode(facts, keys, stream);
    }
    return stream;
}

static void batches_survive_being_cut_anywhere(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = schema_create();
    for (uint64_t trial = 0; trial < 20; trial++) {
        if (trial == 10)
            schema_add_concept(schema, "age", CONCEPT_NUMERIC, CONCEPT_OF_IMAGE, NULL);
        struct rng rng = rng_keyed(2, trial, 0);
        g_autoptr(GByteArray) stream = sample_stream(schema, &rng);
        g_autoptr(GByteArray) again = g_byte_array_new();
        g_autoptr(BatchReader) reader = batch_reader_create(schema, encode_again, again);
        for (size_t at = 0, size; at < stream->len; at += size) {
            size = rng_below(&rng, (uint32_t)MIN(stream->len - at, 700) + 1);
            assert_true(batch_reader_feed(reader, stream->data + at, size, NULL));
        }
        assert_true(batch_reader_finish(reader, NULL));
        assert_int_equal(again->len, stream->len);
        assert_memory_equal(again->data, stream->data, stream->len);
    }
}

static void a_cut_or_foreign_stream_is_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = schema_create();
    g_autoptr(Schema) wider = schema_create();
    schema_add_concept(wider, "area", CONCEPT_NUMERIC, CONCEPT_OF_OBJECT, NULL);
    struct rng rng = rng_keyed(3, 0, 0);
    g_autoptr(GByteArray) stream = sample_stream(schema, &rng);
    g_autoptr(GByteArray) again = g_byte_array_new();
    g_autoptr(BatchReader) cut = batch_reader_create(schema, encode_again, again);
    g_autoptr(BatchReader) foreign = batch_reader_create(wider, encode_again, again);
    GError *error = NULL;
    assert_true(batch_reader_feed(cut, stream->data, stream->len - 1, NULL));
    assert_false(batch_reader_finish(cut, &error));
    assert_error_says(&error, "inside a batch");
    assert_false(batch_reader_feed(foreign, stream->data, stream->len, &error));
    assert_error_says(&error, "another schema");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_survives_the_round_trip),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(damage_is_either_refused_or_decoded),
        cmocka_unit_test(counts_beyond_the_bytes_are_refused),
        cmocka_unit_test(another_version_is_named),
        cmocka_unit_test(batches_survive_being_cut_anywhere),
        cmocka_unit_test(a_cut_or_foreign_stream_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
