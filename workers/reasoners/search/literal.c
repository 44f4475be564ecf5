#include "workers/reasoners/search/literal.h"

/* The price in nats of a literal's bounds, which makes "exists" the first guess. */
static double bounds_length(int low, int high)
{
    if (high == RULE_UNBOUNDED)
        return low == 1 ? 2 : 4.5 + 0.1 * low;
    if (low == 0)
        return high == 0 ? 2.5 : 4.5 + 0.1 * high;
    return (low == high ? 5 : 7) + 0.1 * high;
}

double literal_length(const struct vocabulary *vocabulary, const struct literal *literal)
{
    return bounds_length(literal->low, literal->high) +
           description_length(vocabulary, &literal->description);
}

void literal_restrict(const struct vocabulary *vocabulary, const struct literal *literal,
                      uint64_t *scenes)
{
    const struct planes *planes = vocabulary->planes;
    g_autofree uint64_t *members =
        g_new(uint64_t, planes->plane_words + LADDER_RUNGS * planes->words);
    struct ladder ladder = {0, members + planes->plane_words};
    description_bits(vocabulary, &literal->description, members);
    planes_count(planes, members, &ladder);
    for (size_t i = 0; i < planes->words; i++) {
        if (literal->low > 0)
            scenes[i] &= literal->low <= ladder.rungs
                             ? ladder.bits[(literal->low - 1) * planes->words + i]
                             : 0;
        if (literal->high < ladder.rungs)
            scenes[i] &= ~ladder.bits[literal->high * planes->words + i];
    }
}

/* "No sphere is not blue" reads better as "all spheres are blue". Returns NULL for other forms. */
static struct rule_node *for_all_node(const struct vocabulary *vocabulary,
                                      const struct description *description)
{
    for (int i = description->count - 1; i >= 0; i--) {
        const struct term_key *key = &vocabulary_term(vocabulary, description->terms[i])->key;
        if (!key->negated || key->kind == RULE_COMPARE)
            continue;
        struct description rest = description_without(*description, i);
        g_autoptr(RuleNode) negation =
            description_to_node(vocabulary, &(struct description){1, {description->terms[i]}});
        return rule_node_add(rule_node_over((struct rule_node){.kind = RULE_ALL},
                                            description_to_node(vocabulary, &rest)),
                             g_ptr_array_steal_index(negation->children, 0));
    }
    return NULL;
}

struct rule_node *literal_to_node(const struct vocabulary *vocabulary,
                                  const struct literal *literal)
{
    const struct description *description = &literal->description;
    struct rule_node *node = literal->high == 0 ? for_all_node(vocabulary, description) : NULL;
    if (node)
        return node;
    node = description_to_node(vocabulary, description);
    if (description_of_image(vocabulary, description))
        return literal->low ? node : rule_node_over((struct rule_node){.kind = RULE_NOT}, node);
    return rule_node_over(
        (struct rule_node){RULE_COUNT, .low = literal->low, .high = literal->high}, node);
}

WIDE struct tally tally_of(const struct planes *planes, const uint64_t *scenes,
                           const uint64_t *among)
{
    struct tally tally = {0};
    for (size_t i = 0; i < planes->words; i++) {
        tally.total += __builtin_popcountll(scenes[i] & among[i]);
        tally.positive += __builtin_popcountll(scenes[i] & among[i] & planes->positive[i]);
    }
    return tally;
}

struct gap *gap_create(const struct vocabulary *vocabulary)
{
    const struct planes *planes = vocabulary->planes;
    struct gap *gap = g_new0(struct gap, 1);
    gap->vocabulary = vocabulary;
    gap->open = g_memdup2(planes->all, planes->words * sizeof *gap->open);
    gap->members = g_new(uint64_t, planes->plane_words);
    gap->ladder.bits = g_new(uint64_t, LADDER_RUNGS * planes->words);
    gap->undecided = gap->passing = tally_of(planes, planes->all, planes->all);
    return gap;
}

void gap_destroy(struct gap *gap)
{
    g_free(gap->open);
    g_free(gap->members);
    g_free(gap->ladder.bits);
    g_free(gap);
}

void gap_move(struct gap *gap, const uint64_t *covered, const uint64_t *passing)
{
    const struct planes *planes = gap->vocabulary->planes;
    for (size_t i = 0; i < planes->words; i++)
        gap->open[i] = passing[i] & ~covered[i];
    gap->undecided = tally_minus(tally_of(planes, planes->all, planes->all),
                                 tally_of(planes, covered, planes->all));
    gap->passing = tally_of(planes, gap->open, planes->all);
}

const struct ladder *gap_count(struct gap *gap, const struct description *description)
{
    description_bits(gap->vocabulary, description, gap->members);
    planes_count(gap->vocabulary->planes, gap->members, &gap->ladder);
    return &gap->ladder;
}

struct offer gap_fill(const struct gap *gap, const struct description *description,
                      const struct ladder *ladder)
{
    const struct planes *planes = gap->vocabulary->planes;
    struct tally at_least[LADDER_RUNGS + 2] = {gap->passing};
    struct offer best = {{*description, 0, 0}, INFINITY};
    int top = 0;
    for (; top < ladder->rungs; top++) {
        at_least[top + 1] = tally_of(planes, ladder->bits + top * planes->words, gap->open);
        if (at_least[top + 1].total == 0)
            break;
    }
    for (int low = 0; low <= top; low++) {
        for (int high = low; high <= top; high++) {
            struct tally in = tally_minus(at_least[low], at_least[high + 1]);
            struct tally out = tally_minus(gap->undecided, in);
            if (in.total == gap->passing.total || !tally_is_richer(in, out))
                continue;
            int bound = high == top ? RULE_UNBOUNDED : high;
            double cost = tally_cost(in) + tally_cost(out) + bounds_length(low, bound);
            if (cost < best.cost)
                best = (struct offer){{*description, low, bound}, cost};
        }
    }
    best.cost += description_length(gap->vocabulary, description);
    return best;
}
