/* What goes on inside a model as it perceives: its latents, where its slots attend, and what its
 * decoder draws. They come from a second pass over the unmirrored image, on an engine of its own.
 *
 * Scenes and objects are numbered as in the facts that were last given to insides_add.
 */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_INSIDES_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_INSIDES_H

#include "logic/facts.h"
#include "workers/data/image.h"
#include "workers/nn/engine.h"
#include "workers/perception/model.h"

/* Latents are always kept. */
enum insides_extra { INSIDES_ATTENTION = 1 << 0, INSIDES_RECONSTRUCTION = 1 << 1 };

struct insides;

/* Borrows the model. */
struct insides *insides_create(const struct model *model, struct nn_options options,
                               unsigned extras, GError **error);
void insides_destroy(struct insides *insides); /* accepts NULL */

/* Looks at the images, given as to nn_set_images, of the last `count` scenes of `facts`. */
bool insides_add(struct insides *insides, const uint8_t *stored, const uint32_t *images,
                 size_t count, const struct facts *facts, GError **error);

int insides_slots(const struct insides *insides);

/* The slot that holds an object, or -1 for a faint one that only the mirror image showed. */
int insides_slot_of(const struct insides *insides, size_t scene, int object);

/* Linear heads have no latents of their own: all concepts of a scope share the heads' input. */
bool insides_share_latents(const struct insides *insides);
int insides_latent_width(const struct insides *insides, int concept);

/* `object` is ignored for a concept of the whole image. NULL if the object has no slot. */
const float *insides_latent(const struct insides *insides, int concept, size_t scene, int object);

/* Each size is zero if the model has no such thing, or it was not asked for. */
struct image_size insides_attention_size(const struct insides *insides);
struct image_size insides_reconstruction_size(const struct insides *insides);

/* Returns [height][width][slots] shares of the last round's attention, for the caller to free.
 * What a cell's shares lack of 1 went to the background. */
float *insides_attention(const struct insides *insides, size_t scene);

/* Returns [height][width][3] bytes, for the caller to free. */
uint8_t *insides_reconstruction(const struct insides *insides, size_t scene);

#endif
