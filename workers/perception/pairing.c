#include "workers/perception/pairing.h"

#include "base/assignment.h"

G_STATIC_ASSERT((int)FACTS_MAX_OBJECTS <= (int)ASSIGNMENT_MAX);

/* In gates: distance, plus a little for doubt, so that a faint double does not displace the
 * confident object beside it. */
#define DOUBT_COST 0.4f
#define UNPAIRED 1.5f

static float pair_cost(const float *p, const float *q, float least_presence, float gate)
{
    float distance = hypotf(p[OBJECT_X] - q[OBJECT_X], p[OBJECT_Y] - q[OBJECT_Y]) / gate;
    if (!(distance < 1) || MIN(p[OBJECT_PRESENCE], q[OBJECT_PRESENCE]) < least_presence)
        return UNPAIRED;
    return distance + DOUBT_COST * (1 - p[OBJECT_PRESENCE] * q[OBJECT_PRESENCE]);
}

void pairing_find(struct object_list a, struct object_list b, int row_width, float least_presence,
                  float gate, int *partners)
{
    float costs[ASSIGNMENT_MAX * ASSIGNMENT_MAX];
    int columns = MAX(a.count, b.count);
    for (int i = 0; i < a.count; i++) {
        partners[i] = -1;
        for (int j = 0; j < columns; j++)
            costs[i * columns + j] = j < b.count
                                         ? pair_cost(a.rows + i * row_width, b.rows + j * row_width,
                                                     least_presence, gate)
                                         : UNPAIRED;
    }
    struct assignment assignment = {0};
    assignment_solve(costs, a.count, columns, &assignment);
    for (int j = 0; j < b.count; j++) {
        int i = assignment.row_of[j];
        if (i >= 0 && i < a.count && costs[i * columns + j] < UNPAIRED)
            partners[i] = j;
    }
}

bool pairing_values_agree(const struct schema *schema, enum concept_scope scope,
                          const float *actual, const float *row)
{
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        if (entry->kind != CONCEPT_CATEGORICAL || entry->scope != scope)
            continue;
        int value = facts_value(entry, actual);
        if (value >= 0 && value != facts_value(entry, row))
            return false;
    }
    return true;
}
