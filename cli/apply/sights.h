/* What models have seen in a list of image files, so that a model looks only once however many of a
 * run's rules use it. */
#ifndef CLI_APPLY_SIGHTS_H
#define CLI_APPLY_SIGHTS_H

#include "workers/perception/perceiver.h"

struct sights;

/* Borrows the files. */
struct sights *sights_create(const GPtrArray *files);
void sights_destroy(struct sights *sights);

typedef struct sights Sights;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sights, sights_destroy)

/* Hands a model's facts about all the files to `sink`: as they come the first time, and from memory
 * after that. */
bool sights_show(struct sights *sights, const char *model_path, perceiver_sink *sink, void *context,
                 GError **error);

#endif
