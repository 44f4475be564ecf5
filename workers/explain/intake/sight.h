/* What a model gets to see of a case in place of its concepts: a row of features, from its image
 * or, for trying out corrections without images, from its concepts with some made wrong. */
#ifndef WORKERS_EXPLAIN_INTAKE_SIGHT_H
#define WORKERS_EXPLAIN_INTAKE_SIGHT_H

#include "workers/backbones/backbone.h"
#include "workers/explain/intake/intake.h"

/* Gives the name of the backbone that the request calls for, for the caller to free, or NULL if it
 * calls for none. Settings that contradict each other or the data are bad input. */
bool sight_choose_backbone(const struct intake *intake, char **name, GError **error);

/* An image's features are the backbone's global vector, then each channel's peak over its map. */
size_t sight_width(const struct backbone *backbone);

/* Each of these returns a row for each case, for the caller to free. */
float *sight_of_images(const struct intake *intake, struct backbone *backbone, GError **error);

/* A row is as wide as the lexicon. Each group, and each concept outside one, is replaced with
 * probability `share` by another of its values. */
float *sight_of_corruption(const struct cases *cases, double share, uint64_t seed);

/* Writes the features of one file. The backbone must have been started. */
bool sight_of_file(struct backbone *backbone, const char *path, float *features, GError **error);

#endif
