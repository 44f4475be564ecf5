/* Which values are taken for which, and whether the probabilities can be believed. */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_CONFUSION_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_CONFUSION_H

#include "logic/facts.h"

/* Returns a new array with the confusion matrix and calibration bins of each categorical concept,
 * and of presence (docs/formats.md). */
json_t *confusion_of_concepts(const struct facts *truth, const struct facts *predicted);

#endif
