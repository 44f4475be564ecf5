/* Evaluates a rule on the likeliest reading of a scene.
 *
 * A description yields the set of objects that fit it, as one word. A statement is treated alike,
 * as a set with one possible member, the image. Each node is visited once, without allocation.
 */
#include "logic/rule_tree.h"

struct scene {
    const struct facts *facts;
    size_t index;
    uint64_t present;
};

#define EACH_MEMBER(rest, set) for (uint64_t rest = (set); (rest); (rest) &= (rest)-1)

bool rule_test_holds(const struct schema *schema, const struct rule_node *test, const float *row)
{
    const struct schema_concept *entry = &schema->concepts[test->subject];
    if (test->kind == RULE_VALUE)
        return row[entry->column + test->value] > 0 && facts_value(entry, row) == test->value;
    float number = row[entry->column];
    if (number == test->threshold)
        return test->comparison != RULE_BELOW && test->comparison != RULE_ABOVE;
    return test->comparison < RULE_EQUAL
               ? number < test->threshold
               : test->comparison > RULE_EQUAL && number > test->threshold;
}

static uint64_t passing(const struct scene *scene, const struct rule_node *test, uint64_t among)
{
    const struct facts *facts = scene->facts;
    bool of_image = facts->schema->concepts[test->subject].scope == CONCEPT_OF_IMAGE;
    uint64_t found = 0;
    EACH_MEMBER(rest, among)
    {
        const float *row = of_image ? facts_image(facts, scene->index)
                                    : facts_object(facts, scene->index, __builtin_ctzll(rest));
        if (rule_test_holds(facts->schema, test, row))
            found |= rest & -rest;
    }
    return found;
}

/* The members of `firsts` that stand in the relation to one of `seconds`, which go in *partners. */
static uint64_t related(const struct scene *scene, int relation, uint64_t firsts, uint64_t seconds,
                        uint64_t *partners)
{
    uint64_t found = 0;
    EACH_MEMBER(a, firsts)
    {
        EACH_MEMBER(b, seconds)
        {
            if (facts_related(scene->facts, scene->index, relation, __builtin_ctzll(a),
                              __builtin_ctzll(b)) > 0.5f) {
                found |= a & -a;
                *partners |= b & -b;
            }
        }
    }
    return found;
}

static uint64_t fitting(const struct scene *scene, const struct rule_node *node, uint64_t among);

static uint64_t fitting_child(const struct scene *scene, const struct rule_node *node)
{
    return fitting(scene, rule_child(node, 0), scene->present);
}

static uint64_t fitting(const struct scene *scene, const struct rule_node *node, uint64_t among)
{
    uint64_t found = 0;
    if (!among)
        return 0;
    switch (node->kind) {
    case RULE_AND:
        for (unsigned i = 0; among && i < node->children->len; i++)
            among = fitting(scene, rule_child(node, i), among);
        return among;
    case RULE_OR:
        for (unsigned i = 0; i < node->children->len; i++)
            found |= fitting(scene, rule_child(node, i), among & ~found);
        return found;
    case RULE_NOT:
        return among & ~fitting(scene, rule_child(node, 0), among);
    case RULE_VALUE:
    case RULE_COMPARE:
        return passing(scene, node, among);
    case RULE_RELATED:
        return related(scene, node->subject, among, fitting_child(scene, node), &found);
    case RULE_COUNT: {
        int count = __builtin_popcountll(fitting_child(scene, node));
        return count >= node->low && count <= node->high;
    }
    case RULE_ALL:
        found = fitting_child(scene, node);
        return fitting(scene, rule_child(node, 1), found) == found;
    }
    g_assert_not_reached();
}

static struct scene scene_of(const struct facts *facts, size_t index)
{
    struct scene scene = {facts, index, 0};
    for (int object = 0; object < facts_objects_in(facts, index); object++)
        if (facts_object(facts, index, object)[OBJECT_PRESENCE] >= FACTS_PRESENT)
            scene.present |= UINT64_C(1) << object;
    return scene;
}

bool rule_holds(const struct rule *rule, const struct facts *facts, size_t scene)
{
    struct scene view = scene_of(facts, scene);
    return fitting(&view, rule->root, 1);
}

/* The further objects that make `node` true of `among`. */
static uint64_t witnesses(const struct scene *scene, const struct rule_node *node, uint64_t among)
{
    uint64_t found = 0;
    among = fitting(scene, node, among);
    if (!among || node->kind == RULE_NOT)
        return 0;
    if (node->kind == RULE_RELATED) {
        related(scene, node->subject, among, fitting_child(scene, node), &found);
        among = found;
    } else if (node->kind == RULE_COUNT || node->kind == RULE_ALL) {
        among = found = fitting_child(scene, node);
    }
    for (unsigned i = 0; i < node->children->len; i++)
        found |= witnesses(scene, rule_child(node, i), among);
    return found;
}

uint64_t rule_witnesses(const struct rule *rule, const struct facts *facts, size_t scene)
{
    struct scene view = scene_of(facts, scene);
    return witnesses(&view, rule->root, 1);
}
