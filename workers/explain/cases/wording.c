#include "workers/explain/cases/wording.h"

#include "workers/data/words.h"

#define ABSENCE "absence of "

/* SkinCon's findings, by the headings under which dermatology describes a lesion. */
static const struct {
    const char *name, *members[12];
} categories[] = {
    {"primary morphology",
     {"Vesicle", "Papule", "Macule", "Plaque", "Pustule", "Bulla", "Patch", "Nodule"}},
    {"secondary change",
     {"Ulcer", "Crust", "Erosion", "Excoriation", "Atrophy", "Exudate", "Fissure", "Scar"}},
    {"texture", {"Induration", "Xerosis", "Scale", "Friable"}},
    {"shape",
     {"Pedunculated", "Exophytic/Fungating", "Warty/Papillomatous", "Dome-shaped", "Umbilicated"}},
    {"colour",
     {"Brown(Hyperpigmentation)", "White(Hypopigmentation)", "Purple", "Yellow", "Black",
      "Erythema", "Telangiectasia"}},
};

/* Derm7pt's criteria, whose values are adjectives but for those in `phrases`. */
static const char *const criteria[] = {
    "pigment_network", "streaks", "pigmentation", "dots_and_globules", "vascular_structures", NULL};

static const struct {
    const char *name, *phrase;
} phrases[] = {
    {"regression_structures=blue areas", "blue areas of regression"},
    {"regression_structures=white areas", "white areas of regression"},
    {"regression_structures=combinations", "combined regression structures"},
    {"vascular_structures=within regression", "vascular structures within regression"},
    {"Brown(Hyperpigmentation)", "brown hyperpigmentation"},
    {"White(Hypopigmentation)", "white hypopigmentation"},
};

static const char *category_of(const char *column)
{
    for (size_t i = 0; i < G_N_ELEMENTS(categories); i++)
        if (words_find(categories[i].members, column) >= 0)
            return categories[i].name;
    return column;
}

static char *phrase_of(const char *name, const char *column, const char *value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        if (g_ascii_strcasecmp(phrases[i].name, name) == 0)
            return g_strdup(phrases[i].phrase);
    g_autofree char *noun = g_strdelimit(words_fold(column), "_", ' ');
    if (!value || g_str_equal(value, "present"))
        return g_steal_pointer(&noun);
    if (g_str_equal(value, "absent"))
        return g_strconcat(ABSENCE, noun, NULL);
    return words_find(criteria, column) >= 0 ? g_strjoin(" ", value, noun, NULL)
                                             : g_strdup_printf("%s (%s)", noun, value);
}

void wording_add(struct lexicon *lexicon, const char *column, const char *value)
{
    g_autofree char *name = g_strjoin("=", column, value, NULL);
    g_autofree char *phrase = phrase_of(name, column, value);
    lexicon_add(lexicon, name, phrase, value ? column : NULL, category_of(column));
}

void wording_add_object(struct lexicon *lexicon, const json_t *attributes)
{
    static const char *const spoken[] = {"size", "color", "material", "shape", "category", NULL};
    enum { FIRST_NOUN = 3 };
    g_autoptr(GString) name = g_string_new(NULL);
    bool has_noun = false;
    for (int i = 0; spoken[i]; i++) {
        const char *word = json_string_value(json_object_get(attributes, spoken[i]));
        if (word)
            g_string_append_printf(name, "%s ", word);
        has_noun |= word && i >= FIRST_NOUN;
    }
    g_string_append(name, has_noun ? "" : "object ");
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)attributes, key, value)
        if (!g_strv_contains(spoken, key))
            g_string_append_printf(name, "(%s: %s) ", key, json_string_value(value));
    g_string_truncate(name, name->len - 1);
    lexicon_add(lexicon, name->str, name->str, NULL, "objects");
}

bool wording_is_absence(const struct lexicon_term *term)
{
    return term->group && g_str_has_prefix(term->phrase, ABSENCE);
}
