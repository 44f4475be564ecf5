#include "workers/perception/world.h"

#include <math.h>

#include "workers/perception/pairing.h"

/* Only the first MAX_VALUES categorical values get a plane, which bounds the fit's cost. */
enum { CUBIC_TERMS = 10, MAX_VALUES = 64, MAX_TERMS = CUBIC_TERMS + 3 * MAX_VALUES };

#define CUBIC_RIDGE 1e-4
#define PLANE_RIDGE 0.3
#define UNFITTED (-1.0f) /* in place of the spread */

/* Returns their number. With a NULL row it only counts them. */
static int terms_of(const struct schema *schema, const float *row, double terms[MAX_TERMS])
{
    double u = row ? 2 * row[OBJECT_X] - 1 : 0, v = row ? 2 * row[OBJECT_Y] - 1 : 0;
    const double cubic[CUBIC_TERMS] = {1,     u,         v,         u * u,     u * v,
                                       v * v, u * u * u, u * u * v, u * v * v, v * v * v};
    int count = 0;
    for (; count < CUBIC_TERMS; count++)
        terms[count] = cubic[count];
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        if (entry->kind != CONCEPT_CATEGORICAL || entry->scope != CONCEPT_OF_OBJECT)
            continue;
        for (int value = 0; value < entry->width && count < MAX_TERMS; value++)
            for (int i = 0; i < 3; i++)
                terms[count++] = row ? row[entry->column + value] * cubic[i] : 0;
    }
    return count;
}

static bool is_position(const struct schema_concept *entry)
{
    return entry->kind == CONCEPT_POSITION && entry->scope == CONCEPT_OF_OBJECT;
}

size_t world_size(const struct schema *schema)
{
    double terms[MAX_TERMS];
    size_t positions = 0;
    for (int c = 0; c < schema->concept_count; c++)
        positions += is_position(&schema->concepts[c]);
    return positions * (2 * terms_of(schema, NULL, terms) + 1);
}

/* Gauss-Jordan elimination of [n][n + 2]. A positive definite matrix needs no pivoting. */
static void solve(double *system, int n)
{
    for (int pivot = 0; pivot < n; pivot++) {
        const double *from = system + pivot * (n + 2);
        for (int i = 0; i < n; i++) {
            double *to = system + i * (n + 2), factor = to[pivot] / from[pivot];
            for (int j = pivot; i != pivot && j < n + 2; j++)
                to[j] -= factor * from[j];
        }
    }
}

/* `pairs` alternates an annotated row and its prediction. */
static void fit_position(const struct schema *schema, int column, const GPtrArray *pairs, int n,
                         float *coefficients)
{
    g_autofree double *system = g_new0(double, n *(n + 2));
    g_autofree double *moments = g_new0(double, 2 * n);
    double terms[MAX_TERMS + 2], squares = 0, count = 0;
    for (guint p = 0; p < pairs->len; p += 2) {
        const float *place = (const float *)pairs->pdata[p] + column;
        if (isnan(place[POSITION_X]) || isnan(place[POSITION_Y]))
            continue;
        terms_of(schema, pairs->pdata[p + 1], terms);
        terms[n] = place[POSITION_X];
        terms[n + 1] = place[POSITION_Y];
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n + 2; j++)
                system[i * (n + 2) + j] += terms[i] * terms[j];
        squares += terms[n] * terms[n] + terms[n + 1] * terms[n + 1];
        count++;
    }
    for (int i = 0; i < n; i++) {
        system[i * (n + 2) + i] += i < CUBIC_TERMS ? CUBIC_RIDGE : PLANE_RIDGE;
        for (int axis = 0; axis < 2; axis++)
            moments[axis * n + i] = system[i * (n + 2) + n + axis];
    }
    solve(system, n);
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i < n; i++) {
            double coefficient = system[i * (n + 2) + n + axis] / system[i * (n + 2) + i];
            coefficients[axis * n + i] = (float)coefficient;
            squares -= coefficient * moments[axis * n + i];
        }
    coefficients[2 * n] =
        count > 0 ? (float)sqrt(MAX(squares, 0) / (2 * MAX(count - n, count / 4))) : UNFITTED;
}

void world_fit(const struct facts *truth, const struct facts *predicted, float *coefficients)
{
    const struct schema *schema = truth->schema;
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    for (size_t scene = 0; scene < truth->scene_count; scene++) {
        int partners[FACTS_MAX_OBJECTS];
        pairing_find(objects_of(truth, scene), objects_of(predicted, scene), schema->object_width,
                     FACTS_PRESENT, PAIRING_GATE, partners);
        for (int i = 0; i < facts_objects_in(truth, scene); i++)
            if (partners[i] >= 0) {
                g_ptr_array_add(pairs, facts_object(truth, scene, i));
                g_ptr_array_add(pairs, facts_object(predicted, scene, partners[i]));
            }
    }
    double terms[MAX_TERMS];
    int n = terms_of(schema, NULL, terms);
    for (int c = 0; c < schema->concept_count; c++)
        if (is_position(&schema->concepts[c])) {
            fit_position(schema, schema->concepts[c].column, pairs, n, coefficients);
            coefficients += 2 * n + 1;
        }
}

void world_locate(const struct schema *schema, const float *coefficients, float *row)
{
    double terms[MAX_TERMS];
    int n = terms_of(schema, row, terms);
    for (int c = 0; c < schema->concept_count; c++) {
        if (!is_position(&schema->concepts[c]))
            continue;
        float *place = row + schema->concepts[c].column;
        bool fitted = coefficients[2 * n] >= 0;
        for (int axis = 0; axis < 2; axis++) {
            double sum = 0;
            for (int i = 0; i < n; i++)
                sum += coefficients[axis * n + i] * terms[i];
            place[POSITION_X + axis] = fitted ? (float)sum : NAN;
        }
        place[POSITION_SPREAD] = fitted ? coefficients[2 * n] : NAN;
        coefficients += 2 * n + 1;
    }
}
