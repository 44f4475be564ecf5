#include "workers/perception/concepts.h"

#include <string.h>

#include "base/moments.h"
#include "workers/nn/ops/concept_loss.h"

void concepts_standardise(struct model *model, const struct facts *labels)
{
    const struct schema *schema = model->schema;
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        if (entry->kind != CONCEPT_NUMERIC)
            continue;
        struct facts_rows rows = facts_rows(labels, entry->scope);
        struct moments moments = {0};
        for (size_t i = 0; i < rows.count; i++)
            if (!isnan(rows.values[i * rows.width + entry->column]))
                moments_add(&moments, rows.values[i * rows.width + entry->column]);
        model->scales[c] = (struct model_scale){
            (float)moments.mean, moments.squares > 0 ? (float)moments_deviation(moments) : 1};
    }
}

double *concepts_count(const struct facts *labels, enum concept_scope scope)
{
    struct facts_rows rows = facts_rows(labels, scope);
    double *counts = g_new0(double, rows.width + 1);
    for (size_t i = 0; i < rows.count * rows.width; i++)
        counts[i % rows.width] += rows.values[i];
    return counts;
}

float *concepts_weigh(const struct schema *schema, const double *counts, double balance)
{
    float *weights = g_new0(float, schema->image_width + 1);
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        if (entry->scope != CONCEPT_OF_IMAGE || entry->kind != CONCEPT_CATEGORICAL)
            continue;
        double labelled = 0, weighted = 0;
        for (int column = entry->column; column < entry->column + entry->width; column++) {
            weights[column] = (float)pow(MAX(counts[column], 1), -balance);
            labelled += counts[column];
            weighted += counts[column] * weights[column];
        }
        for (int value = 0; labelled > 0 && value < entry->width; value++)
            weights[entry->column + value] *= (float)(labelled / weighted);
    }
    return weights;
}

static bool has_head(const struct model *model, int c, enum concept_scope scope)
{
    return model->schema->concepts[c].scope == scope && model->network.columns[c] >= 0;
}

void concepts_to_target(const struct model *model, enum concept_scope scope, const float *row,
                        const float *weights, float *target)
{
    for (int c = 0; c < model->schema->concept_count; c++) {
        const struct schema_concept *entry = &model->schema->concepts[c];
        if (!has_head(model, c, scope) || isnan(row[entry->column]))
            continue;
        float *head = target + model->network.columns[c];
        if (entry->kind == CONCEPT_NUMERIC) {
            head[NUMBER_VALUE] =
                (row[entry->column] - model->scales[c].centre) / model->scales[c].spread;
            head[NUMBER_KNOWN] = 1;
            continue;
        }
        for (int value = 0; value < entry->width; value++)
            head[value] =
                row[entry->column + value] * (weights ? weights[entry->column + value] : 1);
    }
}

void concepts_from_prediction(const struct model *model, enum concept_scope scope,
                              const float *prediction, float *row)
{
    for (int c = 0; c < model->schema->concept_count; c++)
        if (has_head(model, c, scope))
            memcpy(row + model->schema->concepts[c].column, prediction + model->network.columns[c],
                   sizeof *row * model->schema->concepts[c].width);
}

void concepts_soften(float *logits, int count, float temperature)
{
    float top = logits[0], sum = 0;
    for (int i = 1; i < count; i++)
        top = MAX(top, logits[i]);
    for (int i = 0; i < count; i++)
        sum += logits[i] = expf((logits[i] - top) / temperature);
    for (int i = 0; i < count; i++)
        logits[i] /= sum;
}

void concepts_finish(const struct model *model, enum concept_scope scope, float *row)
{
    for (int c = 0; c < model->schema->concept_count; c++) {
        const struct schema_concept *entry = &model->schema->concepts[c];
        if (entry->scope != scope)
            continue;
        float *values = row + entry->column;
        if (entry->kind == CONCEPT_CATEGORICAL)
            concepts_soften(values, entry->width, model->scales[c].spread);
        else if (entry->kind == CONCEPT_NUMERIC)
            *values = model->scales[c].centre + *values * model->scales[c].spread;
        else
            values[POSITION_X] = values[POSITION_Y] = values[POSITION_SPREAD] = NAN;
    }
}
