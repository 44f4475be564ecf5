/* Predicted facts with one kind of mistake put right, to see what that kind costs a rule. */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_SWAP_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_SWAP_H

#include "logic/facts.h"

/* Returns new facts in which the concept has its annotated value wherever there is one. */
struct facts *swap_concept(const struct facts *truth, const struct facts *predicted, int concept);

/* Returns new facts with just the annotated objects, all certainly present. Those that the model
 * saw, however faintly, keep its values; the others have their annotations. */
struct facts *swap_presence(const struct facts *truth, const struct facts *predicted);

#endif
