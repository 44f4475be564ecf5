/* The design of a blinded study: which rationales each rater sees, and in what order. */
#ifndef WORKERS_EXPLAIN_STUDY_DESIGN_H
#define WORKERS_EXPLAIN_STUDY_DESIGN_H

#include "workers/explain/cases/casebook.h"

struct study_design {
    int target; /* the class that the letter E stands for; A stands for all the others */
    int raters, cases;
    uint64_t seed;
};

/* One method's teaching chain for one case. */
struct study_item {
    uint32_t index;
    enum chain_method method;
};

/* Returns a rater's items (struct study_item): every method's chain for each of `cases` training
 * cases, half of them of the target class and each half spread over the lengths of NeRD's chains.
 * Two items of one case are never neighbours. */
GArray *study_design_draw(const struct study_design *design, const struct casebook *casebook,
                          int rater, GError **error);

#endif
