/* From a data set to cases. Opening checks all that can be checked quickly; making the cases may
 * run perception. */
#ifndef WORKERS_EXPLAIN_INTAKE_INTAKE_H
#define WORKERS_EXPLAIN_INTAKE_INTAKE_H

#include "workers/explain/cases/cases.h"
#include "workers/explain/intake/labels.h"

struct intake {
    const struct explain_request *request; /* borrowed */
    struct dataset *dataset;
    struct labels labels;
    int positive;
    GArray *images; /* uint32_t: the image of each case */
    int8_t *parts;  /* of each image */
};

struct intake *intake_open(const struct explain_request *request, GError **error);
void intake_destroy(struct intake *intake); /* accepts NULL */

typedef struct intake Intake;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_destroy)

/* Changes whenever the cases would, unless that is by perception. */
struct hash intake_hash(const struct intake *intake);

/* Also gives the meanings of the concepts, for the caller to release. */
struct cases *intake_cases(const struct intake *intake, json_t **meanings, GError **error);

#endif
