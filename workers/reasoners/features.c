#include "workers/reasoners/features.h"

#include <string.h>

#include "workers/reasoners/search/catalogue.h"

/* Tests of the image that are joined with each other test, and the pairs that are kept. */
enum { PAIRED_TESTS = 4, KEPT_PAIRS = 8 };

static int unit_of(const struct rule *feature)
{
    return feature->root->kind == RULE_COUNT ? LEVELS_AN_OBJECT : LEVELS_AN_IMAGE;
}

static uint8_t level_of(float amount, int unit)
{
    return (uint8_t)MIN((int)(amount * (float)unit + 0.5f), LEVELS - 1);
}

int feature_level(const struct rule *feature, const struct facts *facts, size_t scene)
{
    return level_of(MIN(rule_expected_count(feature, facts, scene), LEVELS), unit_of(feature));
}

double feature_amount(const struct rule *feature, int level)
{
    return (double)level / unit_of(feature);
}

int feature_plain_level(const struct rule *feature, int level)
{
    return feature_objects_for(feature, level) * unit_of(feature) - unit_of(feature) / 2;
}

double feature_cut(const struct rule *feature, int level)
{
    return (level - 0.5) / unit_of(feature);
}

uint8_t *features_round(const struct features *features)
{
    uint8_t *levels = g_new(uint8_t, features->count * features->scenes);
    for (int feature = 0; feature < features->count; feature++) {
        int unit = unit_of(features->rules->pdata[feature]);
        uint8_t whole[LEVELS];
        for (int level = 0; level < LEVELS; level++)
            whole[level] = (uint8_t)(MIN(level + unit / 2, LEVELS - 1) / unit * unit);
        for (size_t i = feature * features->scenes; i < (feature + 1) * features->scenes; i++)
            levels[i] = whole[features->levels[i]];
    }
    return levels;
}

void features_tally(const struct features *features, const uint8_t *levels, struct tally *tallies)
{
    for (size_t i = 0; i < features->scenes; i++)
        tallies[levels[i]] = tally_plus(tallies[levels[i]], (struct tally){1, features->labels[i]});
}

/* Adds up the slots of a plane, in place, and stores the sums in the order of the scenes. */
WIDE static void store_levels(const struct planes *planes, float *members, int unit,
                              uint8_t *levels)
{
    for (int slot = 1; slot < planes->slots; slot++) {
        const float *member = members + planes->slot_start[slot] * WORD;
        size_t count = planes_slot_words(planes, slot) * WORD;
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            members[i] += member[i];
    }
    for (size_t place = 0; place < planes->scenes; place++)
        levels[planes->order[place]] = level_of(members[place], unit);
}

/* One or two features that test the image, and what their best cut tells of the labels. */
struct pair {
    int first, second;
    double gain;
};

static int by_falling_gain(const void *a, const void *b)
{
    const struct pair *first = a, *second = b;
    return (first->gain < second->gain) - (first->gain > second->gain);
}

static double gain_of(const struct features *features, const uint8_t *levels)
{
    struct tally tallies[LEVELS] = {{0}}, all = {0};
    features_tally(features, levels, tallies);
    for (int level = 0; level < LEVELS; level++)
        all = tally_plus(all, tallies[level]);
    return feature_best_cut(tallies, 0, LEVELS - 1, all, tally_cost).gain;
}

static double gain_of_both(const struct features *features, int first, int second)
{
    g_autofree uint8_t *levels = g_new(uint8_t, features->scenes);
    const uint8_t *a = features_column(features, first), *b = features_column(features, second);
    for (size_t i = 0; i < features->scenes; i++)
        levels[i] = (uint8_t)((a[i] * b[i] + LEVELS_AN_IMAGE / 2) / LEVELS_AN_IMAGE);
    return gain_of(features, levels);
}

static int subject_of(const struct features *features, int feature)
{
    return ((const struct rule *)features->rules->pdata[feature])->root->subject;
}

static void add_pair(struct features *features, const struct facts *facts, struct pair pair)
{
    struct rule_node *both = rule_node_create((struct rule_node){.kind = RULE_AND});
    for (int i = 0; i < 2; i++) {
        const struct rule *part = features->rules->pdata[i ? pair.second : pair.first];
        rule_node_add(both, rule_node_copy(part->root));
    }
    struct rule *rule = rule_create(facts->schema, both);
    g_ptr_array_add(features->rules, rule);
    uint8_t *levels = features->levels + features->count++ * features->scenes;
    for (size_t scene = 0; scene < features->scenes; scene++)
        levels[scene] = (uint8_t)feature_level(rule, facts, scene);
}

/* Cuts of two probabilities follow their product poorly, so the most telling products become
 * features. `singles` are the features in doubt, each as the `first` of a pair. */
static void add_pairs(struct features *features, const struct facts *facts, GArray *singles)
{
    g_array_sort(singles, by_falling_gain);
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(struct pair));
    for (unsigned i = 0; i < MIN(singles->len, PAIRED_TESTS); i++) {
        struct pair single = g_array_index(singles, struct pair, i);
        for (unsigned j = i + 1; j < singles->len; j++) {
            struct pair pair = {single.first, g_array_index(singles, struct pair, j).first, 0};
            if (subject_of(features, pair.first) == subject_of(features, pair.second))
                continue;
            pair.gain = gain_of_both(features, pair.first, pair.second);
            if (pair.gain > single.gain)
                g_array_append_val(pairs, pair);
        }
    }
    g_array_sort(pairs, by_falling_gain);
    for (unsigned i = 0; i < MIN(pairs->len, KEPT_PAIRS); i++)
        add_pair(features, facts, g_array_index(pairs, struct pair, i));
}

struct features *features_create(struct examples examples, const struct reasoner_options *options)
{
    bool flat = options->features == FEATURES_FLAT;
    g_autoptr(Vocabulary) vocabulary = vocabulary_create(examples);
    g_autoptr(Gap) gap = gap_create(vocabulary);
    g_autoptr(Catalogue) catalogue = catalogue_create(vocabulary, gap, flat, options);
    const struct planes *planes = vocabulary->planes;
    g_autofree float *members = g_new(float, planes->plane_words *WORD);
    g_autoptr(GArray) singles = g_array_new(false, false, sizeof(struct pair));
    struct features *features = g_new(struct features, 1);
    *features =
        (struct features){planes->scenes,
                          (int)catalogue->entries->len,
                          g_ptr_array_new_with_free_func((GDestroyNotify)rule_destroy),
                          g_new(uint8_t, (catalogue->entries->len + KEPT_PAIRS) * planes->scenes),
                          examples.labels,
                          planes->certain};
    for (int i = 0; i < features->count; i++) {
        struct literal exists = {catalogue_entry(catalogue, i)->description, 1, RULE_UNBOUNDED};
        struct rule *rule =
            rule_create(examples.facts->schema, literal_to_node(vocabulary, &exists));
        uint8_t *levels = features->levels + i * planes->scenes;
        g_ptr_array_add(features->rules, rule);
        description_chances(vocabulary, &exists.description, members);
        store_levels(planes, members, unit_of(rule), levels);
        if (!flat && description_in_doubt(vocabulary, &exists.description))
            g_array_append_vals(singles, (&(struct pair){i, i, gain_of(features, levels)}), 1);
    }
    add_pairs(features, examples.facts, singles);
    return features;
}

void features_destroy(struct features *features)
{
    g_ptr_array_unref(features->rules);
    g_free(features->levels);
    g_free(features);
}

struct rule *features_copy_rule(const struct features *features, int feature)
{
    const struct rule *rule = g_ptr_array_index(features->rules, feature);
    return rule_create(rule->schema, rule_node_copy(rule->root));
}

char *feature_name(const struct rule *feature)
{
    g_autofree char *text = rule_to_text(feature);
    return g_strdup(text + (g_str_has_prefix(text, "exists ") ? strlen("exists ") : 0));
}
