#include "cli/apply/likeliest.h"

#include "base/tree.h"

enum { FEWEST_CLASSES = 3 };

/* A whole rule of the form CONCEPT=VALUE, where either may be quoted. */
#define WORD "(?|\"([^\"]*)\"|([^\\s\"=!<>()]+))"
static const char CLASS_RULE[] = "^\\s*" WORD "\\s*=\\s*" WORD "\\s*$";

struct likeliest {
    char *subject;
    GHashTable *values; /* by the rule's name */
    struct likeliest_class *classes;
};

static bool add_class(struct likeliest *likeliest, const char *name, const char *text)
{
    g_autoptr(GRegex) pattern = g_regex_new(CLASS_RULE, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return false;
    g_autofree char *subject = g_match_info_fetch(match, 1);
    if (!likeliest->subject)
        likeliest->subject = g_strdup(subject);
    g_hash_table_insert(likeliest->values, g_strdup(name), g_match_info_fetch(match, 2));
    return g_str_equal(subject, likeliest->subject);
}

struct likeliest *likeliest_create(const char *folder, size_t images)
{
    g_autoptr(json_t) job = tree_read(folder, "job.json", NULL);
    json_t *rules = json_object_get(job, "rules"), *rule;
    if (json_object_size(rules) < FEWEST_CLASSES)
        return NULL;
    g_autoptr(Likeliest) likeliest = g_new(struct likeliest, 1);
    *likeliest =
        (struct likeliest){NULL, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                           g_new0(struct likeliest_class, images)};
    const char *name;
    json_object_foreach (rules, name, rule)
        if (!add_class(likeliest, name, tree_text(rules, name)))
            return NULL;
    return g_steal_pointer(&likeliest);
}

void likeliest_destroy(struct likeliest *likeliest)
{
    g_free(likeliest->subject);
    g_hash_table_unref(likeliest->values);
    g_free(likeliest->classes);
    g_free(likeliest);
}

void likeliest_offer(struct likeliest *likeliest, size_t image, const char *rule,
                     struct judgement judgement)
{
    struct likeliest_class *best = &likeliest->classes[image];
    const char *value = g_hash_table_lookup(likeliest->values, rule);
    best->yeses += judgement.verdict;
    bool better = judgement.verdict == best->judgement.verdict
                      ? judgement.probability > best->judgement.probability
                      : judgement.verdict;
    if (value && (!best->value || better))
        *best = (struct likeliest_class){likeliest->subject, value, judgement, best->yeses};
}

struct likeliest_class likeliest_of(const struct likeliest *likeliest, size_t image)
{
    return likeliest->classes[image];
}
