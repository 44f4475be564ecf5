/* Opening a data set: finds the reader for its layout, and checks what that reader loads. */
#include <unistd.h>

#include "base/cores.h"
#include "base/parallel.h"
#include "workers/data/digest.h"
#include "workers/data/readers/reader.h"
#include "workers/data/recast.h"
#include "workers/data/words.h"

/* The first to recognise a path reads it, so the general layouts come last. */
static const struct reader *const readers[] = {
    &reader_rendered, &reader_clevr,   &reader_clevr_hans, &reader_ham10000,
    &reader_derm7pt,  &reader_skincon, &reader_dsprites,   &reader_shapes3d,
    &reader_clevrtex, &reader_coco,    &reader_table,      &reader_class_folders,
};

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

static bool check_entry(void *context, size_t image, GError **error)
{
    const struct dataset *dataset = context;
    const struct facts *truth = dataset->truth;
    struct dataset_entry *entry = dataset_entry(dataset, image);
    if (entry->digest)
        return true;
    if (entry->file && !image_check(entry->file, &entry->pixels, error))
        return false;
    size_t floats = (size_t)facts_objects_in(truth, image) * truth->schema->object_width;
    uint64_t objects = digest_bytes(facts_object(truth, image, 0), floats * sizeof(float));
    uint64_t whole =
        digest_bytes(facts_image(truth, image), truth->schema->image_width * sizeof(float));
    entry->digest =
        digest_join(digest_join(entry->pixels, entry->has_objects), digest_join(objects, whole));
    return true;
}

static bool check_name(const struct dataset *dataset, const char *name, GError **error)
{
    g_autofree char *folded = words_fold(name);
    if (json_object_get(dataset->met, folded))
        return true;
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (void *item = json_object_iter(dataset->met); item;
         item = json_object_iter_next(dataset->met, item))
        g_ptr_array_add(known, (void *)json_object_iter_key(item));
    return error_unknown(error, "concept", name, (const char *const *)known->pdata);
}

/* A misspelt name in a description would otherwise leave in a column that was meant to go. */
static bool check_names(const struct dataset *dataset, GError **error)
{
    const char *name;
    json_t *value;
    size_t i;
    json_object_foreach (json_object_get(dataset->description, "concepts"), name, value)
        if (!check_name(dataset, name, error))
            return false;
    json_array_foreach (json_object_get(dataset->description, "ignore"), i, value)
        if (!check_name(dataset, json_string_value(value), error))
            return false;
    return true;
}

static bool explain_no_concepts(const struct dataset *dataset, GError **error)
{
    g_autofree char *notes = g_strjoinv("; ", (char **)dataset->notes->pdata);
    return error_input(error, "%s: has no concepts%s%s", dataset->path, *notes ? ": " : "", notes);
}

struct dataset *dataset_open(const char *path, GError **error)
{
    g_autoptr(json_t) description = description_open(path, error);
    g_autoptr(json_t) met = json_object();
    const char *data = description_text(description, "data");
    const struct reader *reader = description ? find_reader(data, error) : NULL;
    if (!reader)
        return NULL;
    g_autoptr(Dataset) dataset = dataset_create(reader, data);
    dataset->description = description;
    dataset->met = met;
    if (!reader->load(dataset, error))
        return NULL;
    const struct schema *schema = dataset->truth->schema;
    bool kept[SCHEMA_MAX_CONCEPTS], any = false;
    for (int i = 0; i < schema->concept_count; i++)
        any |= kept[i] = !dataset_ignores(dataset, schema->concepts[i].name);
    if (!check_names(dataset, error)) {
        g_prefix_error(error, "%s: in the description: ", path);
        return NULL;
    }
    if ((!any && !explain_no_concepts(dataset, error)) ||
        !parallel_each(dataset->entries->len, cores_available(), "checking images", check_entry,
                       dataset, error))
        return NULL;
    if (description_text(description, "pool"))
        dataset->usual_pool = g_ascii_strtoull(description_text(description, "pool"), NULL, 10);
    dataset->description = dataset->met = NULL;
    dataset_seal(dataset);
    g_autoptr(Schema) narrowed = recast_schema(schema, kept);
    return dataset_recast(dataset, narrowed);
}
