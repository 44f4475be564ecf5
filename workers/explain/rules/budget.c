#include "workers/explain/rules/budget.h"

#include <string.h>

#include "workers/explain/cases/beliefs.h"
#include "workers/explain/cases/wording.h"
#include "workers/explain/rules/distil.h"
#include "workers/explain/vector.h"

/* All selections are tried from a shortlist that is this much longer than the budget. */
enum { SPARE = 3, RIVALS = 3, LONG_LIST = 32 };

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
    float beliefs[LEXICON_MAX_CONCEPTS]; /* in the concepts that a chain leaves open */
    float scores[LEXICON_MAX_CLASSES];   /* of those beliefs */
};

static void yardstick_set(struct yardstick *yardstick, const struct rules *rules,
                          struct budget budget, const float *beliefs)
{
    yardstick->rules = rules;
    yardstick->deviations = deviations_for(budget.certainty);
    memcpy(yardstick->beliefs, beliefs, rules->lexicon->count * sizeof *beliefs);
    rules_score(rules, beliefs, yardstick->scores);
}

/* How much lead a chain has to spare over its nearest rivals; it suffices if that is positive.
 * A result under `least` says only that it is under that. */
static float slack_of(const struct yardstick *yardstick, const struct chain *chain, float least)
{
    const struct rules *rules = yardstick->rules;
    const struct lexicon *lexicon = rules->lexicon;
    int8_t findings[LEXICON_MAX_CONCEPTS];
    float beliefs[LEXICON_MAX_CONCEPTS], scores[LEXICON_MAX_CLASSES], slack = INFINITY;
    chain_findings(chain, lexicon, findings);
    beliefs_settle(lexicon, yardstick->beliefs, findings, beliefs);
    memcpy(scores, yardstick->scores, lexicon->class_count * sizeof *scores);
    if (lexicon->class_count > RIVALS + 1)
        rules_rescore(rules, yardstick->beliefs, beliefs, scores);
    scores[chain->diagnosis] = -INFINITY;
    for (int i = 0; i < MIN(RIVALS, lexicon->class_count - 1) && slack >= least; i++) {
        int rival = vector_largest(scores, lexicon->class_count);
        scores[rival] = -INFINITY;
        struct lead lead = rules_lead(rules, beliefs, chain->diagnosis, rival);
        slack = MIN(slack, lead.mean - yardstick->deviations * sqrtf(lead.variance) -
                               (lead.mean > 0 ? 0 : MISLEADING));
    }
    return slack;
}

bool budget_suffices_under(const struct rules *rules, struct budget budget, const float *beliefs,
                           const struct chain *chain)
{
    struct yardstick yardstick;
    yardstick_set(&yardstick, rules, budget, beliefs);
    return slack_of(&yardstick, chain, 0) > 0;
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
        float slacks[LEXICON_MAX_CONCEPTS];
        struct chain_statement *list = chain->statements;
        struct chain others = {list + 1, chain->count - 1, chain->diagnosis};
        for (int i = 0; i < chain->count; i++) {
            struct chain_statement left_out = list[i];
            list[i] = list[0];
            slacks[i] = slack_of(yardstick, &others, -INFINITY);
            list[i] = left_out;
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

void budget_trim(const struct rules *rules, struct budget budget, struct chain *chain)
{
    struct yardstick yardstick;
    yardstick_set(&yardstick, rules, budget, rules_prior(rules));
    float best_slack = -INFINITY;
    if (chain->count > LONG_LIST)
        longlist(rules, chain, 2 * (budget.statements + SPARE));
    shortlist(&yardstick, chain, budget.statements + SPARE);
    struct chain_statement selected[BUDGET_MOST + SPARE];
    unsigned best = 0;
    for (int size = 1; size <= budget.statements && best_slack <= 0; size++) {
        for (unsigned mask = 1; mask < 1u << chain->count; mask++) {
            if (__builtin_popcount(mask) != size)
                continue;
            struct chain trial = {selected, select_statements(chain, mask, selected),
                                  chain->diagnosis};
            float slack = slack_of(&yardstick, &trial, best_slack);
            if (slack > best_slack) {
                best_slack = slack;
                best = mask;
            }
        }
    }
    chain->count = select_statements(chain, best, chain->statements);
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
