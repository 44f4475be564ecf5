/* The lines that `apply` prints, as columns or as JSON. */
#ifndef CLI_APPLY_VERDICTS_H
#define CLI_APPLY_VERDICTS_H

#include "cli/apply/likeliest.h"
#include "workers/data/image.h"

struct judge {
    const struct theory *theory;
    bool as_json;
    const char *model; /* that perceives for it, or NULL */
    const char *name;  /* of a run's rule, or NULL */
    bool needed[SCHEMA_MAX_CONCEPTS];
    struct likeliest *likeliest; /* if the rule is one of several classes */
    size_t judged;
};

/* A perceiver's sink, whose context is a judge. `sizes` is NULL for facts that are in pixels
 * already. */
bool verdicts_print(void *context, char *const *paths, const struct image_size *sizes,
                    const struct facts *facts, GError **error);

/* A line for each file, with the likeliest of so many classes. */
bool verdicts_print_classes(const struct likeliest *likeliest, const GPtrArray *files,
                            guint classes, bool as_json, GError **error);

#endif
