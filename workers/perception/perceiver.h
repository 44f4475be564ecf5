/* Facts from images, with a trained model. */
#ifndef WORKERS_PERCEPTION_PERCEIVER_H
#define WORKERS_PERCEPTION_PERCEIVER_H

#include "logic/facts.h"
#include "workers/data/dataset.h"
#include "workers/nn/device.h"
#include "workers/perception/diagnostics/insides.h"

struct perceiver;

struct perceiver *perceiver_open(const char *model_path, enum nn_device device, int threads,
                                 GError **error);
void perceiver_destroy(struct perceiver *perceiver); /* accepts NULL */

typedef struct perceiver Perceiver;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Perceiver, perceiver_destroy)

const struct schema *perceiver_schema(const struct perceiver *perceiver);
struct image_size perceiver_size(const struct perceiver *perceiver);

/* Where perceiver_run_dataset keeps a backbone's features, in place of the user's cache folder. */
void perceiver_use_cache(struct perceiver *perceiver, const char *folder);

/* From now on, also keeps the insides of the scenes in the facts that a run last added to. The
 * perceiver owns them. `extras` are of enum insides_extra. */
const struct insides *perceiver_look_inside(struct perceiver *perceiver, unsigned extras,
                                            GError **error);

/* Appends to `facts` a scene for each of `count` images of perceiver_size, held back to back in
 * `rgb`. An image's facts do not depend on the others in the call. */
bool perceiver_run(struct perceiver *perceiver, const uint8_t *rgb, size_t count,
                   struct facts *facts, GError **error);

/* The same for listed images of a data set, which are decoded or rendered on the way. */
bool perceiver_run_dataset(struct perceiver *perceiver, const struct dataset *dataset,
                           const uint32_t *images, size_t count, struct facts *facts,
                           GError **error);

/* Receives the facts of paths[0] to paths[facts->scene_count - 1], and those files' own sizes. */
typedef bool perceiver_sink(void *context, char *const *paths, const struct image_size *sizes,
                            const struct facts *facts, GError **error);

/* Decodes and perceives image files, handing them to `sink` in order, a batch at a time. */
bool perceiver_run_files(struct perceiver *perceiver, char *const *paths, size_t count,
                         perceiver_sink *sink, void *context, GError **error);

#endif
