#include "coordinator/job.h"

#include <string.h>

#include "base/file.h"
#include "base/tree.h"
#include "coordinator/layer.h"
#include "coordinator/shipped.h"

#define DEFAULT_SCALE "small"

static const char *const file_words[] = {"include", "exclude", "scale", "scales", NULL};
static const char *const override_words[] = {"include", "exclude", "scale", NULL};
static const char *const scale_words[] = {"include", "exclude", NULL};
static const char *const no_words[] = {NULL};

static struct job *create(const char *source, const struct job_vocabulary *vocabulary)
{
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(struct job_key));
    for (const struct job_section *section = vocabulary->sections; section->name; section++)
        for (const struct setting *setting = section->table; setting->name; setting++) {
            struct job_key key = {section, setting,
                                  section->nested
                                      ? g_strjoin(".", section->name, setting->name, NULL)
                                      : g_strdup(setting->name)};
            g_array_append_val(keys, key);
        }
    struct job *job = g_new(struct job, 1);
    *job = (struct job){.vocabulary = vocabulary,
                        .source = g_strdup(source),
                        .key_count = keys->len,
                        .values = json_object(),
                        .include = json_array(),
                        .exclude = json_array(),
                        .listed = json_object(),
                        .overridden = json_object(),
                        .definitions = json_object(),
                        .places = places_create()};
    job->keys = (struct job_key *)(void *)g_array_free(keys, FALSE);
    return job;
}

void job_destroy(struct job *job)
{
    if (!job)
        return;
    for (size_t i = 0; i < job->key_count; i++)
        g_free(job->keys[i].name);
    json_t *trees[] = {job->values, job->include,    job->exclude,
                       job->listed, job->overridden, job->definitions};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
        json_decref(trees[i]);
    places_destroy(job->places);
    g_free(job->keys);
    g_free(job->source);
    g_free(job->scale);
    g_free(job);
}

bool job_blame(const struct job *job, const json_t *value, GError **error)
{
    size_t length = strlen((*error)->message);
    places_blame(job->places, value, error);
    if (strlen((*error)->message) == length)
        g_prefix_error(error, "%s: ", job->source);
    return false;
}

/* Replaces *entries by the list under `word`, if the mapping has one. */
static bool read_entries(struct layer_reader reader, const json_t *mapping, const char *word,
                         json_t **entries, GError **error)
{
    json_t *list = json_object_get(mapping, word), *written;
    if (!list)
        return true;
    if (json_is_object(list) || json_string_length(list) > 0) {
        error_input(error, "%s takes a list, each entry starting with '- '", word);
        return job_blame(reader.job, list, error);
    }
    reader.reserved = no_words;
    reader.grid_only = true;
    g_autoptr(json_t) layers = json_array();
    size_t index;
    json_array_foreach (list, index, written) {
        json_t *layer = layer_read(&reader, written, error);
        if (json_array_append_new(layers, layer) != 0)
            return false;
        places_copy(reader.job->places, layer, written);
    }
    if (reader.in_force) {
        json_decref(*entries);
        *entries = g_steal_pointer(&layers);
    }
    return true;
}

static bool apply(const struct layer_reader *reader, json_t *mapping, json_t *changed,
                  GError **error)
{
    struct job *job = reader->job;
    g_autoptr(json_t) layer = layer_read(reader, mapping, error);
    if (layer && reader->in_force) {
        json_object_update(job->values, layer);
        json_object_update(changed, layer);
    }
    return layer && read_entries(*reader, mapping, "include", &job->include, error) &&
           read_entries(*reader, mapping, "exclude", &job->exclude, error);
}

static bool apply_defaults(struct job *job, GError **error)
{
    g_autoptr(json_t) mapping = json_object();
    for (const struct job_key *key = job->keys; key < job->keys + job->key_count; key++) {
        const char *text = key->setting->fallback;
        if (key->section->mode == JOB_AXES && *text)
            json_object_set_new(
                mapping, key->name,
                yaml_to_tree(text, strlen(text), job->source, false, job->places, NULL));
    }
    bool applied =
        apply(&(struct layer_reader){job, NULL, no_words, false, true}, mapping, NULL, error);
    json_object_clear(job->listed);
    return applied;
}

/* Every scale is checked, so that a mistake does not wait for the day it goes to the cluster. */
static bool apply_scale(struct job *job, const json_t *scale, json_t *scales, const char *folder,
                        GError **error)
{
    job->scale =
        g_ascii_strdown(json_is_string(scale) ? json_string_value(scale) : DEFAULT_SCALE, -1);
    if ((scale && !json_is_string(scale)) || (scales && !json_is_object(scales))) {
        error_input(error, "scale takes one name, and scales a mapping from names to settings");
        return job_blame(job, scale && !json_is_string(scale) ? scale : scales, error);
    }
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_ptr_array_add(known, DEFAULT_SCALE);
    bool found = strcmp(job->scale, DEFAULT_SCALE) == 0;
    const char *name;
    json_t *mapping;
    json_object_foreach (scales, name, mapping) {
        bool chosen = g_ascii_strcasecmp(name, job->scale) == 0;
        if (!apply(&(struct layer_reader){job, folder, scale_words, false, chosen}, mapping, NULL,
                   error))
            return false;
        found |= chosen;
        if (strcmp(name, DEFAULT_SCALE) != 0)
            g_ptr_array_add(known, (void *)name);
    }
    return found || error_unknown(error, "scale", job->scale, (const char *const *)known->pdata) ||
           job_blame(job, scale, error);
}

/* Turns "KEY=VALUE" into a mapping of one key. A value is YAML only if it looks like it. */
static json_t *parse_override(struct job *job, const char *pair, GError **error)
{
    g_autofree char *source = g_strconcat("--set ", pair, NULL);
    const char *equals = strchr(pair, '=');
    if (!equals || !g_utf8_validate(pair, -1, NULL)) {
        error_input(error, "%s: expected KEY=VALUE", source);
        return NULL;
    }
    const char *text = equals + 1;
    json_t *value;
    if (*text && strchr("[{\"'", *text))
        value = yaml_to_tree(text, strlen(text), source, false, job->places, error);
    else
        places_name(job->places, value = json_string(text), source);
    return value ? json_pack("{s%o}", pair, (size_t)(equals - pair), value) : NULL;
}

/* `--set rules.NAME=TEXT` adds or replaces one named value and keeps the others. */
static json_t *widen_override(const struct job *job, json_t *mapping)
{
    const char *named_key = job->vocabulary->named_key;
    const char *key = json_object_iter_key(json_object_iter(mapping));
    if (!named_key || !g_str_has_prefix(key, named_key) || key[strlen(named_key)] != '.')
        return json_incref(mapping);
    json_t *all = json_object(), *named;
    size_t index;
    json_array_foreach (json_object_get(job->values, named_key), index, named)
        json_object_set(all, tree_text(named, "name"), json_object_get(named, "text"));
    json_object_set(all, key + strlen(named_key) + 1, json_object_get(mapping, key));
    return json_pack("{so}", named_key, all);
}

static bool apply_layers(struct job *job, json_t *file, const char *folder, const json_t *overrides,
                         GError **error)
{
    json_t *scale = json_object_get(file, "scale"), *mapping;
    size_t index;
    json_array_foreach (overrides, index, mapping)
        if (json_object_get(mapping, "scale"))
            scale = json_object_get(mapping, "scale");
    if (!apply_defaults(job, error) ||
        !apply(&(struct layer_reader){job, folder, file_words, false, true}, file, NULL, error) ||
        !apply_scale(job, scale, json_object_get(file, "scales"), folder, error))
        return false;
    json_array_foreach (overrides, index, mapping) {
        g_autoptr(json_t) widened = widen_override(job, mapping);
        if (!apply(&(struct layer_reader){job, NULL, override_words, false, true}, widened,
                   job->overridden, error))
            return false;
    }
    return true;
}

struct job *job_parse(const char *text, size_t size, const char *source, const char *folder,
                      char *const *overrides, const struct job_vocabulary *vocabulary,
                      GError **error)
{
    g_autoptr(Job) job = create(source, vocabulary);
    g_autoptr(json_t) file = yaml_to_tree(text, size, source, true, job->places, error);
    if (!file)
        return NULL;
    if (json_object_size(file) == 0) {
        error_input(error, "not a job file, which has lines of the form 'key: value'");
        job_blame(job, file, error);
        return NULL;
    }
    g_autoptr(json_t) mappings = json_array();
    for (; overrides && *overrides; overrides++)
        if (json_array_append_new(mappings, parse_override(job, *overrides, error)) != 0)
            return NULL;
    return apply_layers(job, file, folder, mappings, error) ? g_steal_pointer(&job) : NULL;
}

struct job *job_load(const char *path, char *const *overrides,
                     const struct job_vocabulary *vocabulary, GError **error)
{
    if (!strpbrk(path, "/.") && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        const char *text = shipped_job(path, error);
        g_autofree char *source = g_strdup_printf("jobs/%s.yaml", path);
        return text ? job_parse(text, strlen(text), source, NULL, overrides, vocabulary, error)
                    : NULL;
    }
    size_t size;
    g_autofree char *text = file_read(path, YAML_MAX_BYTES, &size, error);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    return text ? job_parse(text, size, path, folder, overrides, vocabulary, error) : NULL;
}

json_t *job_fixed(const struct job *job, const char *section)
{
    json_t *settings = json_object();
    for (const struct job_key *key = job->keys; key < job->keys + job->key_count; key++) {
        json_t *values = json_object_get(job->values, key->name);
        if (values && key->section->mode >= JOB_FIXED && strcmp(key->section->name, section) == 0)
            json_object_set(settings, key->setting->name,
                            key->section->mode == JOB_LISTS ? values : json_array_get(values, 0));
    }
    return settings;
}

static json_t *write_layer(const struct job *job, json_t *layer)
{
    json_t *mapping = json_object(), *values, *named;
    const char *name;
    json_object_foreach (layer, name, values) {
        bool single = json_array_size(values) == 1 && !json_object_get(job->listed, name);
        if (g_strcmp0(name, job->vocabulary->named_key) != 0) {
            json_object_set(mapping, name, single ? json_array_get(values, 0) : values);
            continue;
        }
        json_t *texts = json_object();
        size_t index;
        json_array_foreach (values, index, named)
            json_object_set(texts, tree_text(named, "name"), json_object_get(named, "text"));
        json_object_set_new(mapping, name, texts);
    }
    return mapping;
}

static json_t *write_entries(const struct job *job, const json_t *entries)
{
    json_t *list = json_array(), *layer;
    size_t index;
    json_array_foreach (entries, index, layer)
        json_array_append_new(list, write_layer(job, layer));
    return list;
}

json_t *job_resolved(const struct job *job)
{
    json_t *tree = write_layer(job, job->values);
    json_object_set_new(tree, "include", write_entries(job, job->include));
    json_object_set_new(tree, "exclude", write_entries(job, job->exclude));
    return tree;
}
