#include "workers/reasoners/features.h"

#include <string.h>

#include "workers/reasoners/search/catalogue.h"

static uint8_t level_of(float count)
{
    return (uint8_t)MIN((int)(count * LEVELS_AN_OBJECT + 0.5f), LEVELS - 1);
}

int feature_level(const struct rule *feature, const struct facts *facts, size_t scene)
{
    return level_of(MIN(rule_expected_count(feature, facts, scene), LEVELS));
}

/* Adds up the slots of a plane, in place, and stores the sums in the order of the scenes. */
VECTORISED static void store_levels(const struct planes *planes, float *members, uint8_t *levels)
{
    for (int slot = 1; slot < planes->slots; slot++) {
        const float *member = members + planes->slot_start[slot] * WORD;
        size_t count = planes_slot_words(planes, slot) * WORD;
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            members[i] += member[i];
    }
    for (size_t place = 0; place < planes->scenes; place++)
        levels[planes->order[place]] = level_of(members[place]);
}

struct features *features_create(struct examples examples, enum feature_set set)
{
    g_autoptr(Vocabulary) vocabulary = vocabulary_create(examples);
    g_autoptr(Gap) gap = gap_create(vocabulary);
    g_autoptr(Catalogue) catalogue = catalogue_create(vocabulary, gap, set == FEATURES_FLAT);
    const struct planes *planes = vocabulary->planes;
    g_autofree float *members = g_new(float, planes->plane_words *WORD);
    struct features *features = g_new(struct features, 1);
    *features = (struct features){planes->scenes, (int)catalogue->entries->len,
                                  g_ptr_array_new_with_free_func((GDestroyNotify)rule_destroy),
                                  g_new(uint8_t, catalogue->entries->len * planes->scenes),
                                  examples.labels};
    for (int i = 0; i < features->count; i++) {
        struct literal exists = {catalogue_entry(catalogue, i)->description, 1, RULE_UNBOUNDED};
        g_ptr_array_add(features->rules,
                        rule_create(examples.facts->schema, literal_to_node(vocabulary, &exists)));
        description_chances(vocabulary, &exists.description, members);
        store_levels(planes, members, features->levels + i * planes->scenes);
    }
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
