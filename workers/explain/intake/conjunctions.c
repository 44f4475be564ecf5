#include "workers/explain/intake/conjunctions.h"

#include <math.h>

enum { LONGEST = 3, FIELD_BITS = 20, LEAST_SCENES = 3 };

struct tally {
    uint64_t code; /* for each attribute a field: 1 + concept * SCHEMA_MAX_VALUES + value */
    size_t last;   /* the latest example that had it, plus 1 */
    uint32_t scenes;
    bool chosen;
    uint32_t by_class[];
};

struct census {
    struct examples_of_classes examples;
    GHashTable *by_code;
    GPtrArray *tallies; /* owns them */
    size_t example;
};

static void count(struct census *census, uint64_t code)
{
    struct tally *tally = g_hash_table_lookup(census->by_code, &code);
    if (!tally) {
        tally = g_malloc0(sizeof *tally + census->examples.classes * sizeof(uint32_t));
        tally->code = code;
        g_hash_table_insert(census->by_code, &tally->code, tally);
        g_ptr_array_add(census->tallies, tally);
    }
    if (tally->last == census->example + 1)
        return;
    tally->last = census->example + 1;
    tally->scenes++;
    tally->by_class[census->examples.labels[census->example]]++;
}

/* Counts `code` joined with each choice of up to `room` of the object's later attributes. */
static void count_object(struct census *census, const float *object, uint64_t code, int from,
                         int room)
{
    const struct schema *schema = census->examples.facts->schema;
    for (int i = from; room > 0 && i < schema->concept_count; i++) {
        const struct schema_concept *entry = &schema->concepts[i];
        if (!census->examples.kept[i] || entry->scope != CONCEPT_OF_OBJECT ||
            entry->kind != CONCEPT_CATEGORICAL || facts_value(entry, object) < 0)
            continue;
        uint64_t longer =
            code << FIELD_BITS | (uint64_t)(1 + i * SCHEMA_MAX_VALUES + facts_value(entry, object));
        count(census, longer);
        count_object(census, object, longer, i + 1, room - 1);
    }
}

static int by_code(const void *a, const void *b)
{
    uint64_t first = (*(struct tally *const *)a)->code, second = (*(struct tally *const *)b)->code;
    return (first > second) - (first < second);
}

/* Takes the combination, not yet chosen, whose presence correlates best with the class. */
static void choose_for(const struct census *census, int label)
{
    double all = (double)census->examples.count, of_class = 0, best_strength = 0;
    for (size_t i = 0; i < census->examples.count; i++)
        of_class += census->examples.labels[i] == label;
    struct tally *best = NULL;
    for (unsigned i = 0; i < census->tallies->len; i++) {
        struct tally *tally = census->tallies->pdata[i];
        double strength = (tally->by_class[label] - tally->scenes * of_class / all) /
                          sqrt(tally->scenes * (1 - tally->scenes / all) + 1);
        if (!tally->chosen && tally->scenes >= LEAST_SCENES && strength > best_strength) {
            best_strength = strength;
            best = tally;
        }
    }
    if (best)
        best->chosen = true;
}

static json_t *attributes_of(const struct schema *schema, uint64_t code)
{
    json_t *attributes = json_object();
    for (; code; code >>= FIELD_BITS) {
        uint64_t field = (code & ((1 << FIELD_BITS) - 1)) - 1;
        const struct schema_concept *entry = &schema->concepts[field / SCHEMA_MAX_VALUES];
        json_object_set_new(attributes, entry->name,
                            json_string(entry->values[field % SCHEMA_MAX_VALUES]));
    }
    return attributes;
}

json_t *conjunctions_choose(struct examples_of_classes examples, int most)
{
    g_autoptr(GHashTable) index = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(g_free);
    struct census census = {examples, index, tallies, 0};
    for (; census.example < examples.count; census.example++) {
        size_t scene = examples.scenes[census.example];
        for (int i = 0; i < facts_objects_in(examples.facts, scene); i++) {
            const float *object = facts_object(examples.facts, scene, i);
            if (object[OBJECT_PRESENCE] >= FACTS_PRESENT)
                count_object(&census, object, 0, 0, LONGEST);
        }
    }
    g_ptr_array_sort(tallies, by_code);
    for (unsigned i = 0; i < tallies->len; i++) {
        struct tally *tally = tallies->pdata[i];
        tally->chosen = tally->code >> FIELD_BITS == 0;
    }
    for (int i = 0; tallies->len && i < most; i++)
        choose_for(&census, i % examples.classes);
    json_t *chosen = json_array();
    for (unsigned i = 0; i < tallies->len; i++) {
        const struct tally *tally = tallies->pdata[i];
        if (tally->chosen)
            json_array_append_new(chosen, attributes_of(examples.facts->schema, tally->code));
    }
    return chosen;
}
