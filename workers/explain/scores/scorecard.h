/* A scorecard: methods' measures and intervention curves, as `metrics.csv` and `intervention.csv`
 * hold them (docs/explain.md). */
#ifndef WORKERS_EXPLAIN_SCORES_SCORECARD_H
#define WORKERS_EXPLAIN_SCORES_SCORECARD_H

#include "workers/explain/cases/casebook.h"
#include "workers/explain/scores/curve.h"

#define SCORECARD_METRICS "metrics.csv"
#define SCORECARD_CURVES "intervention.csv"

struct scorecard {
    json_t *lines;   /* objects of `method`, `facts`, `split` and `metrics` */
    GString *curves; /* the text of intervention.csv */
};

struct scorecard scorecard_start(void);
void scorecard_clear(struct scorecard *card);

typedef struct scorecard Scorecard;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scorecard, scorecard_clear)

/* Lends the `metrics` of a line, which is added if it is new. */
json_t *scorecard_metrics(struct scorecard *card, const char *method, enum chain_source source,
                          enum dataset_part split);

/* These set members of `metrics`, leaving out any value that is not finite. */
void scorecard_set(json_t *metrics, const char *prefix, const char *name, double value);
void scorecard_set_scores(json_t *metrics, struct scores scores);

/* What all the corrections of a curve over `cases` cases achieve. */
void scorecard_set_corrections(json_t *metrics, const char *prefix, const GArray *curve,
                               size_t cases);

void scorecard_add_curve(struct scorecard *card, const char *method, enum protocol protocol,
                         const GArray *curve);

bool scorecard_write(const struct scorecard *card, const char *folder, GError **error);

#endif
