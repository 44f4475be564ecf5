#include "workers/explain/intake/meanings.h"

#include <math.h>
#include <string.h>

#include "workers/data/readers/cells.h"
#include "workers/data/words.h"
#include "workers/explain/cases/wording.h"

enum { BINS = 4 };

static void derive_values(const struct schema_concept *entry, struct lexicon *lexicon,
                          json_t *meanings)
{
    int yes = schema_find_value(entry, "yes");
    bool binary = entry->width == 2 && yes >= 0 && schema_find_value(entry, "no") >= 0;
    for (int value = 0; value < entry->width; value++) {
        if (binary && value != yes)
            continue;
        wording_add(lexicon, entry->name, binary ? NULL : entry->values[value]);
        json_array_append_new(
            meanings, json_pack("{ss ss}", "column", entry->name, "value", entry->values[value]));
    }
}

static int by_size(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void add_range(const char *column, float above, float upto, struct lexicon *lexicon,
                      json_t *meanings)
{
    g_autofree char *words = isinf(above)  ? g_strdup_printf("up to %.7g", upto)
                             : isinf(upto) ? g_strdup_printf("over %.7g", above)
                                           : g_strdup_printf("over %.7g up to %.7g", above, upto);
    wording_add(lexicon, column, words);
    json_array_append_new(meanings, json_pack("{ss so* so*}", "column", column, "above",
                                              json_real(above), "upto", json_real(upto)));
}

static void derive_ranges(struct examples_of_classes examples, const struct schema_concept *entry,
                          struct lexicon *lexicon, json_t *meanings)
{
    g_autofree float *numbers = g_new(float, examples.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < examples.count; i++) {
        numbers[count] = facts_image(examples.facts, examples.scenes[i])[entry->column];
        count += isfinite(numbers[count]) != 0;
    }
    qsort(numbers, count, sizeof *numbers, by_size);
    float above = -INFINITY;
    for (size_t bin = 1; count && bin < BINS; bin++) {
        size_t place = bin * (count - 1) / BINS;
        while (place > 0 && numbers[place] == numbers[count - 1])
            place--;
        if (numbers[place] > above && numbers[place] < numbers[count - 1]) {
            add_range(entry->name, above, numbers[place], lexicon, meanings);
            above = numbers[place];
        }
    }
    if (!isinf(above))
        add_range(entry->name, above, INFINITY, lexicon, meanings);
}

static bool includes(const json_t *attributes, const json_t *fewer)
{
    g_autoptr(json_t) joined = json_copy((json_t *)attributes);
    json_object_update(joined, (json_t *)fewer);
    return json_equal(joined, attributes);
}

/* Objects come with the fewest attributes first. */
static void derive_objects(const json_t *objects, struct lexicon *lexicon, json_t *meanings)
{
    int first = lexicon->count;
    for (size_t i = 0; i < json_array_size(objects) && lexicon->count <= LEXICON_MAX_CONCEPTS;
         i++) {
        json_t *attributes = json_array_get(objects, i);
        wording_add_object(lexicon, attributes);
        json_array_append_new(meanings, json_pack("{sO}", "object", attributes));
        for (size_t j = 0; j < i; j++)
            if (includes(attributes, json_array_get(objects, j)))
                lexicon_imply(lexicon, first + (int)i, first + (int)j);
    }
}

json_t *meanings_derive(struct examples_of_classes examples, int conjunctions,
                        struct lexicon *lexicon, GError **error)
{
    const struct schema *schema = examples.facts->schema;
    g_autoptr(json_t) meanings = json_array();
    for (int i = 0; i < schema->concept_count && lexicon->count <= LEXICON_MAX_CONCEPTS; i++) {
        const struct schema_concept *entry = &schema->concepts[i];
        if (!examples.kept[i] || entry->scope != CONCEPT_OF_IMAGE)
            continue;
        if (entry->kind == CONCEPT_CATEGORICAL)
            derive_values(entry, lexicon, meanings);
        else if (entry->kind == CONCEPT_NUMERIC)
            derive_ranges(examples, entry, lexicon, meanings);
    }
    g_autoptr(json_t) objects = conjunctions_choose(examples, conjunctions);
    derive_objects(objects, lexicon, meanings);
    if (lexicon->count <= LEXICON_MAX_CONCEPTS)
        return g_steal_pointer(&meanings);
    error_input(error,
                "there are more than %d concepts, counting each value of a column; name fewer with "
                "'concepts'",
                LEXICON_MAX_CONCEPTS);
    return NULL;
}

static const char *text_of(const json_t *meaning, const char *key)
{
    return json_string_value(json_object_get(meaning, key));
}

static bool in_range(const json_t *meaning, float number)
{
    const json_t *above = json_object_get(meaning, "above"),
                 *upto = json_object_get(meaning, "upto");
    return (!above || number > json_number_value(above)) &&
           (!upto || number <= json_number_value(upto));
}

/* NULL unless the schema has such a concept. */
static const struct schema_concept *entry_named(const struct schema *schema, const char *name,
                                                enum concept_scope scope, enum concept_kind kind)
{
    int index = name ? schema_find(schema, name) : -1;
    return index >= 0 && schema->concepts[index].scope == scope &&
                   schema->concepts[index].kind == kind
               ? &schema->concepts[index]
               : NULL;
}

static void find_in_column(const json_t *meaning, const struct facts *facts, int8_t *findings)
{
    const char *value = text_of(meaning, "value");
    const struct schema_concept *entry =
        entry_named(facts->schema, text_of(meaning, "column"), CONCEPT_OF_IMAGE,
                    value ? CONCEPT_CATEGORICAL : CONCEPT_NUMERIC);
    int wanted = entry && value ? schema_find_value(entry, value) : -1;
    for (size_t scene = 0; entry && scene < facts->scene_count; scene++) {
        const float *row = facts_image(facts, scene);
        if (value ? facts_value(entry, row) >= 0 : !isnan(row[entry->column]))
            findings[scene] = (int8_t)(value ? facts_value(entry, row) == wanted
                                             : in_range(meaning, row[entry->column]));
    }
}

static void find_among_objects(json_t *attributes, const struct facts *facts,
                               const bool *has_objects, int8_t *findings)
{
    g_autofree bool *fits = g_new(bool, facts->object_count + 1);
    size_t width = (size_t)facts->schema->object_width;
    for (size_t i = 0; i < facts->object_count; i++)
        fits[i] = facts->objects[i * width + OBJECT_PRESENCE] >= FACTS_PRESENT;
    const char *name;
    json_t *value;
    json_object_foreach (attributes, name, value) {
        const struct schema_concept *entry =
            entry_named(facts->schema, name, CONCEPT_OF_OBJECT, CONCEPT_CATEGORICAL);
        int wanted = entry && json_is_string(value)
                         ? schema_find_value(entry, json_string_value(value))
                         : -1;
        if (wanted < 0)
            return;
        for (size_t i = 0; i < facts->object_count; i++)
            fits[i] &= facts_value(entry, facts->objects + i * width) == wanted;
    }
    for (size_t scene = 0; scene < facts->scene_count; scene++)
        if (!has_objects || has_objects[scene])
            findings[scene] = (int8_t)(memchr(fits + facts->first[scene], true,
                                              (size_t)facts_objects_in(facts, scene)) != NULL);
}

void meanings_find(const json_t *meanings, const struct facts *facts, const bool *has_objects,
                   int8_t *findings)
{
    size_t width = json_array_size(meanings);
    g_autofree int8_t *by_scene = g_malloc(facts->scene_count + 1);
    for (size_t term = 0; term < width; term++) {
        const json_t *meaning = json_array_get(meanings, term);
        memset(by_scene, FINDING_UNKNOWN, facts->scene_count);
        if (json_object_get(meaning, "object"))
            find_among_objects(json_object_get(meaning, "object"), facts, has_objects, by_scene);
        else
            find_in_column(meaning, facts, by_scene);
        for (size_t scene = 0; scene < facts->scene_count; scene++)
            findings[scene * width + term] = by_scene[scene];
    }
}

const char *meanings_column(const json_t *meanings, int term)
{
    return text_of(json_array_get(meanings, (size_t)term), "column");
}

/* As at training, 2.0 is the value 2, and a final full stop is disregarded. */
static bool spells(const char *cell, const char *value)
{
    size_t length = strlen(value);
    return g_ascii_strncasecmp(cell, value, length) == 0 &&
           words_find(WORDS("", ".", ".0"), cell + length) >= 0;
}

static bool read_group(const json_t *meanings, const struct lexicon_term *term, const char *cell,
                       int8_t *findings, GError **error)
{
    g_autofree const char **values = g_new0(const char *, term->size + 1);
    double number = NAN;
    bool numeric = cell_number(cell, cell_has_decimal_comma(cell) ? ',' : '.', &number),
         any = false;
    for (int i = 0; i < term->size; i++) {
        const json_t *meaning = json_array_get(meanings, (size_t)term->first + (size_t)i);
        values[i] = text_of(meaning, "value");
        bool fits =
            values[i] ? spells(cell, values[i]) : numeric && in_range(meaning, (float)number);
        findings[term->first + i] = (int8_t)(fits && !any);
        any |= fits;
    }
    return any || (values[0] ? error_unknown(error, "value", cell, values)
                             : error_input(error, "'%s' is not a plain number", cell));
}

bool meanings_read_cell(const json_t *meanings, const struct lexicon *lexicon, int first,
                        const char *cell, int8_t *findings, GError **error)
{
    const struct lexicon_term *term = &lexicon->terms[first];
    g_autofree char *folded = words_fold(cell);
    if (cell_is_missing(folded)) {
        memset(findings + first, FINDING_UNKNOWN, (size_t)term->size);
        return true;
    }
    if (term->group)
        return read_group(meanings, term, folded, findings, error);
    findings[first] = (int8_t)cell_truth(folded);
    return findings[first] >= 0 || error_input(error, "expected yes or no, not '%s'", cell);
}
