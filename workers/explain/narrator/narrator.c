#include "workers/explain/narrator/narrator.h"

#include <string.h>

#include "workers/explain/cases/beliefs.h"
#include "workers/explain/rules/distil.h"
#include "workers/explain/rules/lead.h"
#include "workers/explain/vector.h"

/* The weights that are tried, in quarters. The rules always count, or a correction would not. */
enum { LEAST_RULES = 2, MOST_RULES = 6, MOST_IMAGE = 4, BIAS_ROUNDS = 8 };

static void add_mix(const struct mix *mix, float share, const float *by_rules,
                    const float *evidence, int classes, float *scores)
{
    for (int i = 0; i < classes; i++)
        scores[i] += share * (mix->rules * by_rules[i] + mix->image * evidence[i] + mix->bias[i]);
}

static void mix_all(const struct lesson *lesson, const struct mix *mix, const float *by_rules,
                    const float *sightings, float *scores)
{
    const struct lexicon *lexicon = lesson->lexicon;
    size_t classes = (size_t)lexicon->class_count;
    memset(scores, 0, lesson->count * classes * sizeof *scores);
    for (size_t row = 0; row < lesson->count; row++)
        add_mix(mix, 1, by_rules + row * classes,
                sightings + row * sighting_width(lexicon) + lexicon->count, lexicon->class_count,
                scores + row * classes);
}

/* Moves each class's bias towards making it as common in the probabilities as in the labels. */
static void adjust_bias(const struct lesson *lesson, float *scores, struct mix *mix)
{
    int classes = lesson->lexicon->class_count;
    float expected[LEXICON_MAX_CLASSES] = {0}, found[LEXICON_MAX_CLASSES] = {0};
    for (size_t row = 0; row < lesson->train; row++) {
        vector_softmax(scores + row * classes, classes);
        vector_add(expected, 1, scores + row * classes, (size_t)classes);
        found[lesson->labels[row]]++;
    }
    for (int i = 0; i < classes; i++)
        mix->bias[i] += logf((found[i] + 0.5f) / (expected[i] + 0.5f));
}

static struct mix fit_mix(const struct lesson *lesson, const float *by_rules,
                          const float *sightings)
{
    g_autofree float *scores = vector_create(lesson->count, lesson->lexicon->class_count);
    struct mix best = {0};
    double best_likelihood = -INFINITY;
    for (int rules = LEAST_RULES; rules <= MOST_RULES; rules++) {
        for (int image = 0; image <= MOST_IMAGE; image++) {
            struct mix mix = {.rules = (float)rules / 4, .image = (float)image / 4};
            for (int round = 0; round < BIAS_ROUNDS; round++) {
                mix_all(lesson, &mix, by_rules, sightings, scores);
                adjust_bias(lesson, scores, &mix);
            }
            mix_all(lesson, &mix, by_rules, sightings, scores);
            double likelihood = lesson_merit(lesson, scores, 0).likelihood;
            if (likelihood > best_likelihood) {
                best_likelihood = likelihood;
                best = mix;
                best.lean = lesson_lean(lesson, scores, 0);
            }
        }
    }
    return best;
}

/* Whether the rules' scores alone give its label to every case that is annotated throughout. */
static bool rules_are_exact(const struct lesson *lesson, const struct rules *rules,
                            const float *scores)
{
    const struct lexicon *lexicon = lesson->lexicon;
    bool tried = false;
    for (size_t row = 0; row < lesson->count; row++) {
        if (memchr(lesson_findings(lesson, row), FINDING_UNKNOWN, (size_t)lexicon->count))
            continue;
        if (rules_choose(lexicon, scores + row * lexicon->class_count, rules->lean) !=
            lesson->labels[row])
            return false;
        tried = true;
    }
    return tried;
}

struct narrator *narrator_learn(const struct lesson *lesson, const struct rules *rules,
                                struct probe_set *probes, const float *sightings,
                                const struct chain *chains, uint64_t seed)
{
    const struct lexicon *lexicon = lesson->lexicon;
    struct narrator *narrator = g_new(struct narrator, 1);
    narrator->probes = probes;
    narrator->steps = steps_learn(lesson, sightings, chains, seed);
    g_autofree float *scores = vector_create(lesson->count, lexicon->class_count);
    for (int checked = 0; checked < 2; checked++) {
        for (size_t row = 0; row < lesson->count; row++) {
            const float *sighting = sightings + row * sighting_width(lexicon);
            float settled[LEXICON_MAX_CONCEPTS];
            beliefs_settle(lexicon, sighting, lesson_findings(lesson, row), settled);
            rules_score(rules, checked ? settled : sighting, scores + row * lexicon->class_count);
        }
        narrator->mixes[checked] = fit_mix(lesson, scores, sightings);
    }
    /* Then a case that is checked throughout gets the same diagnosis as from its annotations.
     * Beside exact rules the image would add only confidence, and outvote corrections. */
    if (narrator->mixes[true].image == 0 || rules_are_exact(lesson, rules, scores))
        narrator->mixes[true] = (struct mix){.rules = 1, .lean = rules->lean};
    return narrator;
}

void narrator_destroy(struct narrator *narrator)
{
    if (!narrator)
        return;
    probes_destroy(narrator->probes);
    g_free(narrator->steps);
    g_free(narrator);
}

/* The share of what the rules rest on that has been checked. */
static float share_checked(const struct rules *rules, const int8_t *checked)
{
    const float *prior = rules_prior(rules);
    float known = 0, all = 0;
    for (int i = 0; i < 2 * rules->count; i++) {
        const float *weights = rules_weights(rules, i / 2);
        int term = i % 2 ? rules->gates[i / 2].b : rules->gates[i / 2].a;
        float importance = prior[term] * (1 - prior[term]) *
                           vector_dot(weights, weights, (size_t)rules->lexicon->class_count);
        all += importance;
        known += checked[term] == FINDING_UNKNOWN ? 0 : importance;
    }
    return all > 0 ? known / all : 0;
}

/* Also writes the beliefs that the diagnosis rests on: the sighting's, overruled by the chain. */
static int diagnose(const struct narrator *narrator, const struct rules *rules,
                    const float *sighting, const struct chain *chain, float checked, float *beliefs)
{
    const struct lexicon *lexicon = rules->lexicon;
    int8_t said[LEXICON_MAX_CONCEPTS];
    float by_rules[LEXICON_MAX_CLASSES], scores[LEXICON_MAX_CLASSES] = {0}, lean = 0;
    chain_findings(chain, lexicon, said);
    beliefs_settle(lexicon, sighting, said, beliefs);
    rules_score(rules, beliefs, by_rules);
    for (int i = 0; i < 2; i++) {
        float share = i ? checked : 1 - checked;
        add_mix(&narrator->mixes[i], share, by_rules, sighting + lexicon->count,
                lexicon->class_count, scores);
        lean += share * narrator->mixes[i].lean;
    }
    return rules_choose(lexicon, scores, lean);
}

/* Appends what is believed of the group on which the diagnosis hangs most, of those that the chain
 * leaves open. Returns false if none matters. */
static bool state_decisive(const struct rules *rules, const float *beliefs, const int8_t *believed,
                           struct chain *chain)
{
    const struct lexicon *lexicon = rules->lexicon;
    int8_t said[LEXICON_MAX_CONCEPTS];
    float settled[LEXICON_MAX_CONCEPTS], doubts[LEXICON_MAX_CONCEPTS], most = 0;
    chain_findings(chain, lexicon, said);
    beliefs_settle(lexicon, beliefs, said, settled);
    lead_doubts(rules, settled, chain->diagnosis, doubts);
    int best = -1;
    for (int i = 0; i < lexicon->count; i++) {
        const struct lexicon_term *term = &lexicon->terms[i];
        bool tellable = said[i] == FINDING_UNKNOWN && (believed[i] || term->size == 1);
        if (tellable && doubts[term->first] > most) {
            most = doubts[term->first];
            best = i;
        }
    }
    if (best >= 0)
        chain_append(chain, best, believed[best]);
    return best >= 0;
}

struct chain narrator_tell(const struct narrator *narrator, const struct rules *rules,
                           struct budget budget, const float *sighting, const struct chain *checked)
{
    const struct lexicon *lexicon = rules->lexicon;
    int8_t findings[LEXICON_MAX_CONCEPTS];
    float beliefs[LEXICON_MAX_CONCEPTS];
    chain_findings(checked, lexicon, findings);
    float share = share_checked(rules, findings);
    struct chain chain = chain_copy(checked);
    chain.diagnosis = diagnose(narrator, rules, sighting, &chain, share, beliefs);
    beliefs_findings(lexicon, beliefs, findings);

    int most = checked->count + (budget.statements ? budget.statements : STEPS_WORDS);
    while (chain.count < most && (!chain.count || !budget_suffices(rules, budget, &chain)))
        if (!steps_extend(&narrator->steps[chain.diagnosis], lexicon, beliefs, findings, &chain) &&
            !state_decisive(rules, beliefs, findings, &chain))
            break;
    while (checked->count && chain.count < most &&
           !budget_suffices_under(rules, budget, beliefs, &chain))
        if (!state_decisive(rules, beliefs, findings, &chain))
            break;
    chain_drop_implied(&chain, lexicon);
    chain.diagnosis = diagnose(narrator, rules, sighting, &chain, share, beliefs);
    distil_order(rules, &chain);
    return chain;
}
