/* Scores the ratings that came back against a study's key.
 *
 * A or E earns 2 and B or D earns 1 on the side of the truth, and as much below zero on the other.
 */
#ifndef WORKERS_EXPLAIN_STUDY_TALLY_H
#define WORKERS_EXPLAIN_STUDY_TALLY_H

#include "workers/explain/cases/casebook.h"

/* A figure that needs more ratings or raters than there are is NaN. */
struct method_tally {
    int raters, ratings;
    int unrated;        /* items left blank on pages that came back */
    double mean;        /* over the ratings */
    double rater_error; /* the standard error across the raters' own means */
    double item_error;  /* the standard error across the ratings */
};

struct study_tally {
    int pages, returned;
    struct method_tally methods[CHAIN_METHODS];
};

/* `ratings` is a NULL-terminated list of files. A rating that comes twice counts once, and two that
 * disagree are bad input. */
bool study_tally_read(const char *key, char *const *ratings, struct study_tally *tally,
                      GError **error);

#endif
