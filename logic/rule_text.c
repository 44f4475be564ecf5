/* Writes a rule in the rule language: tersely, or with the little words that make it English. */
#include "logic/rule_tree.h"
#include "logic/text.h"

#include <string.h>

struct writer {
    const struct schema *schema;
    GString *out;
    bool english;
};

enum number { AS_ADJECTIVES, AS_SINGULAR, AS_PLURAL };

static void put(const struct writer *writer, const char *text)
{
    g_string_append(writer->out, text);
}

static bool is_plain(const char *name)
{
    const char *end = name;
    while (rule_is_word_byte(*end))
        end++;
    return end > name && !*end;
}

static void put_name(const struct writer *writer, const char *name, bool may_be_keyword)
{
    if (is_plain(name) && (may_be_keyword || !rule_is_keyword(name)))
        put(writer, name);
    else
        text_append_quoted(writer->out, name, '"');
}

/* The number of values and relations that are called `word`. */
static int meanings(const struct schema *schema, const char *word)
{
    int count = 0;
    for (int i = 0; i < schema->concept_count; i++)
        count += schema_find_value(&schema->concepts[i], word) >= 0;
    for (int i = 0; i < schema->relation_count; i++)
        count += g_ascii_strcasecmp(schema->relations[i].name, word) == 0;
    return count;
}

/* The value of a test if it is clear without its concept's name, else NULL. */
static const char *bare_value(const struct schema *schema, const struct rule_node *test)
{
    if (test->kind != RULE_VALUE || schema->concepts[test->subject].scope == CONCEPT_OF_IMAGE)
        return NULL;
    const char *value = schema->concepts[test->subject].values[test->value];
    bool clear = g_ascii_isalpha(*value) && is_plain(value) && !rule_is_keyword(value) &&
                 meanings(schema, value) == 1;
    return clear ? value : NULL;
}

static void put_test(const struct writer *writer, const struct rule_node *test)
{
    const struct schema_concept *entry = &writer->schema->concepts[test->subject];
    if (!bare_value(writer->schema, test)) {
        put_name(writer, entry->name, false);
        put(writer,
            rule_comparison_signs[test->kind == RULE_VALUE ? RULE_EQUAL : test->comparison]);
    }
    if (test->kind == RULE_VALUE)
        put_name(writer, entry->values[test->value], true);
    else
        text_append_exact(writer->out, test->threshold);
}

static void put_description(const struct writer *writer, const struct rule_node *node,
                            enum number number);

static void put_with_article(const struct writer *writer, const struct rule_node *node)
{
    size_t start = writer->out->len;
    put_description(writer, node, AS_SINGULAR);
    if (writer->english)
        g_string_insert(writer->out, (gssize)start,
                        strchr("aeiou", writer->out->str[start]) ? "an " : "a ");
}

static void put_related(const struct writer *writer, const struct rule_node *node)
{
    const char *name = writer->schema->relations[node->subject].name;
    bool front = strcmp(name, "front") == 0;
    put(writer, front ? "in " : "");
    put_name(writer, name, false);
    put(writer, front || strcmp(name, "left") == 0 || strcmp(name, "right") == 0 ? " of " : " ");
    put_with_article(writer, rule_child(node, 0));
}

/* A relation takes in all that follows it, so it needs brackets unless it comes `last`. */
static void put_term(const struct writer *writer, const struct rule_node *node, bool last)
{
    if (node->kind == RULE_VALUE || node->kind == RULE_COMPARE) {
        put_test(writer, node);
    } else if (node->kind == RULE_NOT) {
        put(writer, "not ");
        put_term(writer, rule_child(node, 0), last);
    } else if (node->kind == RULE_RELATED && last) {
        put_related(writer, node);
    } else {
        put(writer, "(");
        for (unsigned i = 0; node->kind == RULE_OR && i < node->children->len; i++) {
            put(writer, i ? " or " : "");
            put_description(writer, rule_child(node, i), AS_ADJECTIVES);
        }
        if (node->kind != RULE_OR)
            put_description(writer, node, AS_ADJECTIVES);
        put(writer, ")");
    }
}

/* Values of the schema's first concept serve as nouns, where their plural is clear too. */
static bool is_noun(const struct schema *schema, const struct rule_node *term)
{
    const char *value = bare_value(schema, term);
    if (!value || term->subject != 0 || schema->concepts->width == 1 ||
        g_str_has_suffix(value, "s"))
        return false;
    g_autofree char *plural = g_strconcat(value, "s", NULL);
    return meanings(schema, plural) == 0 && !rule_is_keyword(plural);
}

static const struct rule_node *term_of(const struct rule_node *description, unsigned index)
{
    return description->kind == RULE_AND ? rule_child(description, index) : description;
}

/* Leading bare values, then the noun if English needs one, then the other terms. */
static void put_description(const struct writer *writer, const struct rule_node *node,
                            enum number number)
{
    unsigned count = node->kind == RULE_AND ? node->children->len : 1, leading = 0;
    bool sentence = writer->english && number != AS_ADJECTIVES, has_noun = false;
    for (; leading < count && !has_noun; leading++) {
        if (!bare_value(writer->schema, term_of(node, leading)))
            break;
        put(writer, leading ? " " : "");
        put_test(writer, term_of(node, leading));
        has_noun = is_noun(writer->schema, term_of(node, leading));
    }
    if (count == 0 || (sentence && !has_noun))
        put(writer, leading ? " object" : "object");
    if (sentence && number == AS_PLURAL)
        put(writer, "s");
    for (unsigned i = leading; i < count; i++) {
        if (sentence && i == leading && term_of(node, i)->kind != RULE_RELATED)
            put(writer, number == AS_PLURAL ? " that are" : " that is");
        put(writer, i > 0 || sentence ? " " : "");
        put_term(writer, term_of(node, i), i + 1 == count);
    }
}

static void put_count(const struct writer *writer, const struct rule_node *node)
{
    bool open = node->high == RULE_UNBOUNDED, plural = (open ? node->low : node->high) > 1;
    if (writer->english)
        put(writer, plural ? "there are " : "there is ");
    if (open && node->low == 1) {
        put(writer, writer->english ? "" : "exists ");
        put_with_article(writer, rule_child(node, 0));
        return;
    }
    if (node->high == 0)
        put(writer, "no ");
    else if (open)
        g_string_append_printf(writer->out, "at least %d ", node->low);
    else if (node->low == node->high)
        g_string_append_printf(writer->out, "exactly %d ", node->low);
    else if (node->low == 0)
        g_string_append_printf(writer->out, "at most %d ", node->high);
    else
        g_string_append_printf(writer->out, "between %d and %d ", node->low, node->high);
    put_description(writer, rule_child(node, 0), plural ? AS_PLURAL : AS_SINGULAR);
}

static void put_statement(const struct writer *writer, const struct rule_node *node, bool nested)
{
    if (node->kind == RULE_COUNT) {
        put_count(writer, node);
    } else if (node->kind == RULE_ALL) {
        put(writer, "all ");
        put_description(writer, rule_child(node, 0), AS_PLURAL);
        put(writer, " are ");
        const struct rule_node *claim = rule_child(node, 1);
        put_description(writer, claim, is_noun(writer->schema, claim) ? AS_PLURAL : AS_ADJECTIVES);
    } else if (node->kind == RULE_NOT) {
        put(writer, "not ");
        put_statement(writer, rule_child(node, 0), true);
    } else if (node->kind != RULE_AND && node->kind != RULE_OR) {
        put_test(writer, node);
    } else if (node->children->len == 0) {
        put(writer, node->kind == RULE_AND ? "true" : "false");
    } else {
        put(writer, nested ? "(" : "");
        for (unsigned i = 0; i < node->children->len; i++) {
            put(writer, i == 0 ? "" : node->kind == RULE_AND ? " and " : " or ");
            put_statement(writer, rule_child(node, i), true);
        }
        put(writer, nested ? ")" : "");
    }
}

static char *write_rule(const struct rule *rule, bool english)
{
    struct writer writer = {rule->schema, g_string_new(NULL), english};
    put_statement(&writer, rule->root, false);
    return g_string_free(writer.out, false);
}

char *rule_to_text(const struct rule *rule)
{
    return write_rule(rule, false);
}

char *rule_to_english(const struct rule *rule)
{
    return write_rule(rule, true);
}
