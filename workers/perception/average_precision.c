#include "workers/perception/average_precision.h"

#include <math.h>
#include <stdlib.h>

#include "workers/perception/pairing.h"

struct guess {
    float presence;
    uint32_t scene;
    int object;
    double precision; /* of the guesses down to this one if it is right, else 0 */
};

static int surest_first(const void *a, const void *b)
{
    const struct guess *p = a, *q = b;
    if (p->presence != q->presence)
        return p->presence < q->presence ? 1 : -1;
    return p->scene != q->scene ? (p->scene < q->scene ? -1 : 1) : p->object - q->object;
}

/* Claims the nearest unclaimed object that the row describes, if there is one. */
static bool claim(const struct facts *truth, size_t scene, const float *row, int position,
                  float reach, uint64_t *claimed)
{
    int nearest = -1, column = position < 0 ? 0 : truth->schema->concepts[position].column;
    for (int i = 0; i < facts_objects_in(truth, scene); i++) {
        const float *actual = facts_object(truth, scene, i);
        float distance = position < 0
                             ? 0
                             : hypotf(actual[column + POSITION_X] - row[column + POSITION_X],
                                      actual[column + POSITION_Y] - row[column + POSITION_Y]);
        if (!(*claimed >> i & 1) && distance < reach &&
            pairing_values_agree(truth->schema, CONCEPT_OF_OBJECT, actual, row)) {
            nearest = i;
            reach = distance;
        }
    }
    if (nearest >= 0)
        *claimed |= UINT64_C(1) << nearest;
    return nearest >= 0;
}

double average_precision(const struct facts *truth, const struct facts *predicted, int position,
                         float reach)
{
    g_autofree struct guess *guesses = g_new(struct guess, predicted->object_count + 1);
    g_autofree uint64_t *claimed = g_new0(uint64_t, truth->scene_count);
    size_t count = 0, right = 0;
    for (uint32_t scene = 0; scene < predicted->scene_count; scene++)
        for (int i = 0; i < facts_objects_in(predicted, scene); i++)
            guesses[count++] =
                (struct guess){facts_object(predicted, scene, i)[OBJECT_PRESENCE], scene, i, 0};
    qsort(guesses, count, sizeof *guesses, surest_first);
    for (size_t i = 0; i < count; i++) {
        struct guess *guess = &guesses[i];
        if (claim(truth, guess->scene, facts_object(predicted, guess->scene, guess->object),
                  position, reach, &claimed[guess->scene]))
            guess->precision = (double)++right / (double)(i + 1);
    }
    /* Each gain in recall counts at the best precision reached from there on. */
    double best = 0, sum = 0;
    for (size_t i = count; i-- > 0;) {
        best = MAX(best, guesses[i].precision);
        sum += guesses[i].precision > 0 ? best : 0;
    }
    return truth->object_count ? sum / (double)truth->object_count : 0;
}
