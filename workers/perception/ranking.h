/* How well a score separates two classes. */
#ifndef WORKERS_PERCEPTION_RANKING_H
#define WORKERS_PERCEPTION_RANKING_H

#include <stdbool.h>
#include <stddef.h>

struct ranked {
    float score;
    bool positive;
};

/* The area under the ROC curve, with ties counted half; NaN without both classes. Sorts `cases`. */
double ranking_auroc(struct ranked *cases, size_t count);

#endif
