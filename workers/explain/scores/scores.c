#include "workers/explain/scores/scores.h"

#include <math.h>

const char *const score_names[SCORES] = {"accuracy",       "f1",       "concept_accuracy",
                                         "faithfulness",   "concepts", "concepts_present",
                                         "concepts_absent"};

static double share(size_t part, size_t whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

struct scores scores_of_diagnoses(const struct cases *cases, const GArray *which,
                                  const int *diagnoses)
{
    const struct lexicon *lexicon = cases->lexicon;
    /* A class is mentioned once for each label and once for each diagnosis. */
    size_t hits[LEXICON_MAX_CLASSES] = {0}, mentions[LEXICON_MAX_CLASSES] = {0}, right = 0;
    for (unsigned i = 0; i < which->len; i++) {
        uint32_t index = g_array_index(which, uint32_t, i);
        int label = cases->entries[index].label, diagnosis = diagnoses[index];
        right += diagnosis == label;
        hits[label] += diagnosis == label;
        mentions[label]++;
        if (diagnosis >= 0)
            mentions[diagnosis]++;
    }
    double sum = 0, classes = 0;
    for (int label = 0; label < lexicon->class_count; label++) {
        if (mentions[label] && (lexicon->positive < 0 || label == lexicon->positive)) {
            sum += share(2 * hits[label], mentions[label]);
            classes++;
        }
    }
    struct scores scores;
    for (int i = 0; i < SCORES; i++)
        scores.values[i] = NAN;
    scores.values[SCORE_ACCURACY] = share(right, which->len);
    scores.values[SCORE_F1] = classes > 0 ? sum / classes : NAN;
    return scores;
}

struct scores scores_of_chains(const struct cases *cases, const GArray *which,
                               const struct chain *chains, const struct rules *rules)
{
    g_autofree int *diagnoses = g_new(int, cases->count);
    size_t statements = 0, present = 0, checked = 0, confirmed = 0, faithful = 0;
    for (unsigned i = 0; i < which->len; i++) {
        uint32_t index = g_array_index(which, uint32_t, i);
        const struct chain *chain = &chains[index];
        diagnoses[index] = chain->diagnosis;
        faithful += rules && rules_judge(rules, chain) == chain->diagnosis;
        for (int j = 0; j < chain->count; j++) {
            struct chain_statement statement = chain->statements[j];
            int8_t finding = cases_findings(cases, index)[statement.term];
            statements++;
            present += statement.present;
            checked += finding != FINDING_UNKNOWN;
            confirmed += finding == statement.present;
        }
    }
    struct scores scores = scores_of_diagnoses(cases, which, diagnoses);
    scores.values[SCORE_CONCEPT_ACCURACY] = share(confirmed, checked);
    scores.values[SCORE_FAITHFULNESS] = rules ? share(faithful, which->len) : NAN;
    scores.values[SCORE_CONCEPTS] = share(statements, which->len);
    scores.values[SCORE_PRESENT] = share(present, which->len);
    scores.values[SCORE_ABSENT] = share(statements - present, which->len);
    return scores;
}
