#include "workers/explain/rules/budget.h"

#include <string.h>

#include "workers/explain/cases/beliefs.h"
#include "workers/explain/cases/wording.h"
#include "workers/explain/rules/distil.h"
#include "workers/explain/rules/lead.h"
#include "workers/explain/vector.h"

/* All selections are tried from a shortlist that is this much longer than the budget. */
enum { SPARE = 3, RIVALS = 3, LONG_LIST = 32 };

G_STATIC_ASSERT(2 * (BUDGET_MOST + SPARE) <= LONG_LIST);

/* Puts any chain that leads to its diagnosis above all that do not. */
#define MISLEADING 1e4f

/* The standard deviations that a normal variable stays below with this probability. */
static float deviations_for(double certainty)
{
    double deviations = 0;
    for (int step = 0; step < 16; step++) /* Newton's method */
        deviations += (certainty - erfc(-deviations / G_SQRT2) / 2) * sqrt(2 * G_PI) *
                      exp(deviations * deviations / 2);
    return (float)deviations;
}

/* What chains are measured against. */
struct yardstick {
    const struct rules *rules;
    float deviations;
    const float *beliefs;              /* in the concepts that a chain leaves open */
    float blank[LEXICON_MAX_CONCEPTS]; /* those beliefs as an empty chain settles them */
    float scores[LEXICON_MAX_CLASSES]; /* of `beliefs` */
};

static void yardstick_set(struct yardstick *yardstick, const struct rules *rules,
                          struct budget budget, const float *beliefs)
{
    yardstick->rules = rules;
    yardstick->deviations = deviations_for(budget.certainty);
    yardstick->beliefs = beliefs;
    int8_t unknown[LEXICON_MAX_CONCEPTS];
    chain_findings(&(struct chain){0}, rules->lexicon, unknown);
    beliefs_settle(rules->lexicon, beliefs, unknown, yardstick->blank);
    rules_score(rules, beliefs, yardstick->scores);
}

/* Changes one lane from the blank beliefs to those that the chain settles. */
static void enter_chain(const struct yardstick *yardstick, const struct chain *chain,
                        struct leads *leads, int lane)
{
    const struct lexicon *lexicon = yardstick->rules->lexicon;
    int8_t findings[LEXICON_MAX_CONCEPTS];
    float beliefs[LEXICON_MAX_CONCEPTS];
    chain_findings(chain, lexicon, findings);
    for (int i = 0; i < chain->count; i++) {
        struct chain_statement statement = chain->statements[i];
        const struct lexicon_term *term = &lexicon->terms[statement.term];
        beliefs_settle_group(term, yardstick->beliefs, findings, beliefs);
        for (int member = term->first; member < term->first + term->size; member++)
            leads->beliefs[member][lane] = beliefs[member];
        const GArray *implied = term->implied[statement.present];
        for (unsigned j = 0; j < implied->len; j++)
            leads->beliefs[g_array_index(implied, int, j)][lane] =
                findings[g_array_index(implied, int, j)];
    }
}

/* The classes' scores in a lane, by which its rivals are taken in turn. With few classes all are
 * taken, so the order is of no account. */
static void rank_rivals(const struct yardstick *yardstick, const struct leads *leads, int lane,
                        float *scores)
{
    const struct lexicon *lexicon = yardstick->rules->lexicon;
    memcpy(scores, yardstick->scores, lexicon->class_count * sizeof *scores);
    if (lexicon->class_count > RIVALS + 1) {
        float beliefs[LEXICON_MAX_CONCEPTS];
        for (int i = 0; i < lexicon->count; i++)
            beliefs[i] = leads->beliefs[i][lane];
        rules_rescore(yardstick->rules, yardstick->beliefs, beliefs, scores);
    }
    scores[leads->label] = -INFINITY;
}

/* How much lead each of up to LEAD_LANES chains, all for one diagnosis, has to spare over its
 * nearest rivals; it suffices if that is positive. A result under `least` says only that it is
 * under that. */
static void measure_slacks(const struct yardstick *yardstick, const struct chain *chains, int count,
                           float least, float *slacks)
{
    const struct lexicon *lexicon = yardstick->rules->lexicon;
    float scores[LEAD_LANES][LEXICON_MAX_CLASSES], most = INFINITY;
    struct leads leads;
    leads.label = chains->diagnosis;
    memset(leads.rivals, 0, sizeof leads.rivals);
    lead_fill(&leads, lexicon, yardstick->blank);
    for (int lane = 0; lane < count; lane++) {
        enter_chain(yardstick, &chains[lane], &leads, lane);
        rank_rivals(yardstick, &leads, lane, scores[lane]);
        slacks[lane] = INFINITY;
    }
    for (int i = 0; i < MIN(RIVALS, lexicon->class_count - 1) && most >= least; i++) {
        for (int lane = 0; lane < count; lane++) {
            leads.rivals[lane] = vector_largest(scores[lane], lexicon->class_count);
            scores[lane][leads.rivals[lane]] = -INFINITY;
        }
        lead_measure(yardstick->rules, &leads);
        for (int lane = 0; lane < count; lane++) {
            float mean = leads.means[lane], deviation = sqrtf(leads.variances[lane]);
            slacks[lane] = MIN(slacks[lane], mean - yardstick->deviations * deviation -
                                                 (mean > 0 ? 0 : MISLEADING));
        }
        most = slacks[vector_largest(slacks, count)];
    }
}

bool budget_suffices_under(const struct rules *rules, struct budget budget, const float *beliefs,
                           const struct chain *chain)
{
    struct yardstick yardstick;
    yardstick_set(&yardstick, rules, budget, beliefs);
    float slack;
    measure_slacks(&yardstick, chain, 1, 0, &slack);
    return slack > 0;
}

bool budget_suffices(const struct rules *rules, struct budget budget, const struct chain *chain)
{
    return budget_suffices_under(rules, budget, rules_prior(rules), chain);
}

static void drop_weakest(struct chain *chain, float *weakness, int drops)
{
    for (; drops > 0; drops--) {
        int weakest = vector_largest(weakness, chain->count);
        weakness[weakest] = weakness[--chain->count];
        chain->statements[weakest] = chain->statements[chain->count];
    }
}

/* Cuts a very long chain down by a rougher measure: what each statement adds to the lead over the
 * likely rivals, halfway between knowing nothing and knowing the whole chain. */
static void longlist(const struct rules *rules, struct chain *chain, int goal)
{
    const struct lexicon *lexicon = rules->lexicon;
    const float *prior = rules_prior(rules);
    int8_t findings[LEXICON_MAX_CONCEPTS];
    float beliefs[LEXICON_MAX_CONCEPTS], slopes[LEXICON_MAX_CONCEPTS], mix[LEXICON_MAX_CLASSES];
    chain_findings(chain, lexicon, findings);
    beliefs_settle(lexicon, prior, findings, beliefs);
    for (int i = 0; i < lexicon->count; i++)
        beliefs[i] = (beliefs[i] + prior[i]) / 2;
    rules_score(rules, beliefs, mix);
    mix[chain->diagnosis] = -INFINITY;
    vector_softmax(mix, lexicon->class_count);
    mix[chain->diagnosis] = -1;
    rules_slopes(rules, beliefs, mix, slopes);
    float weakness[LEXICON_MAX_CONCEPTS];
    for (int i = 0; i < chain->count; i++) {
        struct chain_statement statement = chain->statements[i];
        weakness[i] = slopes[statement.term] * ((float)statement.present - prior[statement.term]);
    }
    drop_weakest(chain, weakness, chain->count - goal);
}

/* Drops the statements that matter least, one at a time, so that of two which say the same thing
 * one is kept. Far from the goal it drops several for each round of measuring. */
static void shortlist(const struct yardstick *yardstick, struct chain *chain, int goal)
{
    while (chain->count > goal) {
        float slacks[LONG_LIST];
        for (int first = 0; first < chain->count; first += LEAD_LANES) {
            struct chain_statement lists[LEAD_LANES][LONG_LIST];
            struct chain others[LEAD_LANES];
            int count = MIN(LEAD_LANES, chain->count - first);
            for (int lane = 0; lane < count; lane++) {
                memcpy(lists[lane], chain->statements, chain->count * sizeof **lists);
                lists[lane][first + lane] = lists[lane][0];
                others[lane] = (struct chain){lists[lane] + 1, chain->count - 1, chain->diagnosis};
            }
            measure_slacks(yardstick, others, count, -INFINITY, slacks + first);
        }
        drop_weakest(chain, slacks, (chain->count - goal + 1) / 2);
    }
}

static int select_statements(const struct chain *chain, unsigned mask,
                             struct chain_statement *selected)
{
    int count = 0;
    for (int i = 0; i < chain->count; i++)
        if (mask >> i & 1)
            selected[count++] = chain->statements[i];
    return count;
}

/* The next larger number with as many bits set. */
static unsigned next_mask(unsigned mask)
{
    unsigned carried = mask + (mask & -mask);
    return carried | (mask ^ carried) >> (2 + __builtin_ctz(mask));
}

struct selection {
    unsigned mask;
    float slack;
};

/* Replaces `best` by the first selection of `size` statements with the most slack, if that has
 * more. */
static void try_selections(const struct yardstick *yardstick, const struct chain *chain, int size,
                           struct selection *best)
{
    for (unsigned mask = (1u << size) - 1, end = 1u << chain->count; mask < end;) {
        struct chain_statement lists[LEAD_LANES][BUDGET_MOST];
        struct chain trials[LEAD_LANES];
        unsigned masks[LEAD_LANES];
        float slacks[LEAD_LANES];
        int count = 0;
        for (; count < LEAD_LANES && mask < end; count++, mask = next_mask(mask)) {
            masks[count] = mask;
            trials[count] = (struct chain){
                lists[count], select_statements(chain, mask, lists[count]), chain->diagnosis};
        }
        measure_slacks(yardstick, trials, count, best->slack, slacks);
        int lane = vector_largest(slacks, count);
        if (slacks[lane] > best->slack)
            *best = (struct selection){masks[lane], slacks[lane]};
    }
}

void budget_trim(const struct rules *rules, struct budget budget, struct chain *chain)
{
    struct yardstick yardstick;
    yardstick_set(&yardstick, rules, budget, rules_prior(rules));
    if (chain->count > LONG_LIST)
        longlist(rules, chain, 2 * (budget.statements + SPARE));
    shortlist(&yardstick, chain, budget.statements + SPARE);
    struct selection best = {0, -INFINITY};
    for (int size = 1; size <= budget.statements && best.slack <= 0; size++)
        try_selections(&yardstick, chain, size, &best);
    chain->count = select_statements(chain, best.mask, chain->statements);
}

/* Naming the concept that a case has of a group is no longer than denying one, and says more. It
 * always takes the place of a double negative. */
static void offer_present_members(const struct lexicon *lexicon, const int8_t *findings,
                                  struct chain *chain)
{
    for (int i = chain->count, offered = -1; i-- > 0;) {
        const struct lexicon_term *term = &lexicon->terms[chain->statements[i].term];
        const int8_t *present = memchr(findings + term->first, FINDING_PRESENT, (size_t)term->size);
        if (chain->statements[i].present || !present)
            continue;
        if (wording_is_absence(term))
            chain_remove(chain, i);
        if (present - findings != offered)
            chain_append(chain, (int)(present - findings), true);
        offered = (int)(present - findings);
    }
}

struct chain budget_chain(const struct rules *rules, struct budget budget, const int8_t *findings,
                          int label)
{
    struct chain chain = distil_chain(rules, findings, label);
    if (budget.statements) {
        offer_present_members(rules->lexicon, findings, &chain);
        budget_trim(rules, budget, &chain);
        chain_drop_implied(&chain, rules->lexicon);
    }
    distil_order(rules, &chain);
    return chain;
}
