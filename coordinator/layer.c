#include "coordinator/layer.h"

#include <string.h>

#include "base/words.h"

#define DATA_VARIABLE "GROUNDWORK_DATA"

static bool is_plural_of(const char *plural, const char *word)
{
    return g_str_has_prefix(plural, word) && strcmp(plural + strlen(word), "s") == 0;
}

const struct job_key *job_find_key(const struct job *job, const char *name)
{
    const struct job_key *found = NULL;
    int matches = 0;
    for (const struct job_key *key = job->keys; key < job->keys + job->key_count; key++) {
        if (strcmp(key->name, name) == 0)
            return key;
        if (strcmp(key->setting->name, name) == 0 ||
            (key->section->mode == JOB_AXES && is_plural_of(key->name, name))) {
            found = key;
            matches++;
        }
    }
    return matches == 1 ? found : NULL;
}

static bool is_section(const struct job *job, const char *name)
{
    for (const struct job_section *section = job->vocabulary->sections; section->name; section++)
        if (section->nested && strcmp(section->name, name) == 0)
            return true;
    return false;
}

/* The key, under any heading, whose own name is nearest to the last part of `name`, or NULL. */
static const struct job_key *key_elsewhere(const struct job *job, const char *name)
{
    g_autofree const char **names = g_new0(const char *, job->key_count + 1);
    for (size_t i = 0; i < job->key_count; i++)
        names[i] = job->keys[i].setting->name;
    const char *dot = strrchr(name, '.');
    int nearest = words_nearest(names, dot ? dot + 1 : name);
    return nearest < 0 ? NULL : &job->keys[nearest];
}

/* Suggests first among the keys that could stand where `name` does. */
static bool refuse_key(const struct layer_reader *reader, const char *name, GError **error)
{
    const struct job *job = reader->job;
    size_t prefix = strchr(name, '.') ? strcspn(name, ".") + 1 : 0;
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (const struct job_key *key = job->keys; key < job->keys + job->key_count; key++) {
        const char *word = key->section->nested && !prefix ? key->section->name : key->name;
        if (strncmp(word, name, prefix) == 0 &&
            !g_ptr_array_find_with_equal_func(known, word, g_str_equal, NULL))
            g_ptr_array_add(known, (void *)word);
    }
    for (const char *const *word = reader->reserved; *word && !prefix; word++)
        g_ptr_array_add(known, (void *)*word);
    const struct job_key *other = key_elsewhere(job, name);
    bool near = known->len > 0 && words_nearest((const char *const *)known->pdata, name) >= 0;
    if (other && (!near || g_str_equal(other->setting->name, name + prefix)))
        return error_input(error, "unknown key '%s'; did you mean '%s'%s?", name, other->name,
                           other->section->nested || !prefix ? "" : ", under no heading");
    if (known->len == 0)
        return error_input(error, "unknown key '%s'", name);
    return error_unknown(error, "key", name, (const char *const *)known->pdata);
}

/* An unset $GROUNDWORK_DATA is left in place, for whoever opens the path to explain. */
static json_t *resolve_path(const struct layer_reader *reader, const char *path)
{
    const char *data = g_getenv(DATA_VARIABLE);
    g_autofree char *expanded = NULL;
    if (g_str_has_prefix(path, "$" DATA_VARIABLE "/")) {
        if (!data || !*data)
            return json_string(path);
        g_autofree char *root = g_canonicalize_filename(data, NULL);
        expanded = g_build_filename(root, strchr(path, '/'), NULL);
    } else if (g_str_has_prefix(path, "~/")) {
        expanded = g_build_filename(g_get_home_dir(), path + 1, NULL);
    }
    g_autofree char *absolute = g_canonicalize_filename(expanded ? expanded : path, reader->folder);
    return json_string(absolute);
}

static json_t *check_value(const struct layer_reader *reader, const struct job_key *key,
                           const json_t *written, GError **error)
{
    json_t *value = setting_check(key->setting, written, error);
    const char *text = json_string_value(value);
    if (text && g_strv_contains(reader->job->vocabulary->path_keys, key->name) &&
        !g_regex_match_simple(reader->job->vocabulary->not_a_path, text, 0, 0)) {
        g_autoptr(json_t) relative = value;
        if (!(value = resolve_path(reader, json_string_value(relative))))
            error_input(error, "%s: the full path is not UTF-8", key->name);
    }
    if (value)
        places_copy(reader->job->places, value, written);
    else
        places_blame(reader->job->places, written, error);
    return value;
}

static bool add_named(const struct layer_reader *reader, const struct job_key *key,
                      const char *name, const json_t *written, json_t *values, GError **error)
{
    struct job *job = reader->job;
    json_t *text = check_value(reader, key, written, error);
    if (!text)
        return false;
    json_t *earlier = name ? NULL : json_object_get(job->definitions, json_string_value(text));
    g_autoptr(json_t) named =
        json_pack("{ss so}", "name", name ? name : json_string_value(text), "text", text);
    places_copy(job->places, named, written);
    if (name && reader->in_force)
        json_object_set(job->definitions, name, named);
    json_array_append(values, earlier ? earlier : named);
    return true;
}

/* A mapping from names to texts, or a list of texts, of such mappings, or of earlier names. */
static bool read_named(const struct layer_reader *reader, const struct job_key *key,
                       json_t *written, json_t *values, GError **error)
{
    const char *name;
    size_t index;
    json_t *item;
    json_object_foreach (written, name, item)
        if (!add_named(reader, key, name, item, values, error))
            return false;
    json_array_foreach (written, index, item)
        if (!read_named(reader, key, item, values, error))
            return false;
    return json_string_length(written) == 0 || add_named(reader, key, NULL, written, values, error);
}

static bool read_values(const struct layer_reader *reader, const struct job_key *key,
                        json_t *written, json_t *values, GError **error)
{
    enum job_mode mode = key->section->mode;
    if (g_strcmp0(key->name, reader->job->vocabulary->named_key) == 0)
        return read_named(reader, key, written, values, error);
    if (!json_is_array(written) || mode == JOB_FIXED)
        return json_array_append_new(values, check_value(reader, key, written, error)) == 0;
    if (json_array_size(written) == 0 && mode != JOB_LISTS) {
        error_input(error, "%s lists no value", key->name);
        return places_blame(reader->job->places, written, error);
    }
    if (reader->in_force)
        json_object_set(reader->job->listed, key->name, json_true());
    size_t index;
    json_t *item;
    json_array_foreach (written, index, item)
        if (json_array_append_new(values, check_value(reader, key, item, error)) != 0)
            return false;
    return true;
}

static bool read_key(const struct layer_reader *reader, const char *name, json_t *written,
                     json_t *layer, GError **error)
{
    const struct job_key *key = job_find_key(reader->job, name);
    if (!key)
        refuse_key(reader, name, error);
    else if (json_object_get(layer, key->name))
        error_input(error, "%s is given twice", key->name);
    else if (reader->grid_only && key->section->mode >= JOB_FIXED)
        error_input(error, "%s is the same for the whole run, so it cannot stand here", key->name);
    else {
        json_t *values = json_array();
        json_object_set_new(layer, key->name, values);
        return read_values(reader, key, written, values, error);
    }
    return places_blame_key(reader->job->places, written, error);
}

static bool need_mapping(const struct layer_reader *reader, const json_t *written, GError **error)
{
    /* A heading with nothing under it is read as an empty string. */
    if (json_is_object(written) || (json_is_string(written) && json_string_length(written) == 0))
        return true;
    error_input(error, "expected lines of the form 'key: value'");
    return places_blame(reader->job->places, written, error);
}

static bool read_section(const struct layer_reader *reader, const char *section, json_t *mapping,
                         json_t *layer, GError **error)
{
    const char *name;
    json_t *written;
    json_object_foreach (mapping, name, written) {
        g_autofree char *full = g_strconcat(section, ".", name, NULL);
        if (!read_key(reader, full, written, layer, error))
            return false;
    }
    return need_mapping(reader, mapping, error);
}

json_t *layer_read(const struct layer_reader *reader, json_t *mapping, GError **error)
{
    g_autoptr(json_t) layer = json_object();
    const char *name;
    json_t *written;
    json_object_foreach (mapping, name, written) {
        if (g_strv_contains(reader->reserved, name))
            continue;
        /* "model: auto" sets the axis `models`, and "model: {...}" the section. */
        bool heading = is_section(reader->job, name) &&
                       (json_is_object(written) || !job_find_key(reader->job, name) ||
                        (json_is_string(written) && json_string_length(written) == 0));
        if (!(heading ? read_section(reader, name, written, layer, error)
                      : read_key(reader, name, written, layer, error)))
            return NULL;
    }
    return need_mapping(reader, mapping, error) ? g_steal_pointer(&layer) : NULL;
}
