/* Multinomial logistic regression with an elastic net, by coordinate descent.
 *
 * Columns may be added and dropped between solves, and each solve starts from the last, which is
 * what lets rule induction work through all pairs of concepts with a few hundred at a time.
 */
#ifndef WORKERS_EXPLAIN_RULES_REGRESSION_H
#define WORKERS_EXPLAIN_RULES_REGRESSION_H

#include "workers/explain/rules/lesson.h"

struct regression_column {
    float *values;  /* one for each row of the lesson */
    float *weights; /* one for each class */
    float price;    /* its share of the L1 penalty */
};

/* With two classes, the first one's weights stay 0. */
struct regression {
    const struct lesson *lesson;
    GArray *columns;
    float *bias;
    float *scores;  /* [lesson->count][classes]; only the training rows are fitted */
    double *totals; /* for each training row, the sum of the exponentials of its scores */
};

struct penalty {
    float l1, l2; /* against the sum of the losses, not their mean */
};

/* Borrows the lesson. */
struct regression *regression_create(const struct lesson *lesson);
void regression_destroy(struct regression *regression); /* accepts NULL */

typedef struct regression Regression;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Regression, regression_destroy)

static inline struct regression_column *regression_column(const struct regression *regression,
                                                          unsigned index)
{
    return &g_array_index(regression->columns, struct regression_column, index);
}

/* Appends a column with no weight, and returns its values for the caller to fill. */
float *regression_add(struct regression *regression, float price);

bool regression_uses(const struct regression *regression, unsigned index);

/* Removes a column that is not used; the last takes its place. */
void regression_drop(struct regression *regression, unsigned index);

void regression_solve(struct regression *regression, struct penalty penalty);

/* The first class that has weights. */
int regression_first_class(const struct regression *regression);

/* For each training row, whether it is of this class less the probability that it is. */
void regression_residuals(const struct regression *regression, int label, float *residuals);

#endif
