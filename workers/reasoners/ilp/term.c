#include "workers/reasoners/ilp/term.h"

#include <inttypes.h>
#include <string.h>

#include "logic/text.h"
#include "workers/reasoners/ilp/arena.h"
#include "workers/reasoners/ilp/bits.h"

#define SMALL_INTEGERS 65536
#define FIRST_CAPACITY 1024

static term_id append(struct terms *terms, struct term term)
{
    if (terms->count == terms->capacity) {
        terms->capacity *= 2;
        terms->items = g_renew(struct term, terms->items, terms->capacity);
    }
    terms->items[terms->count] = term;
    return terms->count++;
}

struct terms *terms_create(void)
{
    struct terms *terms = g_new0(struct terms, 1);
    terms->capacity = FIRST_CAPACITY;
    terms->items = g_new(struct term, terms->capacity);
    terms->slot_mask = 2 * FIRST_CAPACITY - 1;
    terms->slots = g_new0(uint64_t, terms->slot_mask + 1);
    terms->small_integers = g_new0(term_id, SMALL_INTEGERS);
    terms->arena = arena_create();
    append(terms, (struct term){.kind = TERM_ATOM, .text = ""});
    /* The empty list stays out of the hash table, since it differs from the atom '[]'. */
    append(terms, (struct term){.kind = TERM_ATOM, .ground = true, .length = 2, .text = "[]"});
    term_atom(terms, "[|]");
    return terms;
}

void terms_destroy(struct terms *terms)
{
    if (!terms)
        return;
    arena_destroy(terms->arena);
    g_free(terms->small_integers);
    g_free(terms->slots);
    g_free(terms->items);
    g_free(terms);
}

static void grow_slots(struct terms *terms)
{
    uint32_t mask = 4 * terms->slot_mask + 3;
    uint64_t *slots = g_new0(uint64_t, (size_t)mask + 1);
    for (uint32_t i = 0; i <= terms->slot_mask; i++) {
        if (!terms->slots[i])
            continue;
        uint32_t at = (uint32_t)(terms->slots[i] >> 32) & mask;
        while (slots[at])
            at = (at + 1) & mask;
        slots[at] = terms->slots[i];
    }
    g_free(terms->slots);
    terms->slots = slots;
    terms->slot_mask = mask;
}

/* A term that is being looked up. A compound's `parts` are its arguments alone. */
struct sought {
    struct term term;
    term_id name;
};

static inline bool matches(const struct term *stored, const struct sought *sought)
{
    const struct term *term = &sought->term;
    if (stored->kind != term->kind || stored->length != term->length)
        return false;
    if (term->kind == TERM_INTEGER || term->kind == TERM_VARIABLE)
        return stored->integer == term->integer;
    if (term->kind != TERM_COMPOUND)
        return memcmp(stored->text, term->text, term->length) == 0;
    return stored->parts[0] == sought->name &&
           memcmp(stored->parts + 1, term->parts, term->length * sizeof(term_id)) == 0;
}

/* A copy that owns its text or parts. */
static struct term keep(struct terms *terms, const struct sought *sought)
{
    struct term term = sought->term;
    if (term.kind == TERM_COMPOUND) {
        term_id *parts = arena_take(terms->arena, (term.length + 1) * sizeof(term_id));
        parts[0] = sought->name;
        for (uint32_t i = 0; i < term.length; i++) {
            const struct term *part = &terms->items[parts[i + 1] = term.parts[i]];
            bool tail = sought->name == TERM_CONS && i == 1 && term.length == 2;
            term.ground &= part->ground;
            term.depth = (uint16_t)MIN(MAX(term.depth, part->depth + !tail), UINT16_MAX);
        }
        term.parts = parts;
    } else if (term.kind != TERM_INTEGER && term.kind != TERM_VARIABLE) {
        char *text = arena_take(terms->arena, term.length + 1);
        memcpy(text, term.text, term.length);
        text[term.length] = '\0';
        term.text = text;
    }
    return term;
}

static inline term_id intern(struct terms *terms, const struct sought *sought, uint64_t full_hash)
{
    if (terms->count > terms->slot_mask / 2)
        grow_slots(terms);
    uint32_t hash = (uint32_t)(hash_step(full_hash, sought->term.kind) >> 32);
    uint32_t at = hash & terms->slot_mask;
    for (; terms->slots[at]; at = (at + 1) & terms->slot_mask) {
        term_id id = (term_id)terms->slots[at];
        if (terms->slots[at] >> 32 == hash && matches(&terms->items[id], sought))
            return id;
    }
    term_id id = append(terms, keep(terms, sought));
    terms->slots[at] = (uint64_t)hash << 32 | id;
    return id;
}

term_id term_from_text(struct terms *terms, enum term_kind kind, const char *text, size_t length)
{
    uint64_t hash = length, word = 0;
    size_t done = 0;
    for (; done + sizeof word <= length; done += sizeof word) {
        memcpy(&word, text + done, sizeof word);
        hash = hash_step(hash, word);
    }
    for (word = 0; done < length; done++)
        word = word << 8 | (uint8_t)text[done];
    struct sought sought = {
        .term = {.kind = kind, .ground = true, .length = (uint32_t)length, .text = text}};
    return intern(terms, &sought, hash_step(hash, word));
}

term_id term_atom(struct terms *terms, const char *name)
{
    return term_from_text(terms, TERM_ATOM, name, strlen(name));
}

term_id term_integer(struct terms *terms, int64_t value)
{
    struct sought sought = {.term = {.kind = TERM_INTEGER, .ground = true, .integer = value}};
    if (value < 0 || value >= SMALL_INTEGERS)
        return intern(terms, &sought, hash_step(0, (uint64_t)value));
    if (!terms->small_integers[value])
        terms->small_integers[value] = append(terms, sought.term);
    return terms->small_integers[value];
}

term_id term_float(struct terms *terms, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.15g", value), NULL) != value)
        g_ascii_dtostr(digits, sizeof digits, value);
    g_autoptr(GString) text = g_string_new(digits);
    if (!strchr(digits, '.'))
        g_string_insert(text, (gssize)strcspn(digits, "e"), ".0");
    return term_from_text(terms, TERM_NUMERAL, text->str, text->len);
}

term_id term_variable(struct terms *terms, uint32_t number)
{
    struct sought sought = {.term = {.kind = TERM_VARIABLE, .integer = number}};
    return intern(terms, &sought, hash_step(0, number));
}

term_id term_compound(struct terms *terms, term_id name, uint32_t arity, const term_id *arguments)
{
    uint64_t hash = hash_step(0, name);
    for (uint32_t i = 0; i < arity; i++)
        hash = hash_step(hash, arguments[i]);
    struct sought sought = {
        {.kind = TERM_COMPOUND, .ground = true, .length = arity, .parts = arguments}, name};
    return intern(terms, &sought, hash);
}

bool term_is(const struct terms *terms, term_id id, const char *name, uint32_t arity)
{
    const struct term *atom = term_at(terms, term_name(terms, id));
    return term_arity(terms, id) == arity && atom->kind == TERM_ATOM &&
           strcmp(atom->text, name) == 0;
}

bool term_number(const struct terms *terms, term_id id, double *value)
{
    const struct term *term = term_at(terms, id);
    if (term->kind == TERM_INTEGER)
        *value = (double)term->integer;
    else if (term->kind == TERM_NUMERAL)
        *value = g_ascii_strtod(term->text, NULL);
    return term->kind == TERM_INTEGER || term->kind == TERM_NUMERAL;
}

void term_conjuncts(const struct terms *terms, term_id body, GArray *goals)
{
    for (; term_is(terms, body, ",", 2); body = term_arguments(terms, body)[1])
        term_conjuncts(terms, term_arguments(terms, body)[0], goals);
    g_array_append_val(goals, body);
}

static void write_string(GString *out, const char *text)
{
    g_autoptr(GString) atom = g_string_new(NULL);
    text_append_atom(atom, text);
    bool quoted = atom->str[0] == '\'';
    g_string_truncate(atom, atom->len - quoted);
    g_string_replace(atom, "\"", "\\\"", 0);
    g_string_append_printf(out, "\"%s\"", atom->str + quoted);
}

static void write_compound(GString *out, const struct terms *terms, term_id id)
{
    if (!term_is_cons(terms, id)) {
        term_write(out, terms, term_name(terms, id));
        g_string_append_c(out, '(');
        for (uint32_t i = 0; i < term_arity(terms, id); i++) {
            g_string_append(out, i ? "," : "");
            term_write(out, terms, term_arguments(terms, id)[i]);
        }
        g_string_append_c(out, ')');
        return;
    }
    for (char mark = '['; term_is_cons(terms, id); mark = ',', id = term_arguments(terms, id)[1]) {
        g_string_append_c(out, mark);
        term_write(out, terms, term_arguments(terms, id)[0]);
    }
    if (id != TERM_NIL) {
        g_string_append_c(out, '|');
        term_write(out, terms, id);
    }
    g_string_append_c(out, ']');
}

void term_write(GString *out, const struct terms *terms, term_id id)
{
    const struct term *term = term_at(terms, id);
    if (id == TERM_NIL || term->kind == TERM_NUMERAL)
        g_string_append(out, term->text);
    else if (term->kind == TERM_ATOM)
        text_append_atom(out, term->text);
    else if (term->kind == TERM_STRING)
        write_string(out, term->text);
    else if (term->kind == TERM_COMPOUND)
        write_compound(out, terms, id);
    else
        g_string_append_printf(out, "%s%" PRId64, term->kind == TERM_VARIABLE ? "_" : "",
                               term->integer);
}
