/* Evaluates a rule on the probabilities of a scene's facts, taking them as independent. */
#include "logic/rule_tree.h"

#include <string.h>

struct scene {
    const struct facts *facts;
    size_t index;
    int objects;
};

float rule_test_probability(const struct schema *schema, const struct rule_node *test,
                            const float *row)
{
    if (test->kind == RULE_VALUE)
        return row[schema->concepts[test->subject].column + test->value];
    return rule_test_holds(schema, test, row);
}

static void chances(const struct scene *scene, const struct rule_node *node, int rows, float *out);

/* For each object, the chance that it is there and fits the node's first child. */
static void member_chances(const struct scene *scene, const struct rule_node *node, float *out)
{
    chances(scene, rule_child(node, 0), scene->objects, out);
    for (int i = 0; i < scene->objects; i++)
        out[i] *= facts_object(scene->facts, scene->index, i)[OBJECT_PRESENCE];
}

static float count_chance(const struct scene *scene, const struct rule_node *node)
{
    float members[FACTS_MAX_OBJECTS] = {0}, exactly[FACTS_MAX_OBJECTS + 1] = {1}, sum = 0;
    member_chances(scene, node, members);
    for (int i = 0; i < scene->objects; i++) {
        for (int count = i + 1; count > 0; count--)
            exactly[count] += members[i] * (exactly[count - 1] - exactly[count]);
        exactly[0] *= 1 - members[i];
    }
    for (int count = node->low; count <= MIN(node->high, scene->objects); count++)
        sum += exactly[count];
    return sum;
}

static float all_chance(const struct scene *scene, const struct rule_node *node)
{
    float members[FACTS_MAX_OBJECTS] = {0}, fits[FACTS_MAX_OBJECTS] = {0}, product = 1;
    member_chances(scene, node, members);
    chances(scene, rule_child(node, 1), scene->objects, fits);
    for (int i = 0; i < scene->objects; i++)
        product *= 1 - members[i] * (1 - fits[i]);
    return product;
}

static void related_chances(const struct scene *scene, const struct rule_node *node, float *out)
{
    float members[FACTS_MAX_OBJECTS] = {0};
    member_chances(scene, node, members);
    for (int a = 0; a < scene->objects; a++) {
        float none = 1;
        for (int b = 0; b < scene->objects; b++)
            none *= 1 - members[b] * facts_related(scene->facts, scene->index, node->subject, a, b);
        out[a] = 1 - none;
    }
}

static bool is_value_of(const struct rule_node *node, int subject)
{
    return node->kind == RULE_VALUE && node->subject == subject;
}

/* A concept's values exclude one another, so among alternatives their chances add up. The first
 * of them gets the sum, and the others nothing. */
static void alternative_chances(const struct scene *scene, const struct rule_node *node,
                                unsigned child, int rows, float *out)
{
    const struct rule_node *test = rule_child(node, child);
    if (test->kind != RULE_VALUE) {
        chances(scene, test, rows, out);
        return;
    }
    memset(out, 0, rows * sizeof *out);
    uint64_t counted[SCHEMA_MAX_VALUES / 64] = {0};
    for (unsigned i = 0; i < node->children->len; i++) {
        const struct rule_node *other = rule_child(node, i);
        if (!is_value_of(other, test->subject) ||
            counted[other->value / 64] >> other->value % 64 & 1)
            continue;
        if (i < child)
            return;
        counted[other->value / 64] |= UINT64_C(1) << other->value % 64;
        float part[FACTS_MAX_OBJECTS] = {0};
        chances(scene, other, rows, part);
        for (int row = 0; row < rows; row++)
            out[row] = MIN(out[row] + part[row], 1);
    }
}

static void joined_chances(const struct scene *scene, const struct rule_node *node, int rows,
                           float *out)
{
    float part[FACTS_MAX_OBJECTS] = {0};
    for (int row = 0; row < rows; row++)
        out[row] = node->kind != RULE_OR;
    for (unsigned i = 0; i < node->children->len; i++) {
        if (node->kind == RULE_OR)
            alternative_chances(scene, node, i, rows, part);
        else
            chances(scene, rule_child(node, i), rows, part);
        for (int row = 0; row < rows; row++)
            out[row] = node->kind == RULE_AND  ? out[row] * part[row]
                       : node->kind == RULE_OR ? out[row] + (1 - out[row]) * part[row]
                                               : 1 - part[row];
    }
}

/* Writes a chance for each object if the node is a description, and one if it is a statement. */
static void chances(const struct scene *scene, const struct rule_node *node, int rows, float *out)
{
    const struct facts *facts = scene->facts;
    switch (node->kind) {
    case RULE_AND:
    case RULE_OR:
    case RULE_NOT:
        joined_chances(scene, node, rows, out);
        break;
    case RULE_VALUE:
    case RULE_COMPARE:
        for (int row = 0; row < rows; row++)
            out[row] = rule_test_probability(facts->schema, node,
                                             facts->schema->concepts[node->subject].scope ==
                                                     CONCEPT_OF_IMAGE
                                                 ? facts_image(facts, scene->index)
                                                 : facts_object(facts, scene->index, row));
        break;
    case RULE_RELATED:
        related_chances(scene, node, out);
        break;
    case RULE_COUNT:
        *out = count_chance(scene, node);
        break;
    case RULE_ALL:
        *out = all_chance(scene, node);
        break;
    }
}

float rule_probability(const struct rule *rule, const struct facts *facts, size_t scene)
{
    float chance = 0;
    chances(&(struct scene){facts, scene, facts_objects_in(facts, scene)}, rule->root, 1, &chance);
    return CLAMP(chance, 0, 1);
}

float rule_expected_count(const struct rule *rule, const struct facts *facts, size_t scene)
{
    if (rule->root->kind != RULE_COUNT)
        return rule_probability(rule, facts, scene);
    struct scene view = {facts, scene, facts_objects_in(facts, scene)};
    float members[FACTS_MAX_OBJECTS] = {0}, sum = 0;
    member_chances(&view, rule->root, members);
    for (int i = 0; i < view.objects; i++)
        sum += members[i];
    return sum;
}

static int likeliest_of(const float *members, int count)
{
    int best = 0;
    for (int i = 1; i < count; i++)
        best = members[i] > members[best] ? i : best;
    return best;
}

/* The objects that come nearest to making `node` true of `row`, an object or the image. */
static uint64_t nearest(const struct scene *scene, const struct rule_node *node, int row, int rows)
{
    float members[FACTS_MAX_OBJECTS] = {0}, highest = 0;
    uint64_t found = 0;
    if (node->kind == RULE_COUNT || node->kind == RULE_RELATED) {
        member_chances(scene, node, members);
        for (int i = 0; node->kind == RULE_RELATED && i < scene->objects; i++)
            members[i] *= facts_related(scene->facts, scene->index, node->subject, row, i);
        for (int wanted = node->kind == RULE_COUNT ? node->low : 1; wanted > 0; wanted--) {
            int best = likeliest_of(members, scene->objects);
            if (members[best] > 0)
                found |=
                    UINT64_C(1) << best | nearest(scene, rule_child(node, 0), best, scene->objects);
            members[best] = 0;
        }
    }
    for (unsigned i = 0; node->kind == RULE_AND && i < node->children->len; i++)
        found |= nearest(scene, rule_child(node, i), row, rows);
    for (unsigned i = 0; node->kind == RULE_OR && i < node->children->len; i++) {
        chances(scene, rule_child(node, i), rows, members);
        if (members[row] > highest) {
            highest = members[row];
            found = nearest(scene, rule_child(node, i), row, rows);
        }
    }
    return found;
}

uint64_t rule_likely_witnesses(const struct rule *rule, const struct facts *facts, size_t scene)
{
    if (rule_holds(rule, facts, scene))
        return rule_witnesses(rule, facts, scene);
    return nearest(&(struct scene){facts, scene, facts_objects_in(facts, scene)}, rule->root, 0, 1);
}
