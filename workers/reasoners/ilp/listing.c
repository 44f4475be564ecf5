#include "workers/reasoners/ilp/listing.h"

/* The variables of one rule, lettered in order of appearance. */
struct wording {
    const struct language *language;
    const struct clause *clause;
    struct literal head;
    uint8_t order[BIAS_MAX_VARS], count;
    char letters[BIAS_MAX_VARS];
    uint8_t uses[BIAS_MAX_VARS];
    term_id types[BIAS_MAX_VARS];
};

static void note_variables(struct wording *wording, const struct literal *literal)
{
    for (uint32_t i = 0; i < literal->arity; i++) {
        uint8_t variable = literal->variables[i];
        if (wording->uses[variable]++ > 0)
            continue;
        wording->letters[variable] = (char)('A' + wording->count);
        wording->types[variable] = language_symbol(wording->language, literal->symbol)->types[i];
        wording->order[wording->count++] = variable;
    }
}

static struct wording wording_of(const struct language *language, const struct clause *clause)
{
    struct wording wording = {
        .language = language, .clause = clause, .head = {.symbol = clause->head}};
    for (; wording.head.arity < language_symbol(language, clause->head)->arity;
         wording.head.arity++)
        wording.head.variables[wording.head.arity] = wording.head.arity;
    note_variables(&wording, &wording.head);
    for (uint32_t i = 0; i < clause->length; i++)
        note_variables(&wording, &clause->body[i]);
    return wording;
}

/* Returns the text of each argument. Prolog warns of a named variable that occurs once. */
static GStrv arguments_of(const struct wording *wording, const struct literal *literal,
                          bool for_prolog)
{
    const struct symbol *symbol = language_symbol(wording->language, literal->symbol);
    GStrv texts = g_new0(char *, symbol->written_arity + 1);
    const uint8_t *variable = literal->variables;
    for (uint32_t i = 0; i < symbol->written_arity; i++) {
        GString *text = g_string_new(NULL);
        if (symbol->written[i])
            term_write(text, wording->language->task->terms, symbol->written[i]);
        else
            g_string_append_c(text, for_prolog && wording->uses[*variable] == 1
                                        ? '_'
                                        : wording->letters[*variable]);
        variable += !symbol->written[i];
        texts[i] = g_string_free(text, false);
    }
    return texts;
}

static void write_goal(GString *out, const struct wording *wording, const struct literal *literal)
{
    const struct terms *terms = wording->language->task->terms;
    const struct symbol *symbol = language_symbol(wording->language, literal->symbol);
    g_auto(GStrv) arguments = arguments_of(wording, literal, true);
    g_autofree char *joined = g_strjoinv(",", arguments);
    g_string_append(out, symbol->negated ? "\\+ " : "");
    if (term_is(terms, symbol->name, "=", 0) && symbol->written_arity == 2) {
        g_string_append_printf(out, "%s = %s", arguments[0], arguments[1]);
        return;
    }
    term_write(out, terms, symbol->name);
    g_string_append_printf(out, "(%s)", joined);
}

static void write_list(GString *out, char *const *items)
{
    for (size_t i = 0; items[i]; i++)
        g_string_append_printf(out, "%s%s", i == 0 ? "" : items[i + 1] ? ", " : " and ", items[i]);
}

/* A name with spaces for its underscores. Written as an atom, it cannot end the comment. */
static char *words_of(const struct wording *wording, term_id name)
{
    GString *words = g_string_new(NULL);
    term_write(words, wording->language->task->terms, name);
    return g_strdelimit(g_string_free(words, false), "_", ' ');
}

static bool reads_as_verb(const char *words)
{
    static const char *const verbs[] = {"has ", "is ", "does ", "can ", "in ", "on "};
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (g_str_has_prefix(words, verbs[i]))
            return true;
    return g_str_has_suffix(words, "s") && !g_str_has_suffix(words, "ss") && !strchr(words, ' ');
}

static char *phrase_of(const struct wording *wording, const struct literal *literal)
{
    const struct symbol *symbol = language_symbol(wording->language, literal->symbol);
    g_auto(GStrv) arguments = arguments_of(wording, literal, false);
    g_autofree char *words = words_of(wording, symbol->name);
    const char *negation = symbol->negated ? "not " : "";
    if (symbol->written_arity == 1)
        return g_strdup_printf("%s is %s%s", arguments[0], negation,
                               words + (g_str_has_prefix(words, "is ") ? 3 : 0));
    if (term_is(wording->language->task->terms, symbol->name, "=", 0))
        return g_strdup_printf("%s is %s%s", arguments[0], negation, arguments[1]);
    if (symbol->written_arity == 2 && !symbol->negated && reads_as_verb(words))
        return g_strdup_printf("%s %s %s", arguments[0], words, arguments[1]);
    GString *phrase = g_string_new(NULL);
    g_string_append_printf(phrase, "%s %s of ", words, symbol->negated ? "does not hold" : "holds");
    write_list(phrase, arguments);
    return g_string_free(phrase, false);
}

static void write_sentence(GString *out, const struct wording *wording)
{
    g_auto(GStrv) head = arguments_of(wording, &wording->head, false);
    g_autofree char *name =
        words_of(wording, language_symbol(wording->language, wording->head.symbol)->name);
    g_string_append_printf(out, "%% %s holds of ", name);
    write_list(out, head);
    g_string_append(out, " if");
    g_auto(GStrv) locals = g_new0(char *, BIAS_MAX_VARS + 1);
    for (uint32_t i = wording->head.arity; i < wording->count; i++) {
        uint8_t variable = wording->order[i];
        g_autofree char *type =
            wording->types[variable] ? words_of(wording, wording->types[variable]) : NULL;
        locals[i - wording->head.arity] = g_strdup_printf(
            "some %s%s%c", type ? type : "", type ? " " : "", wording->letters[variable]);
    }
    g_string_append(out, locals[0] ? ", for " : "");
    write_list(out, locals);
    g_string_append(out, locals[0] ? ", " : " ");
    g_auto(GStrv) phrases = g_new0(char *, wording->clause->length + 1);
    for (uint32_t i = 0; i < wording->clause->length; i++)
        phrases[i] = phrase_of(wording, &wording->clause->body[i]);
    write_list(out, phrases);
    g_string_append(out, ".\n");
}

static void write_directive(GString *out, const struct language *language, const char *directive,
                            uint32_t head)
{
    const struct symbol *symbol = language_symbol(language, head);
    g_string_append_printf(out, ":- %s(", directive);
    term_write(out, language->task->terms, symbol->name);
    g_string_append_printf(out, "/%u).\n", symbol->arity);
}

void listing_write(GString *out, const struct language *language,
                   const struct hypothesis *hypothesis)
{
    const struct clause *clauses = (const struct clause *)hypothesis->clauses->data;
    if (hypothesis->clauses->len == 0)
        write_directive(out, language, "dynamic", LANGUAGE_TARGET);
    for (guint i = 0; i < hypothesis->clauses->len; i++) {
        struct wording wording = wording_of(language, &clauses[i]);
        if (hypothesis->tabled && (i == 0 || clauses[i].head != clauses[i - 1].head))
            write_directive(out, language, "table", clauses[i].head);
        write_sentence(out, &wording);
        write_goal(out, &wording, &wording.head);
        for (uint32_t j = 0; j < clauses[i].length; j++) {
            g_string_append(out, j ? ", " : " :- ");
            write_goal(out, &wording, &clauses[i].body[j]);
        }
        g_string_append(out, ".\n");
    }
}
