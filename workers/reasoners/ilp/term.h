/* Prolog terms, each stored once, so that equal terms have equal ids.
 *
 * Ids are dense and start at 1. A list is a chain of '[|]'/2 that ends in TERM_NIL. Any number of
 * threads may read a store while none adds to it.
 */
#ifndef ILP_TERM_H
#define ILP_TERM_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t term_id;

enum { TERM_NONE, TERM_NIL, TERM_CONS }; /* no term, [] and the atom '[|]' */

/* Nesting beyond this is refused on reading. The length of a list does not count. */
#define TERM_MAX_DEPTH 500

enum term_kind {
    TERM_ATOM,
    TERM_INTEGER,
    TERM_NUMERAL, /* a float or an integer beyond 64 bits, kept as text */
    TERM_STRING,
    TERM_VARIABLE,
    TERM_COMPOUND,
};

struct term {
    uint8_t kind; /* enum term_kind */
    bool ground;
    uint16_t depth;
    uint32_t length; /* bytes of text, or the arity of a compound */
    union {
        const char *text;     /* NUL-terminated */
        int64_t integer;      /* also the number of a variable within its clause */
        const term_id *parts; /* of a compound: its name, then its arguments */
    };
};

struct terms {
    struct term *items; /* by id; moves when terms are added, unlike text and parts */
    uint32_t count, capacity;
    uint64_t *slots; /* hash in the upper half, id in the lower */
    uint32_t slot_mask;
    term_id *small_integers;
    struct arena *arena;
};

struct terms *terms_create(void);
void terms_destroy(struct terms *terms);

/* `kind` is TERM_ATOM, TERM_NUMERAL or TERM_STRING. */
term_id term_from_text(struct terms *terms, enum term_kind kind, const char *text, size_t length);
term_id term_atom(struct terms *terms, const char *name);
term_id term_integer(struct terms *terms, int64_t value);
term_id term_float(struct terms *terms, double value);
term_id term_variable(struct terms *terms, uint32_t number);
term_id term_compound(struct terms *terms, term_id name, uint32_t arity, const term_id *arguments);

static inline const struct term *term_at(const struct terms *terms, term_id id)
{
    return &terms->items[id];
}

/* The name of a compound; any other term is its own name. */
static inline term_id term_name(const struct terms *terms, term_id id)
{
    return terms->items[id].kind == TERM_COMPOUND ? terms->items[id].parts[0] : id;
}

static inline uint32_t term_arity(const struct terms *terms, term_id id)
{
    return terms->items[id].kind == TERM_COMPOUND ? terms->items[id].length : 0;
}

/* The arguments of a compound, or NULL for any other term. */
static inline const term_id *term_arguments(const struct terms *terms, term_id id)
{
    return terms->items[id].kind == TERM_COMPOUND ? terms->items[id].parts + 1 : NULL;
}

static inline bool term_is_cons(const struct terms *terms, term_id id)
{
    return term_name(terms, id) == TERM_CONS && term_arity(terms, id) == 2;
}

static inline uint32_t term_list_length(const struct terms *terms, term_id list)
{
    uint32_t length = 0;
    for (; term_is_cons(terms, list); length++)
        list = term_arguments(terms, list)[1];
    return length;
}

/* Whether the term is the compound name/arity, or for arity 0 that atom. */
bool term_is(const struct terms *terms, term_id id, const char *name, uint32_t arity);

/* Whether the term is a number; if so, stores its value. */
bool term_number(const struct terms *terms, term_id id, double *value);

/* Appends the goals of the conjunction `body` to an array of term_id. */
void term_conjuncts(const struct terms *terms, term_id body, GArray *goals);

/* Appends text that Prolog reads back as this term, on one line and without operators. */
void term_write(GString *out, const struct terms *terms, term_id id);

#endif
