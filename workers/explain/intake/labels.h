/* The class of each image of a data set, from a target concept or from rules. */
#ifndef WORKERS_EXPLAIN_INTAKE_LABELS_H
#define WORKERS_EXPLAIN_INTAKE_LABELS_H

#include "workers/data/dataset.h"
#include "workers/explain/options.h"

enum { LABEL_UNKNOWN = -1, LABEL_LEFT_OUT = -2 };

/* A zeroed one is empty. */
struct labels {
    GPtrArray *classes; /* NULL-terminated names, each of which some image has */
    int *of_image;      /* an image that fits none of several rules, or two, is left out */
    const char *target; /* the concept's name, owned by the data set, or NULL */
};

/* The caller clears `labels`, also after a failure. */
bool labels_read(struct labels *labels, const struct dataset *dataset,
                 const struct explain_request *request, GError **error);
void labels_clear(struct labels *labels);

#endif
