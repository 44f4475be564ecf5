#include "workers/perception/observe.h"

#include <stdlib.h>
#include <string.h>

#include "workers/perception/augment.h"
#include "workers/perception/concepts.h"
#include "workers/perception/pairing.h"
#include "workers/perception/world.h"

enum { CHUNK = 256 }; /* images in one call of the engine */

#define FAINTEST 0.01f     /* slots with less presence than this hold no object */
#define SAME_OBJECT 0.035f /* the gate for pairing the objects of two views */

/* Writes the slots that hold something as object rows, whose concepts are still logits. */
static struct object_list read_slots(const struct model *model, const float *predictions,
                                     const float *anchors, bool mirrored, float *rows)
{
    const struct network *network = &model->network;
    const struct nn_heads *heads = &network->graph.heads;
    int count = 0;
    for (int slot = 0; slot < network->slots; slot++) {
        const float *predicted = predictions + slot * nn_target_width(heads);
        float *row = rows + count * model->schema->object_width;
        network_locate(network, predictions, anchors, slot, row);
        if (mirrored)
            row[OBJECT_X] = 1 - row[OBJECT_X];
        concepts_from_prediction(model, CONCEPT_OF_OBJECT, predicted, row);
        count += row[OBJECT_PRESENCE] >= FAINTEST;
    }
    return (struct object_list){rows, count};
}

/* Averages `other` into the `count` rows, which have room for both, and returns their new count.
 * An object that one view lacks has presence 0 there. */
static int combine(float *rows, int count, struct object_list other, int width)
{
    int partners[FACTS_MAX_OBJECTS];
    pairing_find(other, (struct object_list){rows, count}, width, 0, SAME_OBJECT, partners);
    for (int i = 0; i < other.count; i++) {
        const float *from = other.rows + i * width;
        if (partners[i] < 0) {
            memcpy(rows + count++ * width, from, sizeof(float) * width);
            continue;
        }
        float *to = rows + partners[i] * width;
        to[OBJECT_PRESENCE] += from[OBJECT_PRESENCE];
        float share = from[OBJECT_PRESENCE] / to[OBJECT_PRESENCE];
        for (int column = OBJECT_X; column < width; column++)
            to[column] += share * (from[column] - to[column]);
    }
    for (int i = 0; i < count; i++)
        rows[i * width + OBJECT_PRESENCE] /= 2;
    return count;
}

static void finish_object(const struct model *model, float *row)
{
    float presence[] = {logf(row[OBJECT_PRESENCE]), logf(MAX(1 - row[OBJECT_PRESENCE], 1e-7f))};
    concepts_soften(presence, 2, model->scales[model->schema->concept_count].spread);
    row[OBJECT_PRESENCE] = presence[0];
    concepts_finish(model, CONCEPT_OF_OBJECT, row);
    world_locate(model->schema, model->world, row);
}

static int likeliest_first(const void *a, const void *b)
{
    float p = ((const float *)a)[OBJECT_PRESENCE], q = ((const float *)b)[OBJECT_PRESENCE];
    return (p < q) - (p > q);
}

enum { OUTPUT_PREDICTIONS, OUTPUT_ANCHORS, OUTPUT_WHOLE, OUTPUTS };

/* The network's outputs for a chunk of images, whose views are consecutive. */
struct chunk {
    int views;
    float *values[OUTPUTS]; /* NULL for a tensor that the network lacks */
    size_t sizes[OUTPUTS];  /* of one view */
    float *rows;            /* room for three views' slots */
};

static float *output_of(const struct chunk *chunk, int output, size_t view)
{
    return chunk->values[output] ? chunk->values[output] + view * chunk->sizes[output] : NULL;
}

/* Leaves the objects in chunk->rows and returns their number. */
static int find_objects(const struct model *model, const struct chunk *chunk, size_t view)
{
    int slots = model->network.slots, width = model->schema->object_width;
    float *rows = memset(chunk->rows, 0, sizeof(float) * 3 * slots * width);
    int count = read_slots(model, output_of(chunk, OUTPUT_PREDICTIONS, view),
                           output_of(chunk, OUTPUT_ANCHORS, view), false, rows)
                    .count;
    if (chunk->views > 1) {
        struct object_list mirrored =
            read_slots(model, output_of(chunk, OUTPUT_PREDICTIONS, view + 1),
                       output_of(chunk, OUTPUT_ANCHORS, view + 1), true, rows + 2 * slots * width);
        count = combine(rows, count, mirrored, width);
    }
    qsort(rows, count, sizeof(float) * width, likeliest_first);
    count = MIN(count, slots);
    for (int i = 0; i < count; i++)
        finish_object(model, rows + i * width);
    return count;
}

static void add_scene(const struct model *model, const struct chunk *chunk, size_t view,
                      struct facts *facts)
{
    int count = chunk->values[OUTPUT_PREDICTIONS] ? find_objects(model, chunk, view) : 0;
    size_t scene = facts_add_scene(facts, count);
    memcpy(facts_object(facts, scene, 0), chunk->rows,
           sizeof(float) * count * model->schema->object_width);
    float *whole = output_of(chunk, OUTPUT_WHOLE, view);
    for (size_t i = 0; whole && chunk->views > 1 && i < chunk->sizes[OUTPUT_WHOLE]; i++)
        whole[i] = (whole[i] + whole[i + chunk->sizes[OUTPUT_WHOLE]]) / 2;
    if (whole)
        concepts_from_prediction(model, CONCEPT_OF_IMAGE, whole, facts_image(facts, scene));
    concepts_finish(model, CONCEPT_OF_IMAGE, facts_image(facts, scene));
}

bool observe(struct nn_engine *engine, const struct model *model, const uint32_t *images,
             size_t count, struct facts *facts, GError **error)
{
    const struct network *network = &model->network;
    const int tensors[OUTPUTS] = {network->predictions, network->anchors, network->whole};
    g_autofree float *rows = g_new(float, 3 * network->slots * model->schema->object_width);
    struct chunk chunk = {model->recipe.mirror && !model->backbone ? model->recipe.views : 1,
                          .rows = rows};
    size_t room = MIN(count, CHUNK) * chunk.views;
    g_autofree struct nn_sample *samples = g_new(struct nn_sample, room);
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(g_free);
    struct nn_output outputs[OUTPUTS];
    for (int i = 0; i < OUTPUTS; i++)
        if (tensors[i] != NN_NONE) {
            chunk.sizes[i] = nn_size(network->graph.tensors[tensors[i]].shape);
            chunk.values[i] = g_malloc_n(room, sizeof(float) * chunk.sizes[i]);
            outputs[buffers->len] = (struct nn_output){tensors[i], chunk.values[i]};
            g_ptr_array_add(buffers, chunk.values[i]);
        }
    for (size_t first = 0; first < count; first += CHUNK) {
        size_t taken = MIN(count - first, CHUNK) * chunk.views;
        for (size_t i = 0; i < taken; i++) {
            size_t place = first + i / chunk.views;
            samples[i] = augment_none(&model->recipe, images ? images[place] : (uint32_t)place,
                                      i % chunk.views);
        }
        if (!nn_infer(engine, samples, taken, outputs, (int)buffers->len, error))
            return false;
        for (size_t view = 0; view < taken; view += chunk.views)
            add_scene(model, &chunk, view, facts);
    }
    return true;
}
