#include "workers/explain/cases/beliefs.h"

#include <string.h>

#include "workers/explain/vector.h"

/* Keeps a concept possible, so that it can take over when the rest of its group is ruled out. */
#define LEAST_BELIEF 1e-6f

static void normalise_group(const struct lexicon_term *term, float *beliefs)
{
    float sum = 0;
    for (int i = 0; term->size > 1 && i < term->size; i++)
        sum += beliefs[term->first + i];
    for (int i = 0; sum > 0 && i < term->size; i++)
        beliefs[term->first + i] /= sum;
}

void beliefs_settle_group(const struct lexicon_term *term, const float *base,
                          const int8_t *findings, float *beliefs)
{
    for (int i = term->first; i < term->first + term->size; i++)
        beliefs[i] = findings[i] == FINDING_UNKNOWN ? MAX(base[i], LEAST_BELIEF) : findings[i];
    normalise_group(term, beliefs);
}

void beliefs_settle(const struct lexicon *lexicon, const float *base, const int8_t *findings,
                    float *beliefs)
{
    for (int first = 0; first < lexicon->count; first += lexicon->terms[first].size)
        beliefs_settle_group(&lexicon->terms[first], base, findings, beliefs);
}

void beliefs_normalise(const struct lexicon *lexicon, float *beliefs)
{
    for (int first = 0; first < lexicon->count; first += lexicon->terms[first].size)
        normalise_group(&lexicon->terms[first], beliefs);
}

void beliefs_findings(const struct lexicon *lexicon, const float *beliefs, int8_t *findings)
{
    memset(findings, FINDING_ABSENT, (size_t)lexicon->count);
    for (int first = 0; first < lexicon->count; first += lexicon->terms[first].size) {
        int size = lexicon->terms[first].size;
        if (size > 1 || beliefs[first] > 0.5f)
            findings[first + vector_largest(beliefs + first, size)] = FINDING_PRESENT;
    }
}

void findings_set(const struct lexicon *lexicon, int8_t *findings, int term, bool present)
{
    int size = lexicon->terms[term].size;
    int8_t *members = findings + lexicon->terms[term].first;
    if (present)
        memset(members, FINDING_ABSENT, (size_t)size);
    else if (findings[term] == FINDING_PRESENT)
        memset(members, FINDING_UNKNOWN, (size_t)size);
    findings[term] = (int8_t)present;
    const GArray *implied = lexicon->terms[term].implied[present];
    for (unsigned i = 0; i < implied->len; i++)
        findings[g_array_index(implied, int, i)] = (int8_t)present;

    int open = 0, last = 0;
    for (int i = 0; i < size; i++) {
        if (members[i] != FINDING_ABSENT) {
            open++;
            last = i;
        }
    }
    if (open == 1)
        members[last] = FINDING_PRESENT;
}
