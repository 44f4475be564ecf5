#include "workers/data/readers/description.h"

#include "base/file.h"
#include "base/yaml_tree.h"
#include "workers/data/words.h"

static const char *const keys[] = {"ignore",   "missing",      "concepts", "data",
                                   "images",   "image_column", "group",    "split",
                                   "encoding", "pool",         NULL};
enum { KEY_IGNORE, KEY_MISSING, KEY_CONCEPTS };

const char *description_text(const json_t *description, const char *key)
{
    return json_string_value(json_object_get(description, key));
}

bool description_lists(const json_t *list, const char *word)
{
    g_autofree char *wanted = words_fold(word);
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_autofree char *listed = words_fold(json_string_value(json_array_get(list, i)));
        if (g_str_equal(listed, wanted))
            return true;
    }
    return false;
}

static bool is_list_of_text(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_string(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

static bool check_concepts(json_t *concepts, const struct places *places, GError **error)
{
    const char *name;
    json_t *kind;
    json_object_foreach (concepts, name, kind) {
        if (json_is_string(kind)
                ? words_find(WORDS("numeric", "categorical"), json_string_value(kind)) >= 0
                : is_list_of_text(kind) && json_array_size(kind))
            continue;
        error_input(error, "%s must be numeric, categorical or a list of its values", name);
        return places_blame_key(places, kind, error);
    }
    return true;
}

static bool check_entry(const char *key, json_t *value, const struct places *places, GError **error)
{
    int index = g_strv_contains(keys, key) ? words_find(keys, key) : -1;
    if (index < 0)
        error_unknown(error, "key", key, keys);
    else if (index < KEY_CONCEPTS && !is_list_of_text(value))
        error_input(error, "%s must be a list, such as [a, b]", key);
    else if (index == KEY_CONCEPTS && !json_is_object(value))
        error_input(error, "concepts must have a line 'NAME: KIND' for each concept");
    else if (index > KEY_CONCEPTS && !json_is_string(value))
        error_input(error, "%s takes a single value", key);
    else if (g_str_equal(key, "pool") &&
             !g_ascii_string_to_unsigned(json_string_value(value), 10, 1, G_MAXUINT32, NULL, NULL))
        error_input(error, "pool must be a number of images");
    else
        return index != KEY_CONCEPTS || check_concepts(value, places, error);
    return places_blame_key(places, value, error);
}

static bool check(json_t *tree, const char *path, const struct places *places, GError **error)
{
    const char *key;
    json_t *value;
    if (!json_is_object(tree))
        return error_input(error, "%s: expected lines of 'KEY: VALUE'", path);
    json_object_foreach (tree, key, value)
        if (!check_entry(key, value, places, error))
            return false;
    return true;
}

/* Paths need not be UTF-8. */
static void set_path(json_t *tree, const char *key, const char *path)
{
    json_object_set_new(tree, key, json_string_nocheck(path));
}

static json_t *read_description(const char *path, GError **error)
{
    size_t size;
    g_autofree char *text = file_read(path, YAML_MAX_BYTES, &size, error);
    struct places *places = places_create();
    g_autoptr(json_t) tree = text ? yaml_to_tree(text, size, path, true, places, error) : NULL;
    bool sound = tree && check(tree, path, places, error);
    places_destroy(places);
    if (!sound)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    for (const char *const *key = WORDS("data", "images"); *key; key++) {
        const char *given = description_text(tree, *key);
        g_autofree char *joined = given ? g_build_filename(folder, given, NULL) : NULL;
        if (given && !g_path_is_absolute(given))
            set_path(tree, *key, joined);
    }
    if (!description_text(tree, "data"))
        set_path(tree, "data", folder);
    return g_steal_pointer(&tree);
}

json_t *description_open(const char *path, GError **error)
{
    g_autofree char *inside = g_build_filename(path, "groundwork.yaml", NULL);
    json_t *tree = g_file_test(inside, G_FILE_TEST_EXISTS)      ? read_description(inside, error)
                   : words_end_in(path, WORDS(".yaml", ".yml")) ? read_description(path, error)
                                                                : json_object();
    if (!tree)
        return NULL;
    json_t *defaults = json_pack("{s{} s[] s[]}", "concepts", "ignore", "missing");
    set_path(defaults, "data", path);
    json_object_update_missing_new(tree, defaults);
    return tree;
}
