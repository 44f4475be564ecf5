#include "workers/perception/diagnostics/scatter.h"

#include <math.h>

#include "workers/perception/diagnostics/describe.h"

#define SIDE 1000.0f

json_t *scatter_describe(const struct schema *schema, int concept, const float *places,
                         const float *values, size_t count)
{
    count = MIN(count, SCATTER_POINTS);
    float low[] = {INFINITY, INFINITY}, high[] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < 2 * count; i++) {
        low[i % 2] = fminf(low[i % 2], places[i]);
        high[i % 2] = fmaxf(high[i % 2], places[i]);
    }
    float scale = SIDE / fmaxf(fmaxf(high[0] - low[0], high[1] - low[1]), 1e-6f);
    json_t *map = describe_concept(schema, concept), *points = json_array();
    for (size_t i = 0; i < count; i++) {
        if (isnan(places[2 * i]))
            continue;
        json_t *point = json_array();
        for (int axis = 0; axis < 2; axis++) {
            float from_middle = places[2 * i + axis] - (low[axis] + high[axis]) / 2;
            json_array_append_new(point, json_integer(lroundf(SIDE / 2 + scale * from_middle)));
        }
        json_array_append_new(point, isnan(values[i]) ? json_null()
                                     : schema->concepts[concept].kind == CONCEPT_CATEGORICAL
                                         ? json_integer((json_int_t)values[i])
                                         : json_real(values[i]));
        json_array_append_new(points, point);
    }
    json_object_set_new(map, "points", points);
    return map;
}
