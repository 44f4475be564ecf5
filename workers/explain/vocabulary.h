/* The words of an explanation: concepts, which a case has or lacks, and the classes.
 *
 * A vocabulary is reference-counted, and must not change once it is shared.
 */
#ifndef WORKERS_EXPLAIN_VOCABULARY_H
#define WORKERS_EXPLAIN_VOCABULARY_H

#include <stdint.h>

#include "base/error.h"
#include "base/json.h"

enum { VOCABULARY_MAX_CONCEPTS = 1024, VOCABULARY_MAX_CLASSES = 256 };

/* What is known of a concept in a case. Rows of these are stored as int8_t. */
enum finding { FINDING_UNKNOWN = -1, FINDING_ABSENT = 0, FINDING_PRESENT = 1 };

/* A group is a run of concepts of which a case has exactly one. A concept outside any group has
 * `first` at itself and `size` 1. */
struct term {
    char *name;     /* in files and on the command line: "pigment_network=atypical" */
    char *phrase;   /* in sentences: "atypical pigment network" */
    char *group;    /* "pigment_network", or NULL */
    char *category; /* statements of one category stand together in a chain */
    int first, size;
};

struct vocabulary {
    struct term *terms;
    int count;
    char **classes; /* NULL-terminated */
    int class_count;
    int positive; /* the class whose F1 is reported, or -1 for the mean over the classes */
};

/* Copies `classes`. */
struct vocabulary *vocabulary_create(const char *const *classes, int positive);
struct vocabulary *vocabulary_ref(const struct vocabulary *vocabulary);
void vocabulary_unref(struct vocabulary *vocabulary); /* accepts NULL */

typedef struct vocabulary Vocabulary;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vocabulary, vocabulary_unref)

/* Copies its arguments. A concept with the `group` of the one before joins that group. */
void vocabulary_add(struct vocabulary *vocabulary, const char *name, const char *phrase,
                    const char *group, const char *category);

/* Each returns an index, or -1. An exact match wins; otherwise letter case is ignored. */
int vocabulary_find(const struct vocabulary *vocabulary, const char *name);
int vocabulary_find_class(const struct vocabulary *vocabulary, const char *name);

/* The same as vocabulary_find, but an unknown name is bad input, with a suggestion. */
int vocabulary_need(const struct vocabulary *vocabulary, const char *name, GError **error);

/* An object with the keys `classes`, `positive` and `concepts`. */
json_t *vocabulary_to_json(const struct vocabulary *vocabulary);
struct vocabulary *vocabulary_from_json(const json_t *tree, GError **error);

#endif
