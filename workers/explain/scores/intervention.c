#include "workers/explain/scores/intervention.h"

#include <string.h>

#include "workers/explain/cases/beliefs.h"

const char *const protocol_names[PROTOCOLS] = {"wrong_cases", "all_cases"};

/* Where a case stands after as many questions as this has predecessors. */
struct stage {
    int edits, diagnosis;
};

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
    rules_doubts(rules, beliefs, answer->diagnosis, doubts);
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

bool intervention_check(const struct lexicon *lexicon, struct statement statement,
                        const int8_t *truth, struct chain *checked)
{
    const struct term *term = &lexicon->terms[statement.term];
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
    GArray *stages = g_array_new(false, false, sizeof(struct stage));
    g_auto(Chain) checked = {0};
    for (int edits = 0;;) {
        g_auto(Chain) answer = subject_answer(subject, sighting, &checked);
        g_array_append_vals(stages, &(struct stage){edits, answer.diagnosis}, 1);
        int place = next_question(subject.rules, sighting, truth, &checked, &answer);
        if (place < 0)
            return stages;
        edits +=
            intervention_check(subject.rules->lexicon, answer.statements[place], truth, &checked);
    }
}

/* How many questions a case gets. */
static unsigned questions_within(const GArray *stages, enum protocol protocol, int label, int limit)
{
    const struct stage *list = (const struct stage *)(void *)stages->data;
    unsigned asked = stages->len - 1;
    if (protocol == PROTOCOL_ALL_CASES)
        return MIN(asked, (unsigned)limit);
    if (list[0].diagnosis == label || !limit)
        return 0;
    while (list[asked].edits > limit)
        asked--;
    return asked;
}

/* Returns whether a higher limit would give another point. */
static bool add_point(GArray *curve, enum protocol protocol, const struct cases *cases,
                      const GArray *which, const GPtrArray *examinations)
{
    int limit = (int)curve->len;
    struct curve_point point = {0};
    bool unfinished = false;
    g_autofree int *diagnoses = g_new(int, cases->count);
    for (unsigned i = 0; i < which->len; i++) {
        uint32_t index = g_array_index(which, uint32_t, i);
        const GArray *stages = examinations->pdata[i];
        int label = cases->entries[index].label;
        unsigned asked = questions_within(stages, protocol, label, limit);
        struct stage stage = g_array_index(stages, struct stage, asked);
        /* The paper leaves a case alone if its statements are all right. */
        bool untouched = protocol == PROTOCOL_WRONG_CASES && !stage.edits;
        diagnoses[index] = g_array_index(stages, struct stage, untouched ? 0 : asked).diagnosis;
        point.cases += stage.edits > 0;
        point.questions += (double)asked / which->len;
        point.edits += (double)stage.edits / which->len;
        unfinished |= asked < questions_within(stages, protocol, label, G_MAXINT);
    }
    point.scores = scores_of_diagnoses(cases, which, diagnoses);
    g_array_append_val(curve, point);
    return unfinished;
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
    for (enum protocol protocol = 0; protocol < PROTOCOLS; protocol++) {
        curves[protocol] = g_array_new(false, false, sizeof(struct curve_point));
        while (add_point(curves[protocol], protocol, cases, which, examinations))
            continue;
    }
}
