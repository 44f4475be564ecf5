/* A perception model, and its file: safetensors, with the schema and recipe as metadata. */
#ifndef WORKERS_PERCEPTION_MODEL_H
#define WORKERS_PERCEPTION_MODEL_H

#include "workers/perception/network.h"

enum { MODEL_FORMAT = 1 };

struct model {
    struct recipe recipe;
    struct schema *schema;
    struct network network;
    float *weights; /* the graph's block of parameters */
    float temperatures[NN_MAX_HEADS];
    float *world; /* see world.h */
};

/* Returns an untrained model that the caller owns. */
struct model *model_create(const struct recipe *recipe, const struct schema *schema, uint64_t seed,
                           GError **error);
struct model *model_load(const char *path, GError **error);
void model_destroy(struct model *model); /* accepts NULL */

typedef struct model Model;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_destroy)

bool model_save(const struct model *model, const char *path, GError **error);

/* Copies the weights of `source`, whose network must be the same but for its decoder. With
 * another schema the heads are left as they are. */
bool model_adopt(struct model *model, const struct model *source, GError **error);

#endif
