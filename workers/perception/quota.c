#include "workers/perception/quota.h"

static int surest_first(const void *a, const void *b)
{
    const float *p = *(float *const *)a, *q = *(float *const *)b;
    return *p != *q ? (*p < *q) - (*p > *q) : (p > q) - (p < q);
}

static void apply_to_concept(const struct facts *labels, const struct schema_concept *entry,
                             const GPtrArray *rows, double allowance)
{
    bool whole = entry->scope == CONCEPT_OF_IMAGE;
    const float *labelled = (whole ? labels->images : labels->objects) + entry->column;
    size_t count = whole ? labels->scene_count : labels->object_count;
    size_t width = whole ? labels->schema->image_width : labels->schema->object_width;
    g_autofree double *seen = g_new0(double, entry->width);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        for (int value = 0; value < entry->width; value++) {
            seen[value] += labelled[i * width + value];
            total += labelled[i * width + value];
        }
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

void quota_apply(const struct facts *labels, enum concept_scope scope, const GPtrArray *rows,
                 double allowance)
{
    const struct schema *schema = labels->schema;
    for (int c = 0; c < schema->concept_count; c++)
        if (schema->concepts[c].scope == scope && schema->concepts[c].kind == CONCEPT_CATEGORICAL)
            apply_to_concept(labels, &schema->concepts[c], rows, allowance);
}
