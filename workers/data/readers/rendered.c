#include "workers/data/readers/rendered.h"

#include <string.h>

#include "workers/data/digest.h"
#include "workers/data/readers/reader.h"
#include "workers/data/render/render.h"

enum { VALIDATION_IMAGES = 1000 };

uint64_t rendered_digest(uint64_t seed, uint64_t key)
{
    return digest_join(digest_join(RENDER_VERSION, seed), key);
}

static void begin(struct dataset *dataset, uint64_t seed)
{
    g_autoptr(Schema) schema = clevr_schema();
    dataset->truth = facts_create(schema);
    dataset->size = (struct image_size){CLEVR_WIDTH, CLEVR_HEIGHT};
    dataset->seed = seed;
}

static void add_scene(struct dataset *dataset, uint64_t key)
{
    struct scene scene;
    scene_sample(&scene, dataset->seed, key);
    scene_annotate(&scene, dataset->truth);
    struct dataset_entry entry = {
        .key = key,
        .digest = rendered_digest(dataset->seed, key),
        .part = rendered_stream(key) == RENDERED_TEST ? DATASET_VAL : DATASET_TRAIN,
        .annotated = true,
    };
    g_array_append_val(dataset->entries, entry);
}

static void add_stream(struct dataset *dataset, uint32_t stream, size_t count)
{
    for (uint32_t number = 0; number < count; number++)
        add_scene(dataset, rendered_key(stream, number));
}

struct dataset *rendered_select(uint64_t seed, const uint64_t *keys, size_t count)
{
    struct dataset *dataset = dataset_create(&reader_rendered, "rendered");
    begin(dataset, seed);
    for (size_t i = 0; i < count; i++)
        add_scene(dataset, keys[i]);
    dataset_seal(dataset);
    return dataset;
}

struct dataset *rendered_pool(uint64_t seed, size_t count)
{
    struct dataset *dataset = dataset_create(&reader_rendered, "rendered");
    begin(dataset, seed);
    add_stream(dataset, RENDERED_TRAIN, count);
    dataset_seal(dataset);
    const uint64_t family[] = {RENDER_VERSION, seed, RENDERED_TRAIN};
    dataset->family = hash_bytes(family, sizeof family);
    return dataset;
}

static bool recognises(const char *path)
{
    return g_str_has_prefix(path, "rendered:");
}

static bool load(struct dataset *dataset, GError **error)
{
    g_auto(GStrv) words = g_strsplit(dataset->path, ":", 3);
    guint64 count, seed = 0;
    if (!g_ascii_string_to_unsigned(words[1], 10, 1, DATASET_MAX_IMAGES, &count, NULL) ||
        (words[2] && !g_ascii_string_to_unsigned(words[2], 10, 0, G_MAXUINT64, &seed, NULL)))
        return error_input(error, "%s: expected %s, with a count from 1 to %d", dataset->path,
                           reader_rendered.expected, DATASET_MAX_IMAGES);
    begin(dataset, seed);
    add_stream(dataset, RENDERED_TRAIN, count);
    add_stream(dataset, RENDERED_TEST, VALIDATION_IMAGES);
    dataset_seal(dataset);
    return true;
}

static void draw(const struct dataset *dataset, size_t image, struct image_size size, uint8_t *rgb)
{
    struct scene scene;
    scene_sample(&scene, dataset->seed, dataset_entry(dataset, image)->key);
    render_scene(&scene, size, rgb);
}

const struct reader reader_rendered = {
    .layout = "rendered CLEVR",
    .expected = "rendered:COUNT or rendered:COUNT:SEED",
    .recognises = recognises,
    .load = load,
    .draw = draw,
};
