#include "workers/explain/rules/rules.h"

#include <string.h>

#include "workers/explain/cases/beliefs.h"
#include "workers/explain/vector.h"

struct rules *rules_create(const struct lexicon *lexicon, int count)
{
    size_t classes = (size_t)lexicon->class_count;
    struct rules *rules = g_new(struct rules, 1);
    *rules = (struct rules){lexicon_ref(lexicon), count, g_new0(struct gate, count + 1),
                            g_new0(float, (count + 1) * classes),
                            .prevalence = g_new0(float, (classes + 1) * lexicon->count)};
    return rules;
}

struct rules *rules_copy(const struct rules *rules)
{
    size_t classes = (size_t)rules->lexicon->class_count;
    struct rules *copy = rules_create(rules->lexicon, rules->count);
    memcpy(copy->gates, rules->gates, rules->count * sizeof *copy->gates);
    memcpy(copy->weights, rules->weights, (rules->count + 1) * classes * sizeof(float));
    memcpy(copy->prevalence, rules->prevalence,
           (classes + 1) * rules->lexicon->count * sizeof(float));
    copy->lean = rules->lean;
    return copy;
}

void rules_destroy(struct rules *rules)
{
    if (!rules)
        return;
    lexicon_unref(rules->lexicon);
    g_free(rules->gates);
    g_free(rules->weights);
    g_free(rules->prevalence);
    g_free(rules);
}

void rules_score(const struct rules *rules, const float *beliefs, float *scores)
{
    int classes = rules->lexicon->class_count;
    memcpy(scores, rules_weights(rules, rules->count), classes * sizeof *scores);
    for (int i = 0; i < rules->count; i++) {
        float value = gate_value(rules->gates[i], beliefs);
        if (value != 0)
            vector_add(scores, value, rules_weights(rules, i), (size_t)classes);
    }
}

void rules_rescore(const struct rules *rules, const float *before, const float *after,
                   float *scores)
{
    for (int i = 0; i < rules->count; i++) {
        struct gate gate = rules->gates[i];
        if (before[gate.a] != after[gate.a] || before[gate.b] != after[gate.b])
            vector_add(scores, gate_value(gate, after) - gate_value(gate, before),
                       rules_weights(rules, i), (size_t)rules->lexicon->class_count);
    }
}

int rules_choose(const struct lexicon *lexicon, const float *scores, float lean)
{
    int best = vector_largest(scores, lexicon->class_count), positive = lexicon->positive;
    return positive >= 0 && scores[positive] + lean > scores[best] ? positive : best;
}

int rules_diagnose(const struct rules *rules, const float *beliefs)
{
    float scores[LEXICON_MAX_CLASSES];
    rules_score(rules, beliefs, scores);
    return rules_choose(rules->lexicon, scores, rules->lean);
}

int rules_diagnose_findings(const struct rules *rules, const int8_t *findings)
{
    float beliefs[LEXICON_MAX_CONCEPTS];
    beliefs_settle(rules->lexicon, rules_prior(rules), findings, beliefs);
    return rules_diagnose(rules, beliefs);
}

int rules_judge(const struct rules *rules, const struct chain *chain)
{
    int8_t findings[LEXICON_MAX_CONCEPTS];
    chain_findings(chain, rules->lexicon, findings);
    return rules_diagnose_findings(rules, findings);
}

static void add_slopes(struct gate gate, float weight, const float *beliefs, float *slopes)
{
    struct gate_polynomial terms = gate_polynomial(gate);
    slopes[gate.a] += weight * gate_slope_a(terms, beliefs[gate.b]);
    slopes[gate.b] += weight * gate_slope_b(terms, beliefs[gate.a]);
}

void rules_slopes(const struct rules *rules, const float *beliefs, const float *mix, float *slopes)
{
    memset(slopes, 0, rules->lexicon->count * sizeof *slopes);
    for (int i = 0; i < rules->count; i++)
        add_slopes(rules->gates[i],
                   vector_dot(rules_weights(rules, i), mix, (size_t)rules->lexicon->class_count),
                   beliefs, slopes);
}

struct weighted_gate {
    struct gate gate;
    float weight;
};

static int by_falling_weight(const void *a, const void *b)
{
    float first = ((const struct weighted_gate *)a)->weight;
    float second = ((const struct weighted_gate *)b)->weight;
    return (first < second) - (first > second);
}

char *rules_text(const struct rules *rules)
{
    GString *text = g_string_new(NULL);
    for (int label = 0; label < rules->lexicon->class_count; label++) {
        g_autoptr(GArray) own = g_array_new(false, false, sizeof(struct weighted_gate));
        for (int i = 0; i < rules->count; i++) {
            float weight = rules_weights(rules, i)[label];
            struct weighted_gate rule = {
                weight > 0 ? rules->gates[i] : gate_negated(rules->gates[i]), fabsf(weight)};
            if (weight != 0)
                g_array_append_val(own, rule);
        }
        g_array_sort(own, by_falling_weight);
        g_string_append_printf(text, "%s%s\n", label ? "\n" : "", rules->lexicon->classes[label]);
        for (unsigned i = 0; i < own->len; i++) {
            struct weighted_gate rule = g_array_index(own, struct weighted_gate, i);
            g_string_append_printf(text, "%8.3f  ", rule.weight);
            gate_append_text(text, rule.gate, rules->lexicon);
            g_string_append_c(text, '\n');
        }
    }
    return g_string_free(text, false);
}
