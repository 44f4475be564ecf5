/* A data set: a numbered list of images with their annotations, read from disk or rendered. */
#ifndef WORKERS_DATA_DATASET_H
#define WORKERS_DATA_DATASET_H

#include "base/hash.h"
#include "logic/facts.h"
#include "workers/data/image.h"

enum { DATASET_MAX_IMAGES = 10 * 1000 * 1000 };

/* The publisher's own division. */
enum dataset_part { DATASET_TRAIN, DATASET_VAL, DATASET_TEST, DATASET_PARTS };

extern const char *const dataset_part_names[]; /* NULL-terminated */

struct dataset;

/* Recognises a folder or file as its publisher ships it, and checks that its images are whole.
 * "rendered:N" and "rendered:N:SEED" name N CLEVR look-alikes, drawn when they are needed, which
 * are followed by 1,000 more for validation. */
struct dataset *dataset_open(const char *path, GError **error);
void dataset_destroy(struct dataset *dataset); /* accepts NULL */

typedef struct dataset Dataset;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_destroy)

/* Returns a data set of the listed images, in that order. */
struct dataset *dataset_select(const struct dataset *dataset, const uint32_t *images, size_t count);

/* Returns the same images with their facts under another schema (see recast_facts). The two share
 * their pixel cache. */
struct dataset *dataset_recast(const struct dataset *dataset, const struct schema *schema);

/* Returns another reference to the same data set, to be destroyed like the first. */
struct dataset *dataset_share(const struct dataset *dataset);

/* One scene for each image, owned by the data set. */
const struct facts *dataset_truth(const struct dataset *dataset);

/* Whether the image has any label at all. Single concepts may still be unknown. */
bool dataset_is_annotated(const struct dataset *dataset, size_t image);

/* Whether its objects are annotated. If not, its scene is empty although the image may not be. */
bool dataset_has_objects(const struct dataset *dataset, size_t image);

enum dataset_part dataset_part(const struct dataset *dataset, size_t image);

/* False for annotations without images, of which dataset_read reads nothing. */
bool dataset_has_images(const struct dataset *dataset);
bool dataset_need_images(const struct dataset *dataset, GError **error); /* or else bad input */

/* The image's file, or NULL if it has none. */
const char *dataset_file(const struct dataset *dataset, size_t image);

/* What the publisher calls the case that the image shows, or NULL. */
const char *dataset_name(const struct dataset *dataset, size_t image);

/* For people: the name of the layout, and remarks on what was left out (NULL-terminated). */
const char *dataset_layout(const struct dataset *dataset);
const char *const *dataset_notes(const struct dataset *dataset);

/* The column that puts images into groups, such as lesion_id, or NULL. */
const char *dataset_grouping(const struct dataset *dataset);

/* The concept that the publisher means as a task's label rather than a thing to see, or NULL. */
const char *dataset_usual_target(const struct dataset *dataset);

/* How many images to train on unless told otherwise: SIZE_MAX, except for a huge regular grid. */
size_t dataset_usual_pool(const struct dataset *dataset);

/* The size of the first image; zero without images. */
struct image_size dataset_image_size(const struct dataset *dataset);

/* Each changes whenever an image or an annotation does, and not when the files move. */
struct hash dataset_hash(const struct dataset *dataset);
uint64_t dataset_digest(const struct dataset *dataset, size_t image);

/* Writes one image as [height][width][3] bytes of RGB. Thread-safe. */
bool dataset_read(const struct dataset *dataset, size_t image, int width, int height, uint8_t *rgb,
                  GError **error);

#endif
