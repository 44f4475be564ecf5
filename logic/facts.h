/* A table of scenes: what is known, or believed, about each of a list of images.
 *
 * Annotations and predictions share this form. An annotation has presence 1 and one-hot values;
 * a prediction has probabilities, and keeps doubtful objects too. Rows are laid out by the schema
 * and stored back to back, so a run of scenes travels as a binary blob.
 */
#ifndef LOGIC_FACTS_H
#define LOGIC_FACTS_H

#include <stdint.h>

#include "logic/schema.h"

/* Readers refuse larger scenes, so that a set of a scene's objects fits one 64-bit word. */
enum { FACTS_MAX_OBJECTS = 64 };

/* An object counts as being there when its presence is at least this. */
#define FACTS_PRESENT 0.5f

struct facts {
    struct schema *schema;
    size_t scene_count, object_count;
    uint32_t *first; /* [scene_count + 1]: scene s has objects first[s] to first[s + 1] - 1 */
    float *objects;  /* [object_count][schema->object_width] */
    float *images;   /* [scene_count][schema->image_width] */
    size_t scene_room, object_room;
};

struct facts *facts_create(const struct schema *schema);
void facts_destroy(struct facts *facts); /* accepts NULL */

typedef struct facts Facts;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_destroy)

/* Appends a scene of `objects` zeroed rows and returns its index. Earlier row pointers lapse. */
size_t facts_add_scene(struct facts *facts, int objects);

/* Appends a copy of one scene of another table with an equal schema. */
void facts_copy_scene(struct facts *facts, const struct facts *source, size_t scene);

/* Returns a new table of the listed scenes, in that order. */
struct facts *facts_select(const struct facts *source, const uint32_t *scenes, size_t count);

/* Forgets the scenes and keeps the memory. */
void facts_clear(struct facts *facts);

static inline int facts_objects_in(const struct facts *facts, size_t scene)
{
    return (int)(facts->first[scene + 1] - facts->first[scene]);
}

static inline float *facts_object(const struct facts *facts, size_t scene, int object)
{
    return facts->objects + ((size_t)facts->first[scene] + object) * facts->schema->object_width;
}

static inline float *facts_image(const struct facts *facts, size_t scene)
{
    return facts->images + scene * facts->schema->image_width;
}

/* All the rows of a scope, back to back: every object's, or every image's. */
struct facts_rows {
    float *values; /* [count][width] */
    size_t count, width;
};

static inline struct facts_rows facts_rows(const struct facts *facts, enum concept_scope scope)
{
    return scope == CONCEPT_OF_IMAGE
               ? (struct facts_rows){facts->images, facts->scene_count, facts->schema->image_width}
               : (struct facts_rows){facts->objects, facts->object_count,
                                     facts->schema->object_width};
}

/* The likeliest value of a categorical concept in a row, or -1 when it is unknown. A concept
 * of one value is a property, which a row has when that is likelier than not. */
int facts_value(const struct schema_concept *entry, const float *row);

/* The probability that object `a` stands in `relation` to object `b`; 0 or 1 for annotations. */
float facts_relation(const struct schema *schema, const struct schema_relation *relation,
                     const float *a, const float *b);

/* The same for two objects of a scene and any relation, listed or not; 0 if they are one object. */
float facts_related(const struct facts *facts, size_t scene, int relation, int a, int b);

#endif
