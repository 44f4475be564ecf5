/* The concept schema: what a data set says about its images, and where each concept sits in a row
 * of facts (logic/facts.h). Nothing else in the program knows any concept by name.
 *
 * A schema is reference-counted, and must not change once facts refer to it.
 */
#ifndef LOGIC_SCHEMA_H
#define LOGIC_SCHEMA_H

#include "base/error.h"
#include "base/json.h"

enum { SCHEMA_MAX_CONCEPTS = 256, SCHEMA_MAX_VALUES = 1024 };

enum concept_kind {
    CONCEPT_CATEGORICAL, /* a probability for each value; all zero when unknown */
    CONCEPT_NUMERIC,     /* one column; NaN when unknown */
    CONCEPT_POSITION,    /* POSITION_COLUMNS: world coordinates; NaN when unknown */
};

enum concept_scope { CONCEPT_OF_OBJECT, CONCEPT_OF_IMAGE };

/* The spread is the standard error of each coordinate: 0 in an annotation. */
enum { POSITION_X, POSITION_Y, POSITION_SPREAD, POSITION_COLUMNS };

/* An object's row starts with these. X and Y are its centre as fractions of the image's width
 * and height, from the top left corner. */
enum { OBJECT_PRESENCE, OBJECT_X, OBJECT_Y, OBJECT_FIXED_COLUMNS };

struct schema_concept {
    char *name;
    enum concept_kind kind;
    enum concept_scope scope;
    char **values;     /* NULL-terminated; empty unless categorical */
    int column, width; /* within an object's row or an image's */
};

/* "A is NAME of B" holds when (A - B) . direction > margin, for a position concept.
 * A listed relation has no position: A's row holds, from `column` on, a probability for each B. */
struct schema_relation {
    char *name;
    int position; /* index into `concepts`, or -1 */
    float direction[2], margin;
    int column;
};

struct schema {
    struct schema_concept *concepts;
    struct schema_relation *relations;
    int concept_count, relation_count;
    int object_width, image_width; /* floats in a row */
};

struct schema *schema_create(void);
struct schema *schema_ref(const struct schema *schema);
void schema_unref(struct schema *schema); /* accepts NULL */

typedef struct schema Schema;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schema, schema_unref)

/* Each copies its arguments. `values` is NULL unless categorical. Returns the concept's index. */
int schema_add_concept(struct schema *schema, const char *name, enum concept_kind kind,
                       enum concept_scope scope, const char *const *values);
void schema_add_relation(struct schema *schema, const char *name, int position,
                         const float direction[2], float margin);

/* For scenes of at most `objects` objects. A schema with such a relation has no JSON form. */
void schema_add_listed_relation(struct schema *schema, const char *name, int objects);

/* Each returns an index, or -1. Letter case is ignored. */
int schema_find(const struct schema *schema, const char *name);
int schema_find_value(const struct schema_concept *entry, const char *value);

/* schema_find for a name that a user gave: if it is unknown, the error calls it `what` and suggests
 * another. */
int schema_need(const struct schema *schema, const char *name, const char *what, GError **error);

/* The form stored in models and sent in messages. */
json_t *schema_to_json(const struct schema *schema);
struct schema *schema_from_json(const json_t *tree, GError **error);

bool schema_equal(const struct schema *a, const struct schema *b);

#endif
