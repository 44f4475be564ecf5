/* Concepts and classes by name, and their JSON form. */
#include "workers/explain/cases/lexicon.h"

#include <string.h>

#include "base/words.h"

struct lexicon *lexicon_create(const char *const *classes, int positive)
{
    struct lexicon *lexicon = g_atomic_rc_box_new0(struct lexicon);
    lexicon->classes = g_strdupv((char **)classes);
    lexicon->class_count = (int)g_strv_length(lexicon->classes);
    lexicon->positive = positive;
    lexicon->index_of = g_hash_table_new(g_str_hash, g_str_equal);
    return lexicon;
}

struct lexicon *lexicon_ref(const struct lexicon *lexicon)
{
    return g_atomic_rc_box_acquire((struct lexicon *)lexicon);
}

static void clear(void *box)
{
    struct lexicon *lexicon = box;
    for (int i = 0; i < lexicon->count; i++) {
        g_free(lexicon->terms[i].name);
        g_free(lexicon->terms[i].phrase);
        g_free(lexicon->terms[i].group);
        g_free(lexicon->terms[i].category);
        g_array_unref(lexicon->terms[i].implied[false]);
        g_array_unref(lexicon->terms[i].implied[true]);
    }
    g_free(lexicon->terms);
    g_hash_table_unref(lexicon->index_of);
    g_strfreev(lexicon->classes);
}

void lexicon_unref(struct lexicon *lexicon)
{
    if (lexicon)
        g_atomic_rc_box_release_full(lexicon, clear);
}

void lexicon_add(struct lexicon *lexicon, const char *name, const char *phrase, const char *group,
                 const char *category)
{
    int last = lexicon->count++;
    struct lexicon_term *terms = lexicon->terms =
        g_renew(struct lexicon_term, lexicon->terms, last + 1);
    bool joins = group && last > 0 && g_strcmp0(terms[last - 1].group, group) == 0;
    int first = joins ? terms[last - 1].first : last;
    terms[last] = (struct lexicon_term){
        g_strdup(name),
        g_strdup(phrase),
        g_strdup(group),
        g_strdup(category),
        first,
        0,
        {g_array_new(false, false, sizeof(int)), g_array_new(false, false, sizeof(int))}};
    for (int i = first; i <= last; i++)
        terms[i].size = last - first + 1;
    if (!g_hash_table_contains(lexicon->index_of, name))
        g_hash_table_insert(lexicon->index_of, terms[last].name, GINT_TO_POINTER(last + 1));
}

void lexicon_imply(struct lexicon *lexicon, int narrow, int broad)
{
    g_array_append_val(lexicon->terms[narrow].implied[true], broad);
    g_array_append_val(lexicon->terms[broad].implied[false], narrow);
}

int lexicon_find(const struct lexicon *lexicon, const char *name)
{
    int exact = GPOINTER_TO_INT(g_hash_table_lookup(lexicon->index_of, name));
    if (exact)
        return exact - 1;
    for (int i = 0; i < lexicon->count; i++)
        if (g_ascii_strcasecmp(lexicon->terms[i].name, name) == 0)
            return i;
    return -1;
}

int lexicon_find_class(const struct lexicon *lexicon, const char *name)
{
    for (int i = 0; i < lexicon->class_count; i++)
        if (strcmp(lexicon->classes[i], name) == 0)
            return i;
    return words_find((const char *const *)lexicon->classes, name);
}

int lexicon_need(const struct lexicon *lexicon, const char *name, GError **error)
{
    int found = lexicon_find(lexicon, name);
    if (found >= 0)
        return found;
    g_autofree const char **names = g_new0(const char *, lexicon->count + 1);
    for (int i = 0; i < lexicon->count; i++)
        names[i] = lexicon->terms[i].name;
    error_unknown(error, "concept", name, names);
    return -1;
}

int lexicon_need_class(const struct lexicon *lexicon, const char *name, GError **error)
{
    int found = lexicon_find_class(lexicon, name);
    if (found < 0)
        error_unknown(error, "class", name, (const char *const *)lexicon->classes);
    return found;
}

json_t *lexicon_to_json(const struct lexicon *lexicon)
{
    json_t *classes = json_array(), *concepts = json_array();
    for (int i = 0; i < lexicon->class_count; i++)
        json_array_append_new(classes, json_string(lexicon->classes[i]));
    for (int i = 0; i < lexicon->count; i++) {
        const struct lexicon_term *term = &lexicon->terms[i];
        json_t *implies = json_array();
        for (unsigned j = 0; j < term->implied[true]->len; j++)
            json_array_append_new(implies,
                                  json_integer(g_array_index(term->implied[true], int, j)));
        json_array_append_new(concepts, json_pack("{ss ss ss? ss so}", "name", term->name, "phrase",
                                                  term->phrase, "group", term->group, "category",
                                                  term->category, "implies", implies));
    }
    const char *positive = lexicon->positive < 0 ? NULL : lexicon->classes[lexicon->positive];
    return json_pack("{so ss? so}", "classes", classes, "positive", positive, "concepts", concepts);
}

static struct lexicon *classes_from_json(const json_t *list)
{
    size_t count = json_array_size(list);
    if (count < 2 || count > LEXICON_MAX_CLASSES)
        return NULL;
    const char *classes[LEXICON_MAX_CLASSES + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        classes[i] = json_string_value(json_array_get(list, i));
        if (!classes[i])
            return NULL;
    }
    return lexicon_create(classes, -1);
}

static bool implications_from_json(struct lexicon *lexicon, const json_t *list)
{
    for (int narrow = 0; narrow < lexicon->count; narrow++) {
        const json_t *implies = json_object_get(json_array_get(list, (size_t)narrow), "implies");
        for (size_t i = 0; i < json_array_size(implies); i++) {
            json_int_t broad = json_integer_value(json_array_get(implies, i));
            if (broad < 0 || broad >= lexicon->count || broad == narrow)
                return false;
            lexicon_imply(lexicon, narrow, (int)broad);
        }
    }
    return true;
}

static bool terms_from_json(struct lexicon *lexicon, const json_t *list)
{
    size_t count = json_array_size(list);
    if (count == 0 || count > LEXICON_MAX_CONCEPTS)
        return false;
    for (size_t i = 0; i < count; i++) {
        json_t *entry = json_array_get(list, i);
        const char *name = NULL, *phrase = NULL, *category = NULL;
        if (json_unpack(entry, "{ss ss ss}", "name", &name, "phrase", &phrase, "category",
                        &category) != 0)
            return false;
        lexicon_add(lexicon, name, phrase, json_string_value(json_object_get(entry, "group")),
                    category);
    }
    return implications_from_json(lexicon, list);
}

struct lexicon *lexicon_from_json(const json_t *tree, GError **error)
{
    g_autoptr(Lexicon) lexicon = classes_from_json(json_object_get(tree, "classes"));
    if (!lexicon || !terms_from_json(lexicon, json_object_get(tree, "concepts"))) {
        error_input(error, "the list of classes or of concepts is damaged");
        return NULL;
    }
    const char *positive = json_string_value(json_object_get(tree, "positive"));
    lexicon->positive = positive ? lexicon_find_class(lexicon, positive) : -1;
    return g_steal_pointer(&lexicon);
}
