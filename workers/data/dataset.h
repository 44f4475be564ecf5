/* A data set: a numbered list of images with their annotations, read from disk or rendered. */
#ifndef WORKERS_DATA_DATASET_H
#define WORKERS_DATA_DATASET_H

#include "base/hash.h"
#include "logic/facts.h"

struct dataset;

/* Recognises a folder or file as its publisher ships it, and checks that its images are whole.
 * "rendered:N" and "rendered:N:SEED" name N CLEVR look-alikes, drawn when they are needed. */
struct dataset *dataset_open(const char *path, GError **error);
void dataset_destroy(struct dataset *dataset); /* accepts NULL */

typedef struct dataset Dataset;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_destroy)

/* One scene for each image, owned by the data set. */
const struct facts *dataset_truth(const struct dataset *dataset);

/* False for an image whose objects are not annotated, which can serve only unlabelled. */
bool dataset_is_annotated(const struct dataset *dataset, size_t image);

/* Changes whenever an image or an annotation does. */
struct hash dataset_hash(const struct dataset *dataset);

/* Writes one image as [height][width][3] bytes of RGB. Thread-safe. */
bool dataset_read(const struct dataset *dataset, size_t image, int width, int height, uint8_t *rgb,
                  GError **error);

#endif
