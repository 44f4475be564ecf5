/* The terms that describe objects, each with the plane of the objects that it holds of.
 *
 * A term is a value, a threshold, or a relation to another description; terms are made on demand
 * and known by their index. A term about the whole image uses slot 0 and stands alone, and may
 * also be a *group*: any of several values of one concept.
 */
#ifndef WORKERS_REASONERS_SEARCH_VOCABULARY_H
#define WORKERS_REASONERS_SEARCH_VOCABULARY_H

#include "logic/rule_tree.h"
#include "workers/reasoners/search/planes.h"

enum { MAX_TERMS = 6 };

/* A conjunction. The terms ascend and unused ones are 0, so equal descriptions are equal bytes. */
struct description {
    int count, terms[MAX_TERMS];
};

struct term_key {
    enum rule_kind kind;      /* RULE_VALUE, RULE_COMPARE, RULE_RELATED, or RULE_OR for a group */
    int subject;              /* the concept or relation */
    int value;                /* for RULE_COMPARE, an index into the concept's cuts */
    int negated;              /* for RULE_COMPARE, "below" and not "at least" */
    struct description other; /* the far end of a relation, or the values of a group */
};

struct term {
    struct term_key key;
    bool of_image;
    int size;      /* in tests and relations */
    double length; /* in nats: the price of naming it */
    uint64_t *bits;
    float *chances, share; /* lazily: the plane of the plain test, and its mean */
};

struct vocabulary {
    struct planes *planes;
    GPtrArray *terms;
    int basic; /* the first so many terms are those that any description may be given */
    GHashTable *by_key;
    GArray **cuts;      /* for each numeric concept, a threshold between each two of its numbers */
    double term_length; /* of a basic term */
    float error_rate;   /* the share of tests that description_chances takes to be wrong */
};

struct vocabulary *vocabulary_create(struct examples examples);
void vocabulary_destroy(struct vocabulary *vocabulary);

typedef struct vocabulary Vocabulary;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vocabulary, vocabulary_destroy)

/* Returns the index of the term, making it if it is new. */
int vocabulary_intern(struct vocabulary *vocabulary, struct term_key key);

static inline struct term *vocabulary_term(const struct vocabulary *vocabulary, int index)
{
    return g_ptr_array_index(vocabulary->terms, index);
}

/* Whether a term is a value or group of the whole image. */
static inline bool term_classifies_image(const struct term *term)
{
    return term->of_image && term->key.kind != RULE_COMPARE;
}

/* Returns the term that is a value or group with another value of its concept put in or, if that
 * was there, taken out. Returns -1 if this leaves too few values or too many. */
int vocabulary_toggle(struct vocabulary *vocabulary, int term, int value);

/* Adds a term. Returns false if the description is full or the term cannot go with the others. */
bool description_add(const struct vocabulary *vocabulary, struct description *description,
                     int term);
struct description description_without(struct description description, int position);

bool description_of_image(const struct vocabulary *vocabulary,
                          const struct description *description);

/* Whether it is a value or group of the whole image, and images have probabilities. A rare value
 * is seldom the likeliest, so the likeliest facts say little about such a description. */
bool description_in_doubt(const struct vocabulary *vocabulary,
                          const struct description *description);

int description_size(const struct vocabulary *vocabulary, const struct description *description);
double description_length(const struct vocabulary *vocabulary,
                          const struct description *description);

/* Write the plane of the objects that are there and fit. */
void description_bits(const struct vocabulary *vocabulary, const struct description *description,
                      uint64_t *out);
void description_chances(const struct vocabulary *vocabulary, const struct description *description,
                         float *out);

/* Returns it in the rule language, for the caller to own. */
struct rule_node *description_to_node(const struct vocabulary *vocabulary,
                                      const struct description *description);

/* For GLib's tables, of keys that hold only ints. */
unsigned ints_hash(const void *ints, size_t bytes);

#endif
