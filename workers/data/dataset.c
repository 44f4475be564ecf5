#include "workers/data/dataset.h"

#include <string.h>

#include "workers/data/digest.h"
#include "workers/data/readers/reader.h"
#include "workers/data/recast.h"
#include "workers/data/words.h"

const char *const dataset_part_names[] = {"train", "val", "test", NULL};

struct dataset *dataset_create(const struct reader *reader, const char *path)
{
    struct dataset *dataset = g_atomic_rc_box_new0(struct dataset);
    dataset->reader = reader;
    dataset->layout = reader->layout;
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
    g_bytes_unref(dataset->store);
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

static void append(struct dataset *dataset, struct dataset_entry entry)
{
    if (entry.file)
        entry.file = g_string_chunk_insert(dataset->names, entry.file);
    if (entry.name)
        entry.name = g_string_chunk_insert(dataset->names, entry.name);
    g_array_append_val(dataset->entries, entry);
}

bool dataset_add(struct dataset *dataset, struct dataset_entry entry, GError **error)
{
    uint8_t pixel[3];
    if (dataset->entries->len == DATASET_MAX_IMAGES)
        return error_input(error, "%s: more than %d images", dataset->path, DATASET_MAX_IMAGES);
    if (entry.file && !dataset_has_images(dataset) &&
        !image_load(entry.file, (struct image_size){1, 1}, pixel, &dataset->size, error))
        return false;
    append(dataset, entry);
    return true;
}

void dataset_note(struct dataset *dataset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(dataset->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

bool dataset_ignores(struct dataset *dataset, const char *name)
{
    g_autofree char *folded = words_fold(name);
    json_object_set_new(dataset->met, folded, json_true());
    return description_lists(json_object_get(dataset->description, "ignore"), name);
}

void dataset_seal(struct dataset *dataset)
{
    size_t count = dataset->entries->len;
    g_assert(count == dataset->truth->scene_count);
    g_autofree uint64_t *digests = g_new0(uint64_t, count + 1);
    for (size_t i = 0; i < count; i++)
        digests[i] = digest_join(dataset_digest(dataset, i), dataset_part(dataset, i));
    dataset->hash = hash_bytes(digests, count * sizeof *digests);
    for (size_t i = 0; i < count; i++)
        digests[i] = dataset_entry(dataset, i)->pixels;
    dataset->family = hash_bytes(digests, count * sizeof *digests);
}

/* A data set from the same source, with these facts and as yet no entries. */
static struct dataset *derive(const struct dataset *dataset, struct facts *truth)
{
    struct dataset *derived = dataset_create(dataset->reader, dataset->path);
    derived->truth = truth;
    derived->layout = dataset->layout;
    derived->size = dataset->size;
    derived->grouping =
        dataset->grouping ? g_string_chunk_insert(derived->names, dataset->grouping) : NULL;
    derived->lost_groups = dataset->lost_groups;
    derived->usual_target = dataset->usual_target;
    derived->usual_pool = dataset->usual_pool;
    derived->store = dataset->store ? g_bytes_ref(dataset->store) : NULL;
    for (const char *const *note = dataset_notes(dataset); *note; note++)
        dataset_note(derived, "%s", *note);
    return derived;
}

struct dataset *dataset_select(const struct dataset *dataset, const uint32_t *images, size_t count)
{
    struct dataset *chosen = derive(dataset, facts_select(dataset->truth, images, count));
    for (size_t i = 0; i < count; i++)
        append(chosen, *dataset_entry(dataset, images[i]));
    dataset_seal(chosen);
    return chosen;
}

struct dataset *dataset_recast(const struct dataset *dataset, const struct schema *schema)
{
    if (schema_equal(dataset->truth->schema, schema))
        return dataset_share(dataset);
    struct dataset *recast = derive(dataset, recast_facts(dataset->truth, schema));
    g_autoptr(json_t) tree = schema_to_json(schema);
    struct hash hash = hash_json(tree);
    uint64_t digest = digest_bytes(hash.text, strlen(hash.text));
    for (size_t image = 0; image < dataset->entries->len; image++) {
        struct dataset_entry entry = *dataset_entry(dataset, image);
        entry.digest = digest_join(entry.digest, digest);
        entry.has_objects &= recast_has_objects(schema);
        append(recast, entry);
    }
    dataset_seal(recast);
    recast->family = dataset->family;
    return recast;
}

const struct facts *dataset_truth(const struct dataset *dataset)
{
    return dataset->truth;
}

bool dataset_has_objects(const struct dataset *dataset, size_t image)
{
    return dataset_entry(dataset, image)->has_objects;
}

bool dataset_is_annotated(const struct dataset *dataset, size_t image)
{
    const struct schema *schema = dataset->truth->schema;
    bool known = dataset_has_objects(dataset, image);
    for (int i = 0; !known && i < schema->concept_count; i++)
        known = schema->concepts[i].scope == CONCEPT_OF_IMAGE &&
                recast_is_known(&schema->concepts[i], facts_image(dataset->truth, image));
    return known;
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

const char *dataset_name(const struct dataset *dataset, size_t image)
{
    return dataset_entry(dataset, image)->name;
}

const char *dataset_layout(const struct dataset *dataset)
{
    return dataset->layout;
}

const char *const *dataset_notes(const struct dataset *dataset)
{
    return (const char *const *)dataset->notes->pdata;
}

const char *dataset_grouping(const struct dataset *dataset)
{
    return dataset->grouping;
}

const char *dataset_usual_target(const struct dataset *dataset)
{
    return dataset->usual_target;
}

size_t dataset_usual_pool(const struct dataset *dataset)
{
    return dataset->usual_pool ? dataset->usual_pool : SIZE_MAX;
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
    return dataset->reader->read ? dataset->reader->read(dataset, image, size, rgb, error)
                                 : image_load(dataset_file(dataset, image), size, rgb, NULL, error);
}
