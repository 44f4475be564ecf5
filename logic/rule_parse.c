/* Reads the rule language by recursive descent. The grammar is in docs/rules.md. */
#include <math.h>
#include <string.h>

#include "logic/rule_tree.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_QUOTED, TOKEN_SIGN };

struct token {
    enum token_kind kind;
    const char *text;
    long column;
};

struct parser {
    const struct schema *schema;
    const struct token *next;
    int depth;
    GError **error;
};

/* Reads a statement or a description, or returns NULL with the parser's error set. */
typedef struct rule_node *part_reader(struct parser *parser);

static const char *const keywords[] = {
    "a",      "all",   "an",   "and",   "are", "at",   "between", "every",   "exactly",
    "exists", "false", "in",   "is",    "no",  "not",  "object",  "objects", "of",
    "or",     "some",  "that", "there", "to",  "true", NULL};

static const char *const number_words[] = {"zero", "one",   "two",   "three", "four", "five",
                                           "six",  "seven", "eight", "nine",  "ten"};

bool rule_is_keyword(const char *word)
{
    for (const char *const *keyword = keywords; *keyword; keyword++)
        if (g_ascii_strcasecmp(*keyword, word) == 0)
            return true;
    return false;
}

/* Reads the token at *text into `word` and moves past it. Inside quotes, two quotes are one. */
static bool scan(const char **text, struct token *token, GString *word, GError **error)
{
    const char *at = *text;
    g_string_truncate(word, 0);
    if (*at == '"' || *at == '\'') {
        char quote = *at++;
        for (; *at != quote || *++at == quote; at++) {
            if (!*at)
                return error_input(error, "column %ld: this quote is never closed", token->column);
            g_string_append_c(word, *at);
        }
        token->kind = TOKEN_QUOTED;
    } else if (rule_is_word_byte(*at)) {
        while (rule_is_word_byte(*at))
            g_string_append_c(word, *at++);
        token->kind = TOKEN_WORD;
    } else {
        g_string_append_c(word, *at++);
        if (strchr("<>!", at[-1]) && *at == '=')
            g_string_append_c(word, *at++);
        else if (at[-1] == '=' && *at == '=')
            at++;
        token->kind = TOKEN_SIGN;
    }
    *text = at;
    return true;
}

static bool tokenise(const char *text, GArray *tokens, GStringChunk *words, GError **error)
{
    g_autoptr(GString) word = g_string_new(NULL);
    long column = 1;
    while (*text) {
        const char *start = text;
        struct token token = {.column = column};
        if (g_ascii_isspace(*text))
            text++;
        else if (!scan(&text, &token, word, error))
            return false;
        column += g_utf8_pointer_to_offset(start, text);
        if (token.kind != TOKEN_END) {
            token.text = g_string_chunk_insert(words, word->str);
            g_array_append_val(tokens, token);
        }
    }
    struct token end = {TOKEN_END, "", column};
    g_array_append_val(tokens, end);
    return true;
}

/* Marks the error that was just set with the token's column. Returns NULL. */
static void *located(struct parser *parser, const struct token *token)
{
    g_prefix_error(parser->error, "column %ld: ", token->column);
    return NULL;
}

static void *expected(struct parser *parser, const char *what)
{
    if (parser->next->kind == TOKEN_END)
        error_input(parser->error, "expected %s, but the rule ends", what);
    else
        error_input(parser->error, "expected %s, found '%s'", what, parser->next->text);
    return located(parser, parser->next);
}

static bool spells(const struct token *token, const char *word)
{
    return token->kind != TOKEN_QUOTED && g_ascii_strcasecmp(token->text, word) == 0;
}

static bool accept(struct parser *parser, const char *word)
{
    bool found = spells(parser->next, word);
    parser->next += found;
    return found;
}

static bool accept_article(struct parser *parser)
{
    return accept(parser, "a") || accept(parser, "an") || accept(parser, "some");
}

static bool accept_verb(struct parser *parser)
{
    return accept(parser, "is") || accept(parser, "are");
}

static bool is_name(const struct token *token)
{
    return token->kind == TOKEN_QUOTED ||
           (token->kind == TOKEN_WORD && !rule_is_keyword(token->text));
}

static struct rule_node *negate(struct rule_node *node)
{
    return node ? rule_node_over((struct rule_node){.kind = RULE_NOT}, node) : NULL;
}

static struct rule_node *read_nested(struct parser *parser, part_reader *read)
{
    if (parser->depth == RULE_MAX_DEPTH) {
        error_input(parser->error, "the rule is nested more than %d deep", RULE_MAX_DEPTH);
        return located(parser, parser->next);
    }
    parser->depth++;
    struct rule_node *node = read(parser);
    parser->depth--;
    return node;
}

/* Parts joined by `or` and `and`, of which `and` binds tighter. */
static struct rule_node *read_joined(struct parser *parser, enum rule_kind kind, part_reader *read)
{
    g_autoptr(RuleNode) node = rule_node_create((struct rule_node){.kind = kind});
    do {
        struct rule_node *part =
            kind == RULE_OR ? read_joined(parser, RULE_AND, read) : read_nested(parser, read);
        if (!part)
            return NULL;
        rule_node_add(node, part);
    } while (accept(parser, kind == RULE_OR ? "or" : "and"));
    return rule_node_unwrap(g_steal_pointer(&node));
}

static struct rule_node *read_bracketed(struct parser *parser, part_reader *read)
{
    g_autoptr(RuleNode) node = read_joined(parser, RULE_OR, read);
    if (node && !accept(parser, ")"))
        return expected(parser, "')'");
    return g_steal_pointer(&node);
}

/* Reports a word that means nothing here, suggesting the nearest that does. */
static void *unknown_word(struct parser *parser, enum concept_scope scope)
{
    static const char *const openers[] = {"exists", "no", "exactly", "at", "between", "all", "not"};
    const struct schema *schema = parser->schema;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; scope == CONCEPT_OF_IMAGE && i < G_N_ELEMENTS(openers); i++)
        g_ptr_array_add(known, (char *)openers[i]);
    for (int i = 0; i < schema->concept_count; i++)
        for (char **value = schema->concepts[i].values; *value; value++)
            if (schema->concepts[i].scope == scope)
                g_ptr_array_add(known, *value);
    for (int i = 0; scope == CONCEPT_OF_OBJECT && i < schema->relation_count; i++)
        g_ptr_array_add(known, schema->relations[i].name);
    g_ptr_array_add(known, NULL);
    error_unknown(parser->error, "word", parser->next->text, (const char *const *)known->pdata);
    return located(parser, parser->next);
}

static bool check_scope(struct parser *parser, int concept, enum concept_scope scope)
{
    if (parser->schema->concepts[concept].scope == scope)
        return true;
    error_input(parser->error,
                scope == CONCEPT_OF_IMAGE
                    ? "'%s' describes an object; put 'exists', 'no', 'all' or a count before it"
                    : "'%s' describes the whole image, not an object; join it with 'and'",
                parser->next->text);
    return located(parser, parser->next);
}

static struct rule_node *read_threshold(struct parser *parser, int concept, int comparison)
{
    char *end;
    double number = g_ascii_strtod(parser->next->text, &end);
    if (end == parser->next->text || *end || !(fabs(number) <= G_MAXFLOAT))
        return expected(parser, "a number");
    parser->next++;
    return rule_node_create((struct rule_node){RULE_COMPARE, concept, .comparison = comparison,
                                               .threshold = (float)number});
}

static struct rule_node *read_named_value(struct parser *parser, int concept)
{
    const struct schema_concept *entry = &parser->schema->concepts[concept];
    if (parser->next->kind != TOKEN_WORD && parser->next->kind != TOKEN_QUOTED)
        return expected(parser, "a value");
    int value = schema_find_value(entry, parser->next->text);
    if (value < 0) {
        error_unknown(parser->error, entry->name, parser->next->text,
                      (const char *const *)entry->values);
        return located(parser, parser->next);
    }
    parser->next++;
    return rule_node_create((struct rule_node){RULE_VALUE, concept, .value = value});
}

/* The comparison that a token spells, with `!=` as RULE_EQUAL, or -1. */
static int comparison_of(const struct token *token)
{
    for (int i = 0; rule_comparison_signs[i]; i++)
        if (spells(token, rule_comparison_signs[i]))
            return i;
    return spells(token, "!=") ? RULE_EQUAL : -1;
}

static struct rule_node *read_comparison(struct parser *parser, enum concept_scope scope)
{
    const struct schema *schema = parser->schema;
    const struct token *name = parser->next, *sign = name + 1;
    int concept = schema_need(schema, name->text, "concept", parser->error);
    int comparison = comparison_of(sign);
    if (concept < 0)
        return located(parser, name);
    if (!check_scope(parser, concept, scope))
        return NULL;
    enum concept_kind kind = schema->concepts[concept].kind;
    if (kind == CONCEPT_POSITION || (kind == CONCEPT_CATEGORICAL && comparison != RULE_EQUAL)) {
        error_input(parser->error, "'%s' is not a number and cannot be compared with '%s'",
                    name->text, sign->text);
        return located(parser, sign);
    }
    parser->next += 2;
    struct rule_node *test = kind == CONCEPT_NUMERIC ? read_threshold(parser, concept, comparison)
                                                     : read_named_value(parser, concept);
    return spells(sign, "!=") ? negate(test) : test;
}

/* Counts the concepts that have the value `word`, and makes `test` ask for the last of them. */
static int find_value(const struct schema *schema, const char *word, struct rule_node *test)
{
    int owners = 0;
    for (int concept = 0; concept < schema->concept_count; concept ++) {
        int value = schema_find_value(&schema->concepts[concept], word);
        if (value >= 0) {
            *test = (struct rule_node){RULE_VALUE, concept, .value = value};
            owners++;
        }
    }
    return owners;
}

static struct rule_node *read_bare_value(struct parser *parser, enum concept_scope scope)
{
    const struct schema *schema = parser->schema;
    g_autofree char *word = g_strdup(parser->next->text);
    struct rule_node test = {0};
    int owners = find_value(schema, word, &test);
    for (const char *ending = "se"; !owners && *ending && *word; ending++) { /* a plural */
        char *last = word + strlen(word) - 1;
        if (g_ascii_tolower(*last) != *ending)
            break;
        *last = '\0';
        owners = find_value(schema, word, &test);
    }
    if (owners > 1) {
        error_input(parser->error, "'%s' is a value of %d concepts; name one, as in %s=%s", word,
                    owners, schema->concepts[test.subject].name, word);
        return located(parser, parser->next);
    }
    if (owners == 0 && schema_find(schema, parser->next->text) >= 0) {
        parser->next++;
        return expected(parser, "'=' or a comparison after the concept's name");
    }
    if (owners == 0)
        return unknown_word(parser, scope);
    if (!check_scope(parser, test.subject, scope))
        return NULL;
    parser->next++;
    return rule_node_create(test);
}

static struct rule_node *read_test(struct parser *parser, enum concept_scope scope)
{
    return comparison_of(parser->next + 1) >= 0 ? read_comparison(parser, scope)
                                                : read_bare_value(parser, scope);
}

static int relation_at(const struct schema *schema, const struct token *token)
{
    for (int i = 0; is_name(token) && i < schema->relation_count; i++)
        if (g_ascii_strcasecmp(schema->relations[i].name, token->text) == 0)
            return comparison_of(token + 1) < 0 ? i : -1;
    return -1;
}

static struct rule_node *read_description(struct parser *parser);

static struct rule_node *read_related(struct parser *parser)
{
    int relation = relation_at(parser->schema, parser->next);
    if (relation < 0)
        return is_name(parser->next) ? unknown_word(parser, CONCEPT_OF_OBJECT)
                                     : expected(parser, "a relation");
    parser->next++;
    accept(parser, "of");
    struct rule_node *other = read_nested(parser, read_description);
    return other ? rule_node_over((struct rule_node){RULE_RELATED, .subject = relation}, other)
                 : NULL;
}

static struct rule_node *read_term(struct parser *parser)
{
    if (accept(parser, "that"))
        accept_verb(parser);
    if (accept(parser, "not"))
        return negate(read_nested(parser, read_term));
    if (accept(parser, "("))
        return read_bracketed(parser, read_description);
    if (accept(parser, "object") || accept(parser, "objects"))
        return rule_node_create((struct rule_node){.kind = RULE_AND});
    if (accept(parser, "in") || accept(parser, "to")) {
        accept(parser, "the");
        return read_related(parser);
    }
    if (relation_at(parser->schema, parser->next) >= 0)
        return read_related(parser);
    if (!is_name(parser->next))
        return expected(parser, "a description of an object");
    return read_test(parser, CONCEPT_OF_OBJECT);
}

static bool starts_term(const struct token *token)
{
    static const char *const starters[] = {"that", "not", "(", "object", "objects", "in", "to"};
    for (size_t i = 0; i < G_N_ELEMENTS(starters); i++)
        if (spells(token, starters[i]))
            return true;
    return is_name(token);
}

static struct rule_node *read_description(struct parser *parser)
{
    g_autoptr(RuleNode) node = rule_node_create((struct rule_node){.kind = RULE_AND});
    accept_article(parser);
    do {
        struct rule_node *term = read_term(parser);
        if (!term)
            return NULL;
        rule_node_add(node, term);
    } while (starts_term(parser->next));
    return rule_node_unwrap(g_steal_pointer(&node));
}

static bool read_count(struct parser *parser, int *count)
{
    for (*count = 0; *count < (int)G_N_ELEMENTS(number_words); ++*count)
        if (accept(parser, number_words[*count]))
            return true;
    guint64 number;
    if (!g_ascii_string_to_unsigned(parser->next->text, 10, 0, FACTS_MAX_OBJECTS, &number, NULL))
        return expected(parser, "a count from 0 to 64");
    parser->next++;
    *count = (int)number;
    return true;
}

static bool read_range(struct parser *parser, struct rule_node *count)
{
    const struct token *start = parser->next;
    if (!read_count(parser, &count->low))
        return false;
    if (!accept(parser, "and"))
        return expected(parser, "'and'");
    if (!read_count(parser, &count->high))
        return false;
    if (count->low <= count->high)
        return true;
    error_input(parser->error, "no count is between %d and %d", count->low, count->high);
    return located(parser, start);
}

static bool read_quantifier(struct parser *parser, struct rule_node *count)
{
    *count = (struct rule_node){RULE_COUNT, .low = 0, .high = RULE_UNBOUNDED};
    if (accept(parser, "exists") || accept_article(parser)) {
        count->low = 1;
    } else if (accept(parser, "no")) {
        count->high = 0;
    } else if (accept(parser, "exactly")) {
        if (!read_count(parser, &count->low))
            return false;
        count->high = count->low;
    } else if (accept(parser, "between")) {
        return read_range(parser, count);
    } else if (!accept(parser, "at")) {
        return expected(parser, "'exists', 'no', 'all', a count or a concept of the image");
    } else if (accept(parser, "least")) {
        return read_count(parser, &count->low);
    } else {
        return accept(parser, "most") ? read_count(parser, &count->high)
                                      : expected(parser, "'least' or 'most'") != NULL;
    }
    return true;
}

static struct rule_node *read_all(struct parser *parser)
{
    g_autoptr(RuleNode) node = rule_node_create((struct rule_node){.kind = RULE_ALL});
    for (int side = 0; side < 2; side++) {
        if (side == 1 && !accept_verb(parser))
            return expected(parser, "'are'");
        struct rule_node *description = read_description(parser);
        if (!description)
            return NULL;
        rule_node_add(node, description);
    }
    return g_steal_pointer(&node);
}

static struct rule_node *read_statement(struct parser *parser)
{
    if (accept(parser, "not"))
        return negate(read_nested(parser, read_statement));
    if (accept(parser, "("))
        return read_bracketed(parser, read_statement);
    if (accept(parser, "true"))
        return rule_node_create((struct rule_node){.kind = RULE_AND});
    if (accept(parser, "false"))
        return rule_node_create((struct rule_node){.kind = RULE_OR});
    if (accept(parser, "all") || accept(parser, "every"))
        return read_all(parser);
    if (is_name(parser->next))
        return read_test(parser, CONCEPT_OF_IMAGE);
    if (accept(parser, "there"))
        accept_verb(parser);
    struct rule_node count;
    if (!read_quantifier(parser, &count))
        return NULL;
    struct rule_node *description = read_description(parser);
    return description ? rule_node_over(count, description) : NULL;
}

struct rule *rule_parse(const struct schema *schema, const char *text, GError **error)
{
    if (strnlen(text, RULE_MAX_LENGTH + 1) > RULE_MAX_LENGTH || !g_utf8_validate(text, -1, NULL)) {
        error_input(error, "a rule must be UTF-8 text of at most %d bytes", RULE_MAX_LENGTH);
        return NULL;
    }
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(struct token));
    g_autoptr(GStringChunk) words = g_string_chunk_new(256);
    if (!tokenise(text, tokens, words, error))
        return NULL;
    struct parser parser = {schema, &g_array_index(tokens, struct token, 0), 0, error};
    g_autoptr(RuleNode) root = read_joined(&parser, RULE_OR, read_statement);
    if (root && parser.next->kind != TOKEN_END)
        return expected(&parser, "'and', 'or' or the end of the rule");
    return root ? rule_create(schema, g_steal_pointer(&root)) : NULL;
}
