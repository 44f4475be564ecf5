/* Between a row of facts and the network's heads, for the concepts of one scope. */
#ifndef WORKERS_PERCEPTION_CONCEPTS_H
#define WORKERS_PERCEPTION_CONCEPTS_H

#include "logic/facts.h"
#include "workers/perception/model.h"

/* Sets the model's scales of numeric concepts to the mean and deviation of the labels. */
void concepts_standardise(struct model *model, const struct facts *labels);

/* Returns a count for each column of a scope's rows, for the caller to free: how often that value
 * of a categorical concept is a label. The other columns mean nothing. */
double *concepts_count(const struct facts *labels, enum concept_scope scope);

/* Returns a weight for each column of an image's row, for the caller to free: a categorical
 * value's is its share of `counts` to the power of -`balance`, scaled to average 1. */
float *concepts_weigh(const struct schema *schema, const double *counts, double balance);

/* Writes a row's concepts into a zeroed target. `weights` may be NULL. */
void concepts_to_target(const struct model *model, enum concept_scope scope, const float *row,
                        const float *weights, float *target);

/* Copies the heads' raw outputs into a row, where several views can be averaged. */
void concepts_from_prediction(const struct model *model, enum concept_scope scope,
                              const float *prediction, float *row);

/* Turns those raw outputs into probabilities and numbers. */
void concepts_finish(const struct model *model, enum concept_scope scope, float *row);

/* Softmax in place. */
void concepts_soften(float *logits, int count, float temperature);

#endif
