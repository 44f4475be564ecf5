/* The losses of a training run over its steps, at a resolution that halves as the run grows.
 *
 * A curve is a JSON array, which a checkpoint keeps as it is. A point is its last step, the number
 * of steps that it covers, and the sum over them of each term of enum nn_loss.
 */
#ifndef WORKERS_PERCEPTION_LOSS_CURVE_H
#define WORKERS_PERCEPTION_LOSS_CURVE_H

#include "base/error.h"
#include "base/json.h"
#include "workers/nn/graph.h"

enum { LOSS_CURVE_POINTS = 256 }; /* at most */

/* The name of each term of enum nn_loss. */
extern const char *const loss_curve_terms[NN_LOSS_COUNT];

/* Adds the `steps` steps that end with `step`. */
void loss_curve_add(json_t *curve, int64_t step, int steps, const double sums[NN_LOSS_COUNT]);

/* Writes the means as CSV, without the terms that were zero throughout. */
bool loss_curve_save(const json_t *curve, const char *path, GError **error);

#endif
