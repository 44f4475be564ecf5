#include "workers/perception/quota.h"

static int surest_first(const void *a, const void *b)
{
    const float *p = *(float *const *)a, *q = *(float *const *)b;
    return *p != *q ? (*p < *q) - (*p > *q) : (p > q) - (p < q);
}

static void apply_to_concept(const struct schema_concept *entry, const double *counts,
                             const GPtrArray *rows, double allowance)
{
    const double *seen = counts + entry->column;
    double total = 0;
    for (int value = 0; value < entry->width; value++)
        total += seen[value];
    g_autoptr(GPtrArray) claims = g_ptr_array_new();
    for (int value = 0; value < entry->width; value++) {
        g_ptr_array_set_size(claims, 0);
        for (guint i = 0; i < rows->len; i++) {
            float *confidence = (float *)rows->pdata[i] + entry->column + value;
            if (*confidence > 0)
                g_ptr_array_add(claims, confidence);
        }
        g_ptr_array_sort(claims, surest_first);
        double quota = allowance * rows->len * seen[value] / MAX(total, 1);
        for (guint i = 0; i < claims->len; i++)
            *(float *)claims->pdata[i] = i < quota;
    }
}

void quota_apply(const struct schema *schema, enum concept_scope scope, const double *counts,
                 const GPtrArray *rows, double allowance)
{
    for (int c = 0; c < schema->concept_count; c++)
        if (schema->concepts[c].scope == scope && schema->concepts[c].kind == CONCEPT_CATEGORICAL)
            apply_to_concept(&schema->concepts[c], counts, rows, allowance);
}
