/* The narrator: the small model that goes from an image's features to a chain and a diagnosis.
 *
 * Probes sight the image. The rules' scores on those beliefs, mixed with the image's direct
 * evidence, give a class to argue for. Statements are then made one at a time (steps.h) until they
 * suffice or the budget is spent, and the diagnosis is drawn with them taken as true. If the
 * class's own statements run out, the next is about the concept on which the diagnosis hangs most.
 *
 * What a person has checked replaces the beliefs and opens the chain. The narrator continues it
 * until it also suffices under this image's beliefs, so that a doubt which could overturn the
 * diagnosis is put before that person and not left unsaid.
 */
#ifndef WORKERS_EXPLAIN_NARRATOR_NARRATOR_H
#define WORKERS_EXPLAIN_NARRATOR_NARRATOR_H

#include "workers/explain/narrator/probes.h"
#include "workers/explain/narrator/steps.h"
#include "workers/explain/rules/budget.h"

/* A class's score is rules * its score by the rules + image * its direct evidence + its bias. */
struct mix {
    float rules, image, lean;
    float bias[LEXICON_MAX_CLASSES];
};

struct narrator {
    struct probe_set *probes;
    struct steps *steps;
    /* For beliefs as sighted, and for concepts that are all checked. Others lie in between. */
    struct mix mixes[2];
};

/* Takes `probes`. `sightings` has a row for each of the lesson's, and `chains` a teaching chain for
 * each case. */
struct narrator *narrator_learn(const struct lesson *lesson, const struct rules *rules,
                                struct probe_set *probes, const float *sightings,
                                const struct chain *chains, uint64_t seed);
void narrator_destroy(struct narrator *narrator); /* accepts NULL */

/* `checked` holds the statements that a person has confirmed or corrected, and may be empty. The
 * result has them, and at most the budget's number of others. */
struct chain narrator_tell(const struct narrator *narrator, const struct rules *rules,
                           struct budget budget, const float *sighting,
                           const struct chain *checked);

#endif
