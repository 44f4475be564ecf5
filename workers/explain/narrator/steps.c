#include "workers/explain/narrator/steps.h"

#include <string.h>

#include "base/rng.h"
#include "workers/explain/narrator/probes.h"
#include "workers/explain/vector.h"

/* Small data sets are gone through several times, and large ones in part. */
enum { VISITS = 20000, STREAM_ORDER = 0x5301 };

#define FIRST_RATE 0.05f

static float word_of(struct chain_statement statement)
{
    return (float)(1 + 2 * statement.term + statement.present);
}

static struct chain_statement statement_of(float word)
{
    int code = (int)word - 1;
    return (struct chain_statement){(int16_t)(code / 2), code % 2};
}

static int place_of(const struct steps *steps, struct chain_statement statement)
{
    for (int i = 0; i < STEPS_WORDS; i++)
        if (steps->words[i] == word_of(statement))
            return i;
    return -1;
}

static float support_for(const float *beliefs, struct chain_statement statement)
{
    float belief = beliefs[statement.term];
    return logf((statement.present ? belief : 1 - belief) + 1e-3f);
}

/* Writes each word's score, which is minus infinity if the chain has settled its concept. */
static void score_words(const struct steps *steps, const struct lexicon *lexicon,
                        const float *beliefs, const struct chain *chain, float *scores)
{
    int8_t said[LEXICON_MAX_CONCEPTS];
    chain_findings(chain, lexicon, said);
    for (int i = 0; i < STEPS_WORDS; i++) {
        struct chain_statement next = statement_of(steps->words[i]);
        scores[i] = steps->words[i] > 0 && said[next.term] == FINDING_UNKNOWN
                        ? steps->bias[i] + steps->trust[i] * support_for(beliefs, next)
                        : -INFINITY;
    }
    for (int i = 0; i < chain->count; i++) {
        int place = place_of(steps, chain->statements[i]);
        if (place >= 0)
            vector_add(scores, 1, steps->after[place], STEPS_WORDS);
    }
}

bool steps_extend(const struct steps *steps, const struct lexicon *lexicon, const float *beliefs,
                  const int8_t *believed, struct chain *chain)
{
    float scores[STEPS_WORDS];
    score_words(steps, lexicon, beliefs, chain, scores);
    for (int i = 0; i < STEPS_WORDS && steps->words[i] > 0; i++) {
        struct chain_statement next = statement_of(steps->words[i]);
        if (believed[next.term] != next.present)
            scores[i] = -INFINITY;
    }
    int best = vector_largest(scores, STEPS_WORDS);
    if (scores[best] == -INFINITY)
        return false;
    struct chain_statement next = statement_of(steps->words[best]);
    chain_append(chain, next.term, next.present);
    return true;
}

bool steps_fit_lexicon(const struct steps *steps, const struct lexicon *lexicon)
{
    for (int i = 0; i < STEPS_WORDS; i++)
        if (steps->words[i] != 0 &&
            !(steps->words[i] >= 1 && steps->words[i] <= 2.0f * (float)lexicon->count))
            return false;
    return true;
}

static void choose_words(struct steps *steps, const struct lesson *lesson,
                         const struct chain *chains, int label)
{
    float counts[1 + 2 * LEXICON_MAX_CONCEPTS] = {0};
    for (size_t row = 0; row < lesson->train; row++) {
        const struct chain *chain = &chains[lesson->cases[row]];
        for (int i = 0; chain->diagnosis == label && i < chain->count; i++)
            counts[(int)word_of(chain->statements[i])]++;
    }
    for (int i = 0; i < STEPS_WORDS; i++) {
        int word = vector_largest(counts, G_N_ELEMENTS(counts));
        steps->words[i] = (float)word;
        steps->bias[i] = logf(counts[word] + 1);
        steps->trust[i] = 1;
        counts[word] = 0;
    }
}

/* One step of gradient ascent on the probability that `next` follows `said`. */
static void learn_step(struct steps *steps, const struct lexicon *lexicon, const float *beliefs,
                       const struct chain *said, struct chain_statement next, float rate)
{
    float misses[STEPS_WORDS];
    int place = place_of(steps, next);
    score_words(steps, lexicon, beliefs, said, misses);
    if (place < 0 || misses[place] == -INFINITY)
        return;
    vector_softmax(misses, STEPS_WORDS);
    misses[place] -= 1;
    vector_add(steps->bias, -rate, misses, STEPS_WORDS);
    for (int i = 0; i < STEPS_WORDS && steps->words[i] > 0; i++)
        steps->trust[i] -= rate * misses[i] * support_for(beliefs, statement_of(steps->words[i]));
    for (int i = 0; i < said->count; i++) {
        int earlier = place_of(steps, said->statements[i]);
        if (earlier >= 0)
            vector_add(steps->after[earlier], -rate, misses, STEPS_WORDS);
    }
}

/* A chain is taught in a random order, since a correction can leave any part of it standing. */
static void learn_chain(struct steps *steps, const struct lexicon *lexicon, const float *beliefs,
                        const struct chain *teaching, struct rng *rng, float rate)
{
    g_auto(Chain) chain = chain_copy(teaching);
    for (int i = 0; i < chain.count; i++) {
        struct chain_statement *drawn =
            &chain.statements[i + (int)rng_below(rng, (uint32_t)(chain.count - i))];
        struct chain_statement next = *drawn;
        *drawn = chain.statements[i];
        chain.statements[i] = next;
        learn_step(steps, lexicon, beliefs, &(struct chain){chain.statements, i, chain.diagnosis},
                   next, rate);
    }
}

struct steps *steps_learn(const struct lesson *lesson, const float *sightings,
                          const struct chain *chains, uint64_t seed)
{
    const struct lexicon *lexicon = lesson->lexicon;
    struct steps *steps = g_new0(struct steps, lexicon->class_count);
    for (int label = 0; label < lexicon->class_count; label++)
        choose_words(&steps[label], lesson, chains, label);
    struct rng rng = rng_keyed(seed, STREAM_ORDER, 0);
    size_t visits = MIN(VISITS, 20 * lesson->train);
    for (size_t visit = 0; visit < visits; visit++) {
        size_t row = rng_below(&rng, (uint32_t)lesson->train);
        learn_chain(&steps[lesson->labels[row]], lexicon, sightings + row * sighting_width(lexicon),
                    &chains[lesson->cases[row]], &rng,
                    FIRST_RATE * (1 - (float)visit / (float)visits));
    }
    return steps;
}
