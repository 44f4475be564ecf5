/* Linear probes on an image's features: one for each concept and one for each class.
 *
 * What they make of an image is a sighting: beliefs in the concepts, followed by the logarithm of
 * each class's probability from the image directly, which is the black box's answer.
 */
#ifndef WORKERS_EXPLAIN_NARRATOR_PROBES_H
#define WORKERS_EXPLAIN_NARRATOR_PROBES_H

#include "workers/explain/rules/lesson.h"

static inline size_t sighting_width(const struct lexicon *lexicon)
{
    return (size_t)lexicon->count + (size_t)lexicon->class_count;
}

struct probe_set {
    const struct lexicon *lexicon;
    size_t width;   /* of the features */
    float *scaling; /* [2][width]: each feature's mean, then one over its deviation */
    float *weights; /* [sighting_width][width + 1], on standardised features; the bias is last */
};

/* All zero. Borrows the lexicon. */
struct probe_set *probes_create(const struct lexicon *lexicon, size_t width);
struct probe_set *probes_copy(const struct probe_set *probes);
void probes_destroy(struct probe_set *probes); /* accepts NULL */

typedef struct probe_set Probes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probes, probes_destroy)

static inline float *probes_weights(const struct probe_set *probes, size_t probe)
{
    return probes->weights + probe * (probes->width + 1);
}

/* `features` has a row for each of the lesson's, and is standardised in place. `sightings` gets as
 * many, those of training cases from probes that did not see the case. */
struct probe_set *probes_fit(const struct lesson *lesson, float *features, size_t width,
                             float *sightings);

void probes_standardise(const struct probe_set *probes, float *features);

/* One probe's logit. This and the next take standardised features. */
float probes_logit(const struct probe_set *probes, size_t probe, const float *features);
void probes_sight(const struct probe_set *probes, const float *features, float *sighting);

#endif
