#include "workers/explain/scores/intervention.h"

#include <string.h>

#include "workers/explain/cases/beliefs.h"
#include "workers/explain/rules/lead.h"

struct chain subject_answer(struct subject subject, const float *sighting,
                            const struct chain *checked)
{
    if (subject.narrator)
        return narrator_tell(subject.narrator, subject.rules, subject.budget, sighting, checked);
    const struct lexicon *lexicon = subject.rules->lexicon;
    int8_t findings[LEXICON_MAX_CONCEPTS];
    float beliefs[LEXICON_MAX_CONCEPTS];
    chain_findings(checked, lexicon, findings);
    beliefs_settle(lexicon, sighting, findings, beliefs);
    beliefs_findings(lexicon, beliefs, findings);
    return chain_of_findings(lexicon, findings, rules_diagnose(subject.rules, beliefs));
}

/* The place in `answer` of the statement to check next, or -1. */
static int next_question(const struct rules *rules, const float *sighting, const int8_t *truth,
                         const struct chain *checked, const struct chain *answer)
{
    const struct lexicon *lexicon = rules->lexicon;
    int8_t known[LEXICON_MAX_CONCEPTS];
    float beliefs[LEXICON_MAX_CONCEPTS], doubts[LEXICON_MAX_CONCEPTS];
    chain_findings(checked, lexicon, known);
    beliefs_settle(lexicon, sighting, known, beliefs);
    lead_doubts(rules, beliefs, answer->diagnosis, doubts);
    int best = -1;
    float most = -1;
    for (int i = 0; i < answer->count; i++) {
        int term = answer->statements[i].term;
        float doubt = doubts[lexicon->terms[term].first];
        if (known[term] == FINDING_UNKNOWN && truth[term] != FINDING_UNKNOWN && doubt > most) {
            most = doubt;
            best = i;
        }
    }
    return best;
}

bool intervention_check(const struct lexicon *lexicon, struct chain_statement statement,
                        const int8_t *truth, struct chain *checked)
{
    const struct lexicon_term *term = &lexicon->terms[statement.term];
    const int8_t *present = memchr(truth + term->first, FINDING_PRESENT, (size_t)term->size);
    bool wrong = truth[statement.term] != statement.present;
    if (wrong && present)
        chain_append(checked, (int)(present - truth), true);
    else
        chain_append(checked, statement.term, truth[statement.term] == FINDING_PRESENT);
    return wrong;
}

static GArray *examine(struct subject subject, const float *sighting, const int8_t *truth)
{
    GArray *stages = g_array_new(false, false, sizeof(struct curve_stage));
    g_auto(Chain) checked = {0};
    for (int edits = 0;;) {
        g_auto(Chain) answer = subject_answer(subject, sighting, &checked);
        g_array_append_vals(stages, &(struct curve_stage){edits, answer.diagnosis}, 1);
        int place = next_question(subject.rules, sighting, truth, &checked, &answer);
        if (place < 0)
            return stages;
        edits +=
            intervention_check(subject.rules->lexicon, answer.statements[place], truth, &checked);
    }
}

void intervention_curves(struct subject subject, const struct cases *cases, const GArray *which,
                         const float *sightings, GArray *curves[PROTOCOLS])
{
    g_autoptr(GPtrArray) examinations =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < which->len; i++) {
        uint32_t index = g_array_index(which, uint32_t, i);
        g_ptr_array_add(examinations,
                        examine(subject, sightings + index * sighting_width(cases->lexicon),
                                cases_findings(cases, index)));
    }
    for (enum protocol protocol = 0; protocol < PROTOCOLS; protocol++)
        curves[protocol] = curve_trace(protocol, cases, which, examinations);
}
