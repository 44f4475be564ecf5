/* Fits a model that is one linear layer on a backbone's features, as a convex problem.
 *
 * The features are standardised on the labelled images, and the loss is the sum over those images
 * plus weight_decay / 2 times the squared weights. So the penalty is a fixed prior that counts for
 * less as labels are added, and nothing has to be tuned on labels held back.
 */
#ifndef WORKERS_PERCEPTION_LINEAR_FIT_H
#define WORKERS_PERCEPTION_LINEAR_FIT_H

#include "logic/facts.h"
#include "workers/backbones/features.h"
#include "workers/perception/model.h"

struct linear_fit;

/* Scene i of `labels` is images[i] of `features`. `weights` are from concepts_weigh. The model,
 * the features and `images` are borrowed. */
struct linear_fit *linear_fit_create(struct model *model, const struct features *features,
                                     const uint32_t *images, const struct facts *labels,
                                     const float *weights);
void linear_fit_destroy(struct linear_fit *fit); /* accepts NULL */

typedef struct linear_fit LinearFit;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinearFit, linear_fit_destroy)

/* Improves the fit, and stores the loss of an image. Returns false once it has converged. */
bool linear_fit_step(struct linear_fit *fit, double *loss);

/* Writes the fit into the model's weights, which take features that are not standardised. */
void linear_fit_finish(const struct linear_fit *fit);

#endif
