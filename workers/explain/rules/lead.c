#include "workers/explain/rules/lead.h"

#include <string.h>

#include "base/wide.h"
#include "workers/explain/vector.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `lane` is declared */
#define EACH_LANE(lane) _Pragma("omp simd") for (int lane = 0; lane < LEAD_LANES; lane++)

WIDE void lead_fill(struct leads *leads, const struct lexicon *lexicon, const float *beliefs)
{
    for (int i = 0; i < lexicon->count; i++)
        EACH_LANE (lane)
            leads->beliefs[i][lane] = beliefs[i];
}

/* What a gate, or with `gate` at the count the bias, says for the label and against each rival. */
static inline void weigh(const struct rules *rules, const struct leads *leads, int gate,
                         float weights[LEAD_LANES])
{
    const float *own = rules_weights(rules, gate);
    if (rules->lexicon->class_count == 2) { /* all lanes have one rival, so nothing is gathered */
        float weight = own[leads->label] - own[!leads->label];
        EACH_LANE (lane)
            weights[lane] = weight;
        return;
    }
    EACH_LANE (lane)
        weights[lane] = own[leads->label] - own[leads->rivals[lane]];
}

WIDE void lead_measure(const struct rules *rules, struct leads *leads)
{
    const struct lexicon *lexicon = rules->lexicon;
    float means[LEAD_LANES], variances[LEAD_LANES] = {0}, weights[LEAD_LANES];
    float slopes[LEXICON_MAX_CONCEPTS][LEAD_LANES];
    memset(slopes, 0, lexicon->count * sizeof *slopes);
    weigh(rules, leads, rules->count, means);
    for (int lane = 0; lane < LEAD_LANES; lane++)
        means[lane] += rules->lean * (float)((leads->label == lexicon->positive) -
                                             (leads->rivals[lane] == lexicon->positive));
    for (int i = 0; i < rules->count; i++) {
        struct gate gate = rules->gates[i];
        struct gate_polynomial terms = gate_polynomial(gate);
        const float *a = leads->beliefs[gate.a], *b = leads->beliefs[gate.b];
        weigh(rules, leads, i, weights);
        EACH_LANE (lane) {
            float joint = weights[lane] * terms.both;
            means[lane] += weights[lane] * gate_evaluate(terms, a[lane], b[lane]);
            variances[lane] += joint * joint * a[lane] * (1 - a[lane]) * b[lane] * (1 - b[lane]);
            slopes[gate.a][lane] += weights[lane] * gate_slope_a(terms, b[lane]);
        }
        EACH_LANE (lane)
            slopes[gate.b][lane] += weights[lane] * gate_slope_b(terms, a[lane]);
    }
    /* A group adds the variance of the slope of whichever of its concepts is present. */
    for (int first = 0; first < lexicon->count; first += lexicon->terms[first].size) {
        float sums[LEAD_LANES] = {0}, squares[LEAD_LANES] = {0};
        for (int i = first; i < first + lexicon->terms[first].size; i++) {
            EACH_LANE (lane) {
                sums[lane] += leads->beliefs[i][lane] * slopes[i][lane];
                squares[lane] += leads->beliefs[i][lane] * slopes[i][lane] * slopes[i][lane];
            }
        }
        EACH_LANE (lane) {
            float doubt = squares[lane] - sums[lane] * sums[lane];
            variances[lane] += leads->doubts[first][lane] = MAX(doubt, 0);
        }
    }
    memcpy(leads->means, means, sizeof means);
    memcpy(leads->variances, variances, sizeof variances);
}

void lead_doubts(const struct rules *rules, const float *beliefs, int label, float *doubts)
{
    const struct lexicon *lexicon = rules->lexicon;
    float scores[LEXICON_MAX_CLASSES];
    rules_score(rules, beliefs, scores);
    scores[label] = -INFINITY;
    int rival = vector_largest(scores, lexicon->class_count);
    struct leads leads;
    leads.label = label;
    EACH_LANE (lane)
        leads.rivals[lane] = rival;
    lead_fill(&leads, lexicon, beliefs);
    lead_measure(rules, &leads);
    for (int first = 0; first < lexicon->count; first += lexicon->terms[first].size)
        doubts[first] = leads.doubts[first][0];
}
