#include "workers/reasoners/ilp/conjoin.h"

#include <math.h>
#include <string.h>

#include "workers/reasoners/ilp/offers.h"

#define NEGATIVES_COMPARED 8 /* when choosing the one to branch on */
#define STARTS_AT_ONCE 64

struct part {
    const struct node *node;
    uint32_t length;
    struct usage usage;
    uint32_t same_cover; /* the next earlier part with this cover, or TUPLES_ABSENT */
    float promise;
};

struct conjoiner {
    const struct lattice *lattice;
    struct hunt *hunt;
    GArray *parts;
    struct tuples covers; /* their hashes */
    GArray *latest;       /* by cover: the last part that has it */
    uint32_t needs;
    struct usage allowance;
};

/* A rule under construction. */
struct conjunction {
    const struct part *parts[BIAS_MAX_BODY];
    uint32_t count, length, met;
    struct usage usage;
    uint64_t *cover;
};

/* All the rules that hold one starting part and none of the earlier ones. */
struct descent {
    const struct conjoiner *conjoiner;
    uint32_t shortest, longest;
    const struct part **parts; /* the start, then all that follow it */
    uint32_t part_count;
    int64_t budget;
    GArray *found; /* struct conjunction, each owning its cover */
};

struct conjoiner *conjoiner_create(const struct lattice *lattice)
{
    const struct language *language = lattice->hunt->language;
    const struct symbol *head = language_symbol(language, LANGUAGE_TARGET);
    struct conjoiner *conjoiner = g_new(struct conjoiner, 1);
    *conjoiner = (struct conjoiner){.lattice = lattice,
                                    .hunt = lattice->hunt,
                                    .parts = g_array_new(false, false, sizeof(struct part)),
                                    .covers = tuples_start(2, 0),
                                    .latest = g_array_new(false, false, sizeof(uint32_t)),
                                    .needs = language_needs(language, head)};
    language_allowance(language, head, &conjoiner->allowance);
    return conjoiner;
}

void conjoiner_destroy(struct conjoiner *conjoiner)
{
    g_array_unref(conjoiner->parts);
    g_array_unref(conjoiner->latest);
    tuples_finish(&conjoiner->covers);
    g_free(conjoiner);
}

static struct usage usage_of(const struct conjoiner *conjoiner, const struct node *node)
{
    const struct language *language = conjoiner->hunt->language;
    uint32_t known = (1u << language_symbol(language, LANGUAGE_TARGET)->arity) - 1;
    struct usage usage = {0};
    for (; node->parent; node = node->parent) {
        language_use(language, language_symbol(language, node->literal.symbol),
                     literal_positions(&node->literal, ~known), &usage);
        known |= node->literal.variable_set;
    }
    return usage;
}

static void add_part(struct conjoiner *conjoiner, const struct node *node)
{
    uint64_t hash = bits_hash(node->cover, conjoiner->hunt->sample->words);
    uint32_t cover = tuples_add_key(&conjoiner->covers, hash);
    if (cover == conjoiner->latest->len)
        g_array_append_vals(conjoiner->latest, &(uint32_t){TUPLES_ABSENT}, 1);
    uint32_t *latest = &g_array_index(conjoiner->latest, uint32_t, cover);
    struct part part = {node, conjoiner->lattice->length, usage_of(conjoiner, node), *latest, 0};
    for (uint32_t i = *latest; i != TUPLES_ABSENT;) {
        const struct part *earlier = &g_array_index(conjoiner->parts, struct part, i);
        if (usage_within(&earlier->usage, &part.usage) &&
            !(node->met & conjoiner->needs & ~earlier->node->met))
            return;
        i = earlier->same_cover;
    }
    *latest = conjoiner->parts->len;
    g_array_append_val(conjoiner->parts, part);
}

void conjoiner_collect(struct conjoiner *conjoiner)
{
    const GPtrArray *finished = conjoiner->lattice->finished;
    for (guint i = 0; i < finished->len; i++)
        if (((const struct node *)finished->pdata[i])->open)
            add_part(conjoiner, finished->pdata[i]);
}

static inline bool add_usage(struct usage *sum, const struct usage *more,
                             const struct usage *allowance)
{
    for (size_t i = 0; i < sizeof sum->counts; i++)
        sum->counts[i] += more->counts[i];
    return usage_within(sum, allowance);
}

/* Keeps those of `parts` that fit the rule, leave it useful and do something for it. `stubborn`
 * receives the rule's negatives that none of them excludes. */
COUNTS_BITS static uint32_t keep_helpful(const struct conjoiner *conjoiner,
                                         const struct conjunction *rule, uint32_t longest,
                                         const struct part **parts, uint32_t count,
                                         const struct part **kept, uint64_t *stubborn)
{
    const struct sample *sample = conjoiner->hunt->sample;
    const struct bounds *bounds = &conjoiner->hunt->bounds;
    const uint64_t *negatives = sample_negatives(sample, rule->cover);
    uint64_t *remaining = stubborn + sample->positive_words;
    memcpy(remaining, negatives, sample->negative_words * sizeof *negatives);
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct part *part = parts[i];
        struct usage usage = rule->usage;
        if (rule->length + part->length > longest ||
            !add_usage(&usage, &part->usage, &conjoiner->allowance))
            continue;
        bits_and(stubborn, rule->cover, part->node->cover, sample->positive_words);
        if (!bounds_admit(bounds, stubborn, 1 + rule->length + part->length, 0))
            continue;
        const uint64_t *passed = sample_negatives(sample, part->node->cover);
        if (!(part->node->met & conjoiner->needs & ~rule->met) &&
            (bounds->noisy
                 ? bits_count_outside(negatives, passed, sample->negative_words) <= part->length
                 : bits_subset(negatives, passed, sample->negative_words)))
            continue;
        bits_and(remaining, remaining, passed, sample->negative_words);
        kept[kept_count++] = part;
    }
    return kept_count;
}

static bool helps(const struct part *part, uint32_t negative, uint32_t need)
{
    return need ? part->node->met & need : !bits_test(part->node->cover, negative);
}

/* Without noise some part must exclude any given negative. Moves those that do so for a hard one
 * to the front and returns their number; with noise, or with nothing to demand, that of all. */
static uint32_t front_branches(const struct conjoiner *conjoiner, const struct conjunction *rule,
                               const struct part **parts, uint32_t count)
{
    const struct sample *sample = conjoiner->hunt->sample;
    uint32_t hardest = 0, fewest = UINT32_MAX, compared = 0, front = 0;
    if (conjoiner->hunt->bounds.noisy)
        return count;
    BITS_FOR (index, sample_negatives(sample, rule->cover), sample->negative_words) {
        uint32_t negative = sample->positive_words * 64 + index, excluding = 0;
        for (uint32_t i = 0; i < count && excluding < fewest; i++)
            excluding += helps(parts[i], negative, 0);
        if (excluding < fewest) {
            fewest = excluding;
            hardest = negative;
        }
        if (++compared == NEGATIVES_COMPARED)
            break;
    }
    uint32_t unmet = conjoiner->needs & ~rule->met, need = compared ? 0 : unmet & -unmet;
    if (!compared && !need)
        return count;
    for (uint32_t i = 0; i < count; i++) {
        const struct part *part = parts[i];
        if (helps(part, hardest, need)) {
            parts[i] = parts[front];
            parts[front++] = part;
        }
    }
    return front;
}

/* Reports the rule if it is a useful column. Returns whether a longer one could be. */
COUNTS_BITS static bool consider(struct descent *descent, const struct conjunction *rule)
{
    const struct hunt *hunt = descent->conjoiner->hunt;
    const struct sample *sample = hunt->sample;
    uint32_t size = 1 + rule->length;
    uint32_t negatives = bits_count(sample_negatives(sample, rule->cover), sample->negative_words);
    bool valid = !(descent->conjoiner->needs & ~rule->met);
    if (valid && rule->count > 1 && rule->length >= descent->shortest &&
        bounds_admit(&hunt->bounds, rule->cover, size, negatives)) {
        descent->budget -= hunt->pool->columns->len / 8;
        if (!columns_dominates(hunt->pool, rule->cover, size, true)) {
            struct conjunction copy = *rule;
            copy.cover = g_memdup2(rule->cover, sample->words * sizeof *rule->cover);
            g_array_append_val(descent->found, copy);
        }
    }
    return rule->length < descent->longest && (!valid || negatives > hunt->bounds.noisy) &&
           bounds_admit(&hunt->bounds, rule->cover, size + 1, 0) &&
           !bounds_outdone(&hunt->bounds, rule->cover, size + 1);
}

/* Adds parts[0] to the rule, then tries the others. `rule.cover` has room for deeper covers. */
static void descend(struct descent *descent, struct conjunction rule, const struct part **parts,
                    uint32_t count)
{
    const struct conjoiner *conjoiner = descent->conjoiner;
    const struct sample *sample = conjoiner->hunt->sample;
    bits_and(rule.cover + sample->words, rule.cover, parts[0]->node->cover, sample->words);
    rule.cover += sample->words;
    rule.parts[rule.count++] = parts[0];
    rule.length += parts[0]->length;
    rule.met |= parts[0]->node->met;
    add_usage(&rule.usage, &parts[0]->usage, &conjoiner->allowance);
    if (!consider(descent, &rule))
        return;
    descent->budget = stop_due(conjoiner->hunt->stop) ? -1 : descent->budget - count - 8;
    g_autofree const struct part **helpful = g_new(const struct part *, count);
    uint64_t *stubborn = rule.cover + sample->words;
    count =
        keep_helpful(conjoiner, &rule, descent->longest, parts + 1, count - 1, helpful, stubborn);
    if (!bounds_admit(&conjoiner->hunt->bounds, rule.cover, rule.length + 2,
                      bits_count(sample_negatives(sample, stubborn), sample->negative_words)))
        return;
    uint32_t branches = front_branches(conjoiner, &rule, helpful, count);
    for (uint32_t i = 0; i < branches && descent->budget >= 0; i++)
        descend(descent, rule, helpful + i, count - i);
}

static void descend_job(void *context, uint32_t job, struct tester *tester)
{
    struct descent *descent = (struct descent *)context + job;
    const struct sample *sample = tester->sample;
    g_autofree uint64_t *covers = g_new(uint64_t, (size_t)(descent->longest + 2) * sample->words);
    memcpy(covers, sample->all, sample->words * sizeof *covers);
    descend(descent, (struct conjunction){.cover = covers}, descent->parts, descent->part_count);
}

static void offer_rule(const struct conjoiner *conjoiner, const struct conjunction *rule,
                       struct offers *offers)
{
    uint32_t arity = language_symbol(conjoiner->hunt->language, LANGUAGE_TARGET)->arity, shift = 0;
    struct program whole = {.clause_count = 1}, component;
    for (uint32_t i = 0; i < rule->count; i++) {
        lattice_program(conjoiner->lattice, rule->parts[i]->node, &component);
        for (uint32_t j = 0; j < component.literal_count; j++) {
            struct literal literal = component.literals[j];
            for (uint32_t k = 0; k < literal.arity; k++)
                if (literal.variables[k] >= arity)
                    literal.variables[k] += (uint8_t)shift;
            literal.variable_set = (uint16_t)literal_variables(&literal, UINT32_MAX);
            whole.literals[whole.literal_count++] = literal;
        }
        shift += rule->parts[i]->usage.counts[0];
    }
    offers_add(offers, &whole, rule->cover);
}

static int by_promise(const void *first, const void *second)
{
    const struct part *a = *(const struct part *const *)first,
                      *b = *(const struct part *const *)second;
    return (a->promise < b->promise) - (a->promise > b->promise);
}

/* Runs a few descents side by side, then takes up their rules. Returns the budget they used. */
static int64_t run_descents(const struct conjoiner *conjoiner, struct descent *descents,
                            uint32_t count, bool *complete)
{
    int64_t used = 0;
    for (uint32_t i = 0; i < count; i++) {
        descents[i].found = g_array_new(false, false, sizeof(struct conjunction));
        used += descents[i].budget;
    }
    hunt_run(conjoiner->hunt, count, descend_job, descents);
    struct offers *offers = offers_open(conjoiner->hunt);
    for (uint32_t i = 0; i < count; i++) {
        for (guint j = 0; j < descents[i].found->len; j++) {
            struct conjunction *rule = &g_array_index(descents[i].found, struct conjunction, j);
            if (stop_due(conjoiner->hunt->stop))
                *complete = false;
            else
                offer_rule(conjoiner, rule, offers);
            g_free(rule->cover);
        }
        g_array_unref(descents[i].found);
        used -= descents[i].budget;
        *complete &= descents[i].budget >= 0;
    }
    offers_close(offers);
    return used;
}

bool conjoiner_search(struct conjoiner *conjoiner, uint32_t shortest, uint32_t longest,
                      int64_t budget)
{
    const struct hunt *hunt = conjoiner->hunt;
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(conjoiner->parts->len + 1);
    for (guint i = 0; i < conjoiner->parts->len; i++) {
        struct part *part = &g_array_index(conjoiner->parts, struct part, i);
        part->promise = bounds_promise(&hunt->bounds, part->node->cover);
        g_ptr_array_add(sorted, part);
    }
    g_ptr_array_sort(sorted, by_promise);
    const struct part **parts = (const struct part **)sorted->pdata;
    g_autofree uint64_t *stubborn = g_new(uint64_t, hunt->sample->words);
    struct conjunction empty = {.cover = hunt->sample->all};
    uint32_t count =
        keep_helpful(conjoiner, &empty, longest - 1, parts, sorted->len, parts, stubborn);
    uint32_t starts = front_branches(conjoiner, &empty, parts, count);

    /* The more promising a start, the larger its share of the budget. */
    bool complete = true;
    struct descent descents[STARTS_AT_ONCE];
    int64_t left = budget;
    for (uint32_t first = 0; first < starts; first += STARTS_AT_ONCE) {
        if (left < 0 || stop_due(hunt->stop))
            return false;
        uint32_t batch = MIN(starts - first, STARTS_AT_ONCE);
        for (uint32_t i = 0, start = first; i < batch; i++, start++)
            descents[i] = (struct descent){conjoiner,     shortest,      longest,
                                           parts + start, count - start, budget / (start + 4),
                                           NULL};
        left -= run_descents(conjoiner, descents, batch, &complete);
    }
    return complete;
}
