/* Ridge regression of many targets on the same features, with each training row's prediction by
 * the model that leaves it out, which costs no second fit. */
#ifndef WORKERS_EXPLAIN_RIDGE_H
#define WORKERS_EXPLAIN_RIDGE_H

#include <glib.h>

struct ridge;

/* `features` is [rows][width] with each column's mean at 0, and is borrowed. */
struct ridge *ridge_create(const float *features, size_t rows, size_t width);
void ridge_destroy(struct ridge *ridge); /* accepts NULL */

typedef struct ridge Ridge;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ridge, ridge_destroy)

/* Sets the penalty of the fits that follow. This is the costly step. */
void ridge_penalise(struct ridge *ridge, float penalty);

/* Fits one target. Writes `width` weights and then the bias, and a prediction for each row. */
void ridge_fit(const struct ridge *ridge, const float *target, float *weights, float *left_out);

#endif
