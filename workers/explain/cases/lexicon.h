/* The words of an explanation: concepts, which a case has or lacks, and the classes.
 *
 * A lexicon is reference-counted, and must not change once it is shared.
 */
#ifndef WORKERS_EXPLAIN_LEXICON_H
#define WORKERS_EXPLAIN_LEXICON_H

#include <stdint.h>

#include "base/error.h"
#include "base/json.h"

enum { LEXICON_MAX_CONCEPTS = 1024, LEXICON_MAX_CLASSES = 256 };

/* What is known of a concept in a case. Rows of these are stored as int8_t. */
enum finding_kind { FINDING_UNKNOWN = -1, FINDING_ABSENT = 0, FINDING_PRESENT = 1 };

/* A group is a run of concepts of which a case has exactly one. A concept outside any group has
 * `first` at itself and `size` 1. */
struct lexicon_term {
    char *name;     /* in files and on the command line: "pigment_network=atypical" */
    char *phrase;   /* in sentences: "atypical pigment network" */
    char *group;    /* "pigment_network", or NULL */
    char *category; /* statements of one category stand together in a chain */
    int first, size;
    /* Lists of int. [true]: what is present if this is, as a cube is with a large cube. [false]:
     * what is absent if this is. Only concepts outside groups have any. */
    GArray *implied[2];
};

struct lexicon {
    struct lexicon_term *terms;
    int count;
    GHashTable *index_of; /* from a concept's name to 1 + its first index */
    char **classes;       /* NULL-terminated */
    int class_count;
    int positive; /* the class whose F1 is reported, or -1 for the mean over the classes */
};

/* Copies `classes`. */
struct lexicon *lexicon_create(const char *const *classes, int positive);
struct lexicon *lexicon_ref(const struct lexicon *lexicon);
void lexicon_unref(struct lexicon *lexicon); /* accepts NULL */

typedef struct lexicon Lexicon;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lexicon, lexicon_unref)

/* Copies its arguments. A concept with the `group` of the one before joins that group. */
void lexicon_add(struct lexicon *lexicon, const char *name, const char *phrase, const char *group,
                 const char *category);

/* Records that a case with the concept `narrow` has `broad` too. */
void lexicon_imply(struct lexicon *lexicon, int narrow, int broad);

/* Each returns an index, or -1. An exact match wins; otherwise letter case is ignored. */
int lexicon_find(const struct lexicon *lexicon, const char *name);
int lexicon_find_class(const struct lexicon *lexicon, const char *name);

/* The same, but an unknown name is bad input, with a suggestion. */
int lexicon_need(const struct lexicon *lexicon, const char *name, GError **error);
int lexicon_need_class(const struct lexicon *lexicon, const char *name, GError **error);

/* An object with the keys `classes`, `positive` and `concepts`. */
json_t *lexicon_to_json(const struct lexicon *lexicon);
struct lexicon *lexicon_from_json(const json_t *tree, GError **error);

#endif
