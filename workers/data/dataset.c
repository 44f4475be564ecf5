#include "workers/data/dataset.h"

#include <unistd.h>

#include "base/cores.h"
#include "workers/data/digest.h"
#include "workers/data/parallel.h"
#include "workers/data/readers/reader.h"

static const struct reader *const readers[] = {
    &reader_rendered,
    &reader_clevr,
};

const char *const dataset_part_names[DATASET_PARTS] = {"train", "val"};

struct dataset *dataset_create(const struct reader *reader, const char *path)
{
    struct dataset *dataset = g_atomic_rc_box_new0(struct dataset);
    dataset->reader = reader;
    dataset->path = g_strdup(path);
    dataset->entries = g_array_new(FALSE, TRUE, sizeof(struct dataset_entry));
    dataset->names = g_string_chunk_new(1 << 16);
    dataset->notes = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    return dataset;
}

static void clear(void *box)
{
    struct dataset *dataset = box;
    g_free(dataset->path);
    facts_destroy(dataset->truth);
    g_array_unref(dataset->entries);
    g_string_chunk_free(dataset->names);
    g_ptr_array_unref(dataset->notes);
}

void dataset_destroy(struct dataset *dataset)
{
    if (dataset)
        g_atomic_rc_box_release_full(dataset, clear);
}

struct dataset *dataset_share(const struct dataset *dataset)
{
    return g_atomic_rc_box_acquire((struct dataset *)dataset);
}

void dataset_seal(struct dataset *dataset)
{
    size_t count = dataset->entries->len;
    g_assert(count == dataset->truth->scene_count);
    g_autofree uint64_t *digests = g_new0(uint64_t, count + 1);
    for (size_t i = 0; i < count; i++)
        digests[i] = digest_join(dataset_digest(dataset, i), dataset_part(dataset, i));
    dataset->family = dataset->hash = hash_bytes(digests, count * sizeof *digests);
}

static bool check_entry(void *context, size_t image, GError **error)
{
    const struct dataset *dataset = context;
    const struct facts *truth = dataset->truth;
    struct dataset_entry *entry = dataset_entry(dataset, image);
    uint64_t pixels = 0;
    if (entry->file && !image_check(entry->file, &pixels, error))
        return false;
    size_t floats = (size_t)facts_objects_in(truth, image) * truth->schema->object_width;
    uint64_t objects = digest_bytes(facts_object(truth, image, 0), floats * sizeof(float));
    uint64_t whole =
        digest_bytes(facts_image(truth, image), truth->schema->image_width * sizeof(float));
    entry->digest = digest_join(digest_join(pixels, entry->annotated), digest_join(objects, whole));
    return true;
}

static const struct reader *find_reader(const char *path, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (readers[i]->recognises(path))
            return readers[i];
        g_string_append_printf(known, "\n  %s: %s", readers[i]->layout, readers[i]->expected);
    }
    if (access(path, R_OK) != 0)
        error_errno(error, ERROR_INPUT, path);
    else
        error_input(error, "%s: not a data set in a known layout:%s", path, known->str);
    return NULL;
}

struct dataset *dataset_open(const char *path, GError **error)
{
    const struct reader *reader = find_reader(path, error);
    if (!reader)
        return NULL;
    g_autoptr(Dataset) dataset = dataset_create(reader, path);
    if (!reader->load(dataset, error))
        return NULL;
    if (reader->draw)
        return g_steal_pointer(&dataset);
    if (!parallel_each(dataset->entries->len, cores_available(), "checking images", check_entry,
                       dataset, error))
        return NULL;
    dataset_seal(dataset);
    return g_steal_pointer(&dataset);
}

struct dataset *dataset_select(const struct dataset *dataset, const uint32_t *images, size_t count)
{
    struct dataset *chosen = dataset_create(dataset->reader, dataset->path);
    chosen->truth = facts_select(dataset->truth, images, count);
    chosen->size = dataset->size;
    chosen->seed = dataset->seed;
    for (size_t i = 0; i < count; i++) {
        struct dataset_entry entry = *dataset_entry(dataset, images[i]);
        if (entry.file)
            entry.file = g_string_chunk_insert(chosen->names, entry.file);
        g_array_append_val(chosen->entries, entry);
    }
    dataset_seal(chosen);
    return chosen;
}

const struct facts *dataset_truth(const struct dataset *dataset)
{
    return dataset->truth;
}

bool dataset_is_annotated(const struct dataset *dataset, size_t image)
{
    return dataset_entry(dataset, image)->annotated;
}

enum dataset_part dataset_part(const struct dataset *dataset, size_t image)
{
    return dataset_entry(dataset, image)->part;
}

bool dataset_has_images(const struct dataset *dataset)
{
    return dataset->size.width > 0;
}

const char *dataset_file(const struct dataset *dataset, size_t image)
{
    return dataset_entry(dataset, image)->file;
}

const char *dataset_layout(const struct dataset *dataset)
{
    return dataset->reader->layout;
}

const char *const *dataset_notes(const struct dataset *dataset)
{
    return (const char *const *)dataset->notes->pdata;
}

struct image_size dataset_image_size(const struct dataset *dataset)
{
    return dataset->size;
}

struct hash dataset_hash(const struct dataset *dataset)
{
    return dataset->hash;
}

uint64_t dataset_digest(const struct dataset *dataset, size_t image)
{
    return dataset_entry(dataset, image)->digest;
}

bool dataset_need_images(const struct dataset *dataset, GError **error)
{
    return dataset_has_images(dataset) ||
           error_input(error, "%s: has annotations but no images", dataset->path);
}

bool dataset_read(const struct dataset *dataset, size_t image, int width, int height, uint8_t *rgb,
                  GError **error)
{
    struct image_size size = {width, height};
    if (!dataset_need_images(dataset, error))
        return false;
    if (!dataset->reader->draw)
        return image_load(dataset_file(dataset, image), size, rgb, NULL, error);
    dataset->reader->draw(dataset, image, size, rgb);
    return true;
}
