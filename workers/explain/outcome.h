/* What an experiment has found, and the folder that it becomes (docs/explain.md). */
#ifndef WORKERS_EXPLAIN_OUTCOME_H
#define WORKERS_EXPLAIN_OUTCOME_H

#include "workers/explain/cases/casebook.h"
#include "workers/explain/explainer.h"
#include "workers/explain/scores/intervention.h"
#include "workers/explain/scores/scorecard.h"

#define OUTCOME_SIGHTINGS "sightings.safetensors"

/* It owns all its parts. */
struct explain_outcome {
    struct casebook *casebook;
    struct explainer *explainer;
    struct scorecard card;
    float *sightings; /* a row for each case, or NULL */
    GArray *labelled[DATASET_PARTS];
    int threads; /* that work on it */
};

/* Takes the casebook and the explainer. */
struct explain_outcome *outcome_create(struct casebook *casebook, struct explainer *explainer,
                                       int threads);
void outcome_destroy(struct explain_outcome *outcome); /* accepts NULL */

typedef struct explain_outcome Outcome;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_destroy)

/* Each scores a method on the validation and test cases. Chains whose concepts have no annotations
 * to be checked against are not `checkable`. */
void outcome_score_chains(struct explain_outcome *outcome, enum chain_source source,
                          enum chain_method method, bool checkable);

/* `chains` (may be NULL) are what a bottleneck model holds of every concept. */
void outcome_score_baseline(struct explain_outcome *outcome, const char *method,
                            const int *diagnoses, const struct chain *chains);

/* Adds both curves of a method that has been scored on predicted facts. */
void outcome_intervene(struct explain_outcome *outcome, const char *method, struct subject subject);

/* Refuses a folder in which an outcome would replace files that are not an earlier outcome's. */
bool outcome_check_folder(const char *folder, GError **error);

/* `perception` is the model file to copy there, or empty. */
bool outcome_write(const struct explain_outcome *outcome, const char *folder,
                   const char *perception, GError **error);

#endif
