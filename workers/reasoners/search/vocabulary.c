#include "workers/reasoners/search/vocabulary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The basic thresholds of a number. The search moves a threshold from there to any other cut. */
enum { OBJECT_QUANTILES = 8, IMAGE_QUANTILES = 32 };

/* Prices in nats, on top of that of choosing among the terms or relations. */
static const double NEGATION_LENGTH = 2, THRESHOLD_LENGTH = 1.5, RELATION_LENGTH = 2;

unsigned ints_hash(const void *ints, size_t bytes)
{
    unsigned hash = 0;
    for (size_t i = 0; i < bytes / sizeof hash; i++)
        hash = (hash + ((const unsigned *)ints)[i]) * 2654435761u;
    return hash;
}

static unsigned key_hash(const void *key)
{
    return ints_hash(key, sizeof(struct term_key));
}

static gboolean key_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct term_key)) == 0;
}

static void term_free(void *data)
{
    struct term *term = data;
    g_free(term->bits);
    g_free(term->chances);
    g_free(term);
}

static const struct schema *schema_of(const struct vocabulary *vocabulary)
{
    return vocabulary->planes->facts->schema;
}

/* The row that a concept is read from at a place in a plane, or NULL. */
static const float *row_at(const struct planes *planes, bool of_image, size_t at)
{
    if (!of_image)
        return planes->rows[at];
    return at < planes->scenes ? facts_image(planes->facts, planes->order[at]) : NULL;
}

/* A value or threshold as a test of the rule language, leaving aside a value's negation. */
static struct rule_node plain_test(const struct vocabulary *vocabulary, const struct term_key *key)
{
    struct rule_node test = {key->kind, key->subject, .value = key->value};
    if (key->kind == RULE_COMPARE) {
        test.comparison = key->negated ? RULE_BELOW : RULE_AT_LEAST;
        test.threshold = g_array_index(vocabulary->cuts[key->subject], float, key->value);
    }
    return test;
}

static bool is_complement(const struct term_key *key)
{
    return key->negated && key->kind != RULE_COMPARE;
}

/* A group is one test, in which each further value costs only its naming. */
static void fill_group(const struct vocabulary *vocabulary, struct term *group)
{
    const struct description *values = &group->key.other;
    for (int k = 0; k < values->count; k++)
        for (size_t i = 0; i < vocabulary->planes->words; i++)
            group->bits[i] |= vocabulary_term(vocabulary, values->terms[k])->bits[i];
    group->of_image = true;
    group->size = 1;
    group->length = description_length(vocabulary, values);
}

static void fill_term(struct vocabulary *vocabulary, struct term *term)
{
    const struct planes *planes = vocabulary->planes;
    struct term_key key = term->key;
    if (is_complement(&key)) {
        key.negated = false;
        const struct term *plain = vocabulary_term(vocabulary, vocabulary_intern(vocabulary, key));
        for (size_t i = 0; i < planes->plane_words; i++)
            term->bits[i] = ~plain->bits[i];
        term->size = plain->size;
        term->length = plain->length + NEGATION_LENGTH;
    } else if (key.kind == RULE_RELATED) {
        g_autofree uint64_t *others = g_new(uint64_t, planes->plane_words);
        description_bits(vocabulary, &key.other, others);
        planes_relate(planes, key.subject, others, term->bits);
        term->size = 1 + description_size(vocabulary, &key.other);
        /* Of two relations that mirror each other, the earlier is a hair cheaper. */
        term->length = RELATION_LENGTH + log(schema_of(vocabulary)->relation_count) +
                       1e-3 * key.subject + description_length(vocabulary, &key.other);
    } else if (key.kind == RULE_OR) {
        fill_group(vocabulary, term);
    } else {
        struct rule_node test = plain_test(vocabulary, &key);
        term->of_image = schema_of(vocabulary)->concepts[key.subject].scope == CONCEPT_OF_IMAGE;
        for (size_t at = 0; key.kind == RULE_COMPARE && at < planes->plane_words * WORD; at++) {
            const float *row = row_at(planes, term->of_image, at);
            planes_set(term->bits, at, row && rule_test_holds(schema_of(vocabulary), &test, row));
        }
        term->size = 1;
        term->length = vocabulary->term_length + (key.kind == RULE_COMPARE) * THRESHOLD_LENGTH;
    }
}

int vocabulary_intern(struct vocabulary *vocabulary, struct term_key key)
{
    void *index;
    if (g_hash_table_lookup_extended(vocabulary->by_key, &key, NULL, &index))
        return GPOINTER_TO_INT(index);
    struct term *term = g_new0(struct term, 1);
    term->key = key;
    term->bits = g_new0(uint64_t, vocabulary->planes->plane_words);
    fill_term(vocabulary, term);
    g_hash_table_insert(vocabulary->by_key, &term->key, GINT_TO_POINTER(vocabulary->terms->len));
    g_ptr_array_add(vocabulary->terms, term);
    return (int)vocabulary->terms->len - 1;
}

static void insert_term(struct description *description, int term)
{
    int at = description->count++;
    for (; at > 0 && description->terms[at - 1] > term; at--)
        description->terms[at] = description->terms[at - 1];
    description->terms[at] = term;
}

int vocabulary_toggle(struct vocabulary *vocabulary, int term, int value)
{
    struct term_key key = vocabulary_term(vocabulary, term)->key;
    struct description values = key.kind == RULE_OR ? key.other : (struct description){1, {term}};
    int at = 0;
    while (at < values.count && values.terms[at] != value)
        at++;
    if (at < values.count)
        values = description_without(values, at);
    else if (values.count < MAX_TERMS)
        insert_term(&values, value);
    else
        return -1;
    if (values.count < 2)
        return values.count ? values.terms[0] : -1;
    return vocabulary_intern(vocabulary, (struct term_key){RULE_OR, key.subject, 0, false, values});
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The roundest number above `low` and not above `high`. */
static float round_between(float low, float high)
{
    double middle = ((double)low + high) / 2, unit = pow(10, ceil(log10((double)high - low)) + 1);
    for (int digits = 0; digits < 4; digits++) {
        float cut = (float)(round(middle / unit) * unit) + 0.0f;
        if (cut > low && cut <= high)
            return cut;
        unit /= 10;
    }
    return high;
}

static void add_thresholds(struct vocabulary *vocabulary, int subject)
{
    const struct schema_concept *entry = &schema_of(vocabulary)->concepts[subject];
    bool of_image = entry->scope == CONCEPT_OF_IMAGE;
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(float));
    for (size_t at = 0; at < vocabulary->planes->plane_words * WORD; at++) {
        const float *row = row_at(vocabulary->planes, of_image, at);
        if (row && isfinite(row[entry->column]))
            g_array_append_val(numbers, row[entry->column]);
    }
    g_array_sort(numbers, compare_floats);
    GArray *cuts = vocabulary->cuts[subject] = g_array_new(false, false, sizeof(float));
    for (unsigned i = 1; i < numbers->len; i++) {
        float low = g_array_index(numbers, float, i - 1), high = g_array_index(numbers, float, i);
        if (low < high)
            g_array_append_vals(cuts, &(float){round_between(low, high)}, 1);
    }
    size_t quantiles = of_image ? IMAGE_QUANTILES : OBJECT_QUANTILES;
    for (size_t i = 0; cuts->len > 0 && i < 2 * quantiles; i++) {
        int cut = (int)((i | 1) * cuts->len / (2 * quantiles));
        vocabulary_intern(vocabulary, (struct term_key){RULE_COMPARE, subject, cut, i % 2, {0}});
    }
}

struct ranked_value {
    int term;
    double rate; /* of positive labels */
};

static int by_falling_rate(const void *a, const void *b)
{
    const struct ranked_value *first = a, *second = b;
    return (first->rate < second->rate) - (first->rate > second->rate);
}

/* The best way to part a concept's values in two is a cut in their order by rate of positives
 * (Breiman), so the groups at both ends of that order are basic. `first` is its first value. */
static void add_groups(struct vocabulary *vocabulary, const struct schema_concept *entry, int first)
{
    const struct planes *planes = vocabulary->planes;
    g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(struct ranked_value));
    for (int value = 0; value < entry->width; value++) {
        double seen[2] = {0};
        for (size_t at = 0; at < planes->scenes; at++)
            seen[planes->labels[at]] += row_at(planes, true, at)[entry->column + value];
        struct ranked_value item = {first + value, seen[1] / (seen[0] + seen[1])};
        if (seen[0] + seen[1] > 0)
            g_array_append_val(ranked, item);
    }
    g_array_sort(ranked, by_falling_rate);
    int count = (int)ranked->len;
    for (int end = 0; end < 2 && count > 3; end++) {
        for (int i = 0, group = -1; i < MIN(count - 2, MAX_TERMS); i++) {
            int value = g_array_index(ranked, struct ranked_value, end ? count - 1 - i : i).term;
            group = i ? vocabulary_toggle(vocabulary, group, value) : value;
        }
    }
}

/* Fills the planes of all the concept's values in one pass, before any negation copies them. */
static void add_values(struct vocabulary *vocabulary, int subject)
{
    const struct schema_concept *entry = &schema_of(vocabulary)->concepts[subject];
    bool of_image = entry->scope == CONCEPT_OF_IMAGE;
    int first = (int)vocabulary->terms->len;
    for (int value = 0; value < entry->width; value++)
        vocabulary_intern(vocabulary, (struct term_key){RULE_VALUE, subject, value, false, {0}});
    for (size_t at = 0; at < vocabulary->planes->plane_words * WORD; at++) {
        const float *row = row_at(vocabulary->planes, of_image, at);
        int value = row ? facts_value(entry, row) : -1;
        if (value >= 0)
            planes_set(vocabulary_term(vocabulary, first + value)->bits, at, true);
    }
    if (of_image)
        add_groups(vocabulary, entry, first);
    for (int value = 0; !of_image && entry->width != 2 && value < entry->width; value++)
        vocabulary_intern(vocabulary, (struct term_key){RULE_VALUE, subject, value, true, {0}});
}

struct vocabulary *vocabulary_create(struct examples examples)
{
    const struct schema *schema = examples.facts->schema;
    struct vocabulary *vocabulary = g_new0(struct vocabulary, 1);
    vocabulary->planes = planes_create(examples);
    vocabulary->terms = g_ptr_array_new_with_free_func(term_free);
    vocabulary->by_key = g_hash_table_new(key_hash, key_equal);
    vocabulary->cuts = g_new0(GArray *, schema->concept_count);
    int choices = 2;
    for (int i = 0; i < schema->concept_count; i++)
        choices += schema->concepts[i].width;
    vocabulary->term_length = log(choices);
    for (int i = 0; i < schema->concept_count; i++) {
        if (schema->concepts[i].kind == CONCEPT_CATEGORICAL)
            add_values(vocabulary, i);
        else if (schema->concepts[i].kind == CONCEPT_NUMERIC)
            add_thresholds(vocabulary, i);
    }
    vocabulary->basic = (int)vocabulary->terms->len;
    return vocabulary;
}

void vocabulary_destroy(struct vocabulary *vocabulary)
{
    for (int i = 0; i < schema_of(vocabulary)->concept_count; i++)
        if (vocabulary->cuts[i])
            g_array_unref(vocabulary->cuts[i]);
    g_free(vocabulary->cuts);
    g_hash_table_unref(vocabulary->by_key);
    g_ptr_array_unref(vocabulary->terms);
    planes_destroy(vocabulary->planes);
    g_free(vocabulary);
}

/* Whether one of two terms makes the other false or needless. */
static bool clash(const struct term *a, const struct term *b)
{
    if (a == b || a->of_image || b->of_image)
        return true;
    if (a->key.kind != b->key.kind || a->key.subject != b->key.subject)
        return false;
    if (a->key.kind == RULE_VALUE)
        return !a->key.negated || !b->key.negated;
    return a->key.kind == RULE_COMPARE && a->key.negated == b->key.negated;
}

bool description_add(const struct vocabulary *vocabulary, struct description *description, int term)
{
    if (description->count == MAX_TERMS)
        return false;
    for (int i = 0; i < description->count; i++)
        if (clash(vocabulary_term(vocabulary, description->terms[i]),
                  vocabulary_term(vocabulary, term)))
            return false;
    insert_term(description, term);
    return true;
}

struct description description_without(struct description description, int position)
{
    for (description.count--; position < description.count; position++)
        description.terms[position] = description.terms[position + 1];
    description.terms[description.count] = 0;
    return description;
}

bool description_of_image(const struct vocabulary *vocabulary,
                          const struct description *description)
{
    return description->count > 0 && vocabulary_term(vocabulary, description->terms[0])->of_image;
}

bool description_in_doubt(const struct vocabulary *vocabulary,
                          const struct description *description)
{
    return !vocabulary->planes->certain_images && description->count > 0 &&
           term_classifies_image(vocabulary_term(vocabulary, description->terms[0]));
}

int description_size(const struct vocabulary *vocabulary, const struct description *description)
{
    int size = 0;
    for (int i = 0; i < description->count; i++)
        size += vocabulary_term(vocabulary, description->terms[i])->size;
    return size;
}

double description_length(const struct vocabulary *vocabulary,
                          const struct description *description)
{
    double length = 0;
    for (int i = 0; i < description->count; i++)
        length += vocabulary_term(vocabulary, description->terms[i])->length;
    return length;
}

WIDE static void intersect(uint64_t *out, const uint64_t *bits, size_t words)
{
#pragma omp simd
    for (size_t i = 0; i < words; i++)
        out[i] &= bits[i];
}

void description_bits(const struct vocabulary *vocabulary, const struct description *description,
                      uint64_t *out)
{
    size_t words = vocabulary->planes->plane_words;
    memcpy(out,
           description_of_image(vocabulary, description)
               ? vocabulary_term(vocabulary, description->terms[0])->bits
               : vocabulary->planes->present,
           words * sizeof *out);
    for (int k = 0; k < description->count; k++)
        intersect(out, vocabulary_term(vocabulary, description->terms[k])->bits, words);
}

static float chance_in_row(const struct vocabulary *vocabulary, const struct term_key *key,
                           const float *row)
{
    struct rule_node test = plain_test(vocabulary, key);
    if (key->kind != RULE_OR)
        return rule_test_probability(schema_of(vocabulary), &test, row);
    float sum = 0;
    for (int i = 0; i < key->other.count; i++)
        sum +=
            chance_in_row(vocabulary, &vocabulary_term(vocabulary, key->other.terms[i])->key, row);
    return MIN(sum, 1);
}

static void fill_chances(const struct vocabulary *vocabulary, struct term *term)
{
    const struct planes *planes = vocabulary->planes;
    double sum = 0, weights = 1e-9;
    term->chances = g_new0(float, planes->plane_words *WORD);
    for (size_t at = 0; at < planes->plane_words * WORD; at++) {
        const float *row = row_at(planes, term->of_image, at);
        if (!row)
            continue;
        double weight = term->of_image ? 1 : planes->presence[at];
        term->chances[at] = chance_in_row(vocabulary, &term->key, row);
        sum += weight * term->chances[at];
        weights += weight;
    }
    term->share = (float)CLAMP(sum / weights, 1e-6, 1 - 1e-6);
}

/* Multiplies `out` by the chance that a term holds, given the chance that its plain test was seen
 * to. Errors move as many objects into a test as out of it, so a rare value stays rare. */
WIDE static void multiply(float *out, const float *seen, size_t count, float share,
                          float error_rate, bool complement)
{
    float moved = error_rate * MIN(share, 1 - share);
    float base = moved / (1 - share), slope = 1 - moved / share - base;
    if (complement) {
        base = 1 - base;
        slope = -slope;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        out[i] *= base + slope * seen[i];
}

void description_chances(const struct vocabulary *vocabulary, const struct description *description,
                         float *out)
{
    const struct planes *planes = vocabulary->planes;
    size_t count = planes->plane_words * WORD;
    memcpy(out, planes->presence, count * sizeof *out);
    if (description_of_image(vocabulary, description))
        for (size_t at = 0; at < count; at++)
            out[at] = at < planes->scenes;
    for (int k = 0; k < description->count; k++) {
        struct term *term = vocabulary_term(vocabulary, description->terms[k]);
        if (term->key.kind == RULE_RELATED) {
            g_autofree float *others = g_new(float, 2 * count);
            description_chances(vocabulary, &term->key.other, others);
            planes_relate_chances(planes, term->key.subject, others, others + count);
            multiply(out, others + count, count, 0.5f, 0, term->key.negated);
            continue;
        }
        if (!term->chances)
            fill_chances(vocabulary, term);
        multiply(out, term->chances, count, term->share, vocabulary->error_rate,
                 is_complement(&term->key));
    }
}

/* Where a term stands in a phrase: values from the last concept to the first, which is the noun,
 * then negations, thresholds and relations. */
static int phrase_rank(const struct term_key *key)
{
    return key->kind == RULE_VALUE && !key->negated ? -key->subject : 1 + (int)key->kind;
}

static struct rule_node *term_to_node(const struct vocabulary *vocabulary,
                                      const struct term_key *key)
{
    struct rule_node *node = rule_node_create(plain_test(vocabulary, key));
    if (key->kind == RULE_RELATED)
        rule_node_add(node, description_to_node(vocabulary, &key->other));
    for (int i = 0; key->kind == RULE_OR && i < key->other.count; i++)
        rule_node_add(
            node, term_to_node(vocabulary, &vocabulary_term(vocabulary, key->other.terms[i])->key));
    return is_complement(key) ? rule_node_over((struct rule_node){.kind = RULE_NOT}, node) : node;
}

struct rule_node *description_to_node(const struct vocabulary *vocabulary,
                                      const struct description *description)
{
    struct rule_node *node = rule_node_create((struct rule_node){.kind = RULE_AND});
    for (struct description rest = *description; rest.count > 0;) {
        int next = 0;
        for (int i = 1; i < rest.count; i++)
            if (phrase_rank(&vocabulary_term(vocabulary, rest.terms[i])->key) <
                phrase_rank(&vocabulary_term(vocabulary, rest.terms[next])->key))
                next = i;
        rule_node_add(
            node, term_to_node(vocabulary, &vocabulary_term(vocabulary, rest.terms[next])->key));
        rest = description_without(rest, next);
    }
    return rule_node_unwrap(node);
}
