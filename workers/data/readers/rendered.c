#include "workers/data/readers/rendered.h"

#include <string.h>

#include "workers/data/digest.h"
#include "workers/data/readers/reader.h"

enum { VALIDATION_IMAGES = 1000 };

uint64_t rendered_digest(struct rendering rendering, uint64_t key)
{
    return digest_join(digest_join(rendering.style->version, rendering.seed), key);
}

static const struct rendering *rendering_of(const struct dataset *dataset)
{
    return g_bytes_get_data(dataset->store, NULL);
}

static struct dataset *begin(struct dataset *dataset, struct rendering rendering)
{
    g_autoptr(Schema) schema = rendering.style->schema();
    dataset->truth = facts_create(schema);
    dataset->layout = rendering.style->layout;
    dataset->size = rendering.style->size;
    dataset->store = g_bytes_new(&rendering, sizeof rendering);
    return dataset;
}

/* `known` may hold the start of the scene's stream. */
static void add_scene(struct dataset *dataset, uint64_t key, const struct facts *known)
{
    const struct rendering *rendering = rendering_of(dataset);
    if (known)
        facts_copy_scene(dataset->truth, known, (uint32_t)key);
    else
        rendering->style->annotate(rendering->seed, key, dataset->truth);
    struct dataset_entry entry = {
        .key = key,
        .part = rendered_stream(key) == RENDERED_TEST ? DATASET_VAL : DATASET_TRAIN,
        .has_objects = true,
    };
    entry.pixels = entry.digest = rendered_digest(*rendering, key);
    g_array_append_val(dataset->entries, entry);
}

static void add_stream(struct dataset *dataset, uint32_t stream, const struct facts *known,
                       size_t count)
{
    for (uint32_t number = 0; number < count; number++)
        add_scene(dataset, rendered_key(stream, number), known);
}

struct dataset *rendered_select(struct rendering rendering, const uint64_t *keys, size_t count)
{
    struct dataset *dataset =
        begin(dataset_create(&reader_rendered, rendering.style->name), rendering);
    for (size_t i = 0; i < count; i++)
        add_scene(dataset, keys[i], NULL);
    dataset_seal(dataset);
    return dataset;
}

struct dataset *rendered_pool(struct rendering rendering, const struct facts *known, size_t count)
{
    struct dataset *dataset =
        begin(dataset_create(&reader_rendered, rendering.style->name), rendering);
    add_stream(dataset, RENDERED_TRAIN, known, count);
    dataset_seal(dataset);
    const uint64_t family[] = {rendering.style->version, rendering.seed, RENDERED_TRAIN};
    dataset->family = hash_bytes(family, sizeof family);
    return dataset;
}

static bool recognises(const char *path)
{
    g_autofree char *name = g_strndup(path, strcspn(path, ":"));
    return strchr(path, ':') && style_find(name);
}

static bool load(struct dataset *dataset, GError **error)
{
    g_auto(GStrv) words = g_strsplit(dataset->path, ":", 3);
    guint64 count, seed = 0;
    if (!g_ascii_string_to_unsigned(words[1], 10, 1, DATASET_MAX_IMAGES, &count, NULL) ||
        (words[2] && !g_ascii_string_to_unsigned(words[2], 10, 0, G_MAXUINT64, &seed, NULL)))
        return error_input(error,
                           "%s: expected %s:COUNT or %s:COUNT:SEED, with a count from 1 to %d",
                           dataset->path, words[0], words[0], DATASET_MAX_IMAGES);
    begin(dataset, (struct rendering){style_find(words[0]), seed});
    add_stream(dataset, RENDERED_TRAIN, NULL, count);
    add_stream(dataset, RENDERED_TEST, NULL, VALIDATION_IMAGES);
    return true;
}

static bool draw(const struct dataset *dataset, size_t image, struct image_size size, uint8_t *rgb,
                 G_GNUC_UNUSED GError **error)
{
    const struct rendering *rendering = rendering_of(dataset);
    rendering->style->draw(rendering->seed, dataset_entry(dataset, image)->key, size, rgb);
    return true;
}

const struct reader reader_rendered = {
    .layout = "rendered images",
    .expected =
        "rendered:COUNT, rendered-2d:COUNT, rendered-textured:COUNT or rendered-shapes3d:COUNT",
    .recognises = recognises,
    .load = load,
    .read = draw,
};
