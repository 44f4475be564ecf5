/* A perception model, and its file: safetensors, with the schema and recipe as metadata. */
#ifndef WORKERS_PERCEPTION_MODEL_H
#define WORKERS_PERCEPTION_MODEL_H

#include "workers/perception/network.h"

enum { MODEL_FORMAT = 1 };

/* A numeric concept is centre + spread * the network's output. For a categorical one, and for
 * presence, the spread is the temperature of the softmax. */
struct model_scale {
    float centre, spread;
};

struct model {
    struct recipe recipe;
    struct backbone *backbone; /* NULL if the recipe has none */
    struct schema *schema;
    struct network network;
    float *weights;                                     /* the graph's block of parameters */
    struct model_scale scales[SCHEMA_MAX_CONCEPTS + 1]; /* each concept's, then that of presence */
    float *world;                                       /* see world.h */
};

/* Returns an untrained model that the caller owns. `most_objects` is as for network_build. */
struct model *model_create(const struct recipe *recipe, const struct schema *schema,
                           int most_objects, uint64_t seed, GError **error);
struct model *model_load(const char *path, GError **error);
void model_destroy(struct model *model); /* accepts NULL */

typedef struct model Model;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_destroy)

bool model_save(const struct model *model, const char *path, GError **error);

/* Copies the weights of `source`, whose network must be the same but for its heads and decoder.
 * Heads of another shape or schema are left as they are. */
bool model_adopt(struct model *model, const struct model *source, GError **error);

#endif
