/* How good predicted facts are, measured against annotations of the same images. */
#ifndef WORKERS_PERCEPTION_SCORE_H
#define WORKERS_PERCEPTION_SCORE_H

#include "logic/facts.h"

/* Returns a new object from metric names ("accuracy.color", "detection_f1" and so on) to numbers.
 * docs/perception.md defines them. */
json_t *score_perception(const struct facts *truth, const struct facts *predicted);

#endif
