#include "workers/explain/scores/curve.h"

const char *const protocol_names[PROTOCOLS] = {"wrong_cases", "all_cases"};

/* How many questions a case gets. */
static unsigned questions_within(const GArray *stages, enum protocol protocol, int label, int limit)
{
    const struct curve_stage *list = (const struct curve_stage *)(void *)stages->data;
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
        struct curve_stage stage = g_array_index(stages, struct curve_stage, asked);
        /* The paper leaves a case alone if its statements are all right. */
        bool untouched = protocol == PROTOCOL_WRONG_CASES && !stage.edits;
        diagnoses[index] =
            g_array_index(stages, struct curve_stage, untouched ? 0 : asked).diagnosis;
        point.cases += stage.edits > 0;
        point.questions += (double)asked / which->len;
        point.edits += (double)stage.edits / which->len;
        unfinished |= asked < questions_within(stages, protocol, label, G_MAXINT);
    }
    point.scores = scores_of_diagnoses(cases, which, diagnoses);
    g_array_append_val(curve, point);
    return unfinished;
}

GArray *curve_trace(enum protocol protocol, const struct cases *cases, const GArray *which,
                    const GPtrArray *examinations)
{
    GArray *curve = g_array_new(false, false, sizeof(struct curve_point));
    while (add_point(curve, protocol, cases, which, examinations))
        continue;
    return curve;
}
