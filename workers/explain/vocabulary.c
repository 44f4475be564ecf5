/* Concepts and classes by name, and their JSON form. */
#include "workers/explain/vocabulary.h"

#include <string.h>

#include "base/words.h"

struct vocabulary *vocabulary_create(const char *const *classes, int positive)
{
    struct vocabulary *vocabulary = g_atomic_rc_box_new0(struct vocabulary);
    vocabulary->classes = g_strdupv((char **)classes);
    vocabulary->class_count = (int)g_strv_length(vocabulary->classes);
    vocabulary->positive = positive;
    return vocabulary;
}

struct vocabulary *vocabulary_ref(const struct vocabulary *vocabulary)
{
    return g_atomic_rc_box_acquire((struct vocabulary *)vocabulary);
}

static void clear(void *box)
{
    struct vocabulary *vocabulary = box;
    for (int i = 0; i < vocabulary->count; i++) {
        g_free(vocabulary->terms[i].name);
        g_free(vocabulary->terms[i].phrase);
        g_free(vocabulary->terms[i].group);
        g_free(vocabulary->terms[i].category);
    }
    g_free(vocabulary->terms);
    g_strfreev(vocabulary->classes);
}

void vocabulary_unref(struct vocabulary *vocabulary)
{
    if (vocabulary)
        g_atomic_rc_box_release_full(vocabulary, clear);
}

void vocabulary_add(struct vocabulary *vocabulary, const char *name, const char *phrase,
                    const char *group, const char *category)
{
    int last = vocabulary->count++;
    struct term *terms = vocabulary->terms = g_renew(struct term, vocabulary->terms, last + 1);
    bool joins = group && last > 0 && g_strcmp0(terms[last - 1].group, group) == 0;
    int first = joins ? terms[last - 1].first : last;
    terms[last] = (struct term){
        g_strdup(name), g_strdup(phrase), g_strdup(group), g_strdup(category), first, 0};
    for (int i = first; i <= last; i++)
        terms[i].size = last - first + 1;
}

int vocabulary_find(const struct vocabulary *vocabulary, const char *name)
{
    for (int i = 0; i < vocabulary->count; i++)
        if (strcmp(vocabulary->terms[i].name, name) == 0)
            return i;
    for (int i = 0; i < vocabulary->count; i++)
        if (g_ascii_strcasecmp(vocabulary->terms[i].name, name) == 0)
            return i;
    return -1;
}

int vocabulary_find_class(const struct vocabulary *vocabulary, const char *name)
{
    for (int i = 0; i < vocabulary->class_count; i++)
        if (strcmp(vocabulary->classes[i], name) == 0)
            return i;
    return words_find((const char *const *)vocabulary->classes, name);
}

int vocabulary_need(const struct vocabulary *vocabulary, const char *name, GError **error)
{
    int found = vocabulary_find(vocabulary, name);
    if (found >= 0)
        return found;
    g_autofree const char **names = g_new0(const char *, vocabulary->count + 1);
    for (int i = 0; i < vocabulary->count; i++)
        names[i] = vocabulary->terms[i].name;
    error_unknown(error, "concept", name, names);
    return -1;
}

json_t *vocabulary_to_json(const struct vocabulary *vocabulary)
{
    json_t *classes = json_array(), *concepts = json_array();
    for (int i = 0; i < vocabulary->class_count; i++)
        json_array_append_new(classes, json_string(vocabulary->classes[i]));
    for (int i = 0; i < vocabulary->count; i++) {
        const struct term *term = &vocabulary->terms[i];
        json_array_append_new(concepts, json_pack("{ss ss ss? ss}", "name", term->name, "phrase",
                                                  term->phrase, "group", term->group, "category",
                                                  term->category));
    }
    const char *positive =
        vocabulary->positive < 0 ? NULL : vocabulary->classes[vocabulary->positive];
    return json_pack("{so ss? so}", "classes", classes, "positive", positive, "concepts", concepts);
}

static struct vocabulary *classes_from_json(const json_t *list)
{
    size_t count = json_array_size(list);
    if (count < 2 || count > VOCABULARY_MAX_CLASSES)
        return NULL;
    const char *classes[VOCABULARY_MAX_CLASSES + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        classes[i] = json_string_value(json_array_get(list, i));
        if (!classes[i])
            return NULL;
    }
    return vocabulary_create(classes, -1);
}

static bool terms_from_json(struct vocabulary *vocabulary, const json_t *list)
{
    size_t count = json_array_size(list);
    if (count == 0 || count > VOCABULARY_MAX_CONCEPTS)
        return false;
    for (size_t i = 0; i < count; i++) {
        json_t *entry = json_array_get(list, i);
        const char *name = NULL, *phrase = NULL, *category = NULL;
        if (json_unpack(entry, "{ss ss ss}", "name", &name, "phrase", &phrase, "category",
                        &category) != 0)
            return false;
        vocabulary_add(vocabulary, name, phrase, json_string_value(json_object_get(entry, "group")),
                       category);
    }
    return true;
}

struct vocabulary *vocabulary_from_json(const json_t *tree, GError **error)
{
    g_autoptr(Vocabulary) vocabulary = classes_from_json(json_object_get(tree, "classes"));
    if (!vocabulary || !terms_from_json(vocabulary, json_object_get(tree, "concepts"))) {
        error_input(error, "the list of classes or of concepts is damaged");
        return NULL;
    }
    const char *positive = json_string_value(json_object_get(tree, "positive"));
    vocabulary->positive = positive ? vocabulary_find_class(vocabulary, positive) : -1;
    return g_steal_pointer(&vocabulary);
}
