#include "workers/perception/observe.h"

#include <stdlib.h>
#include <string.h>

#include "workers/nn/ops/pick.h"
#include "workers/perception/augment.h"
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
        row[OBJECT_PRESENCE] = team_sigmoid(predicted[NN_HEAD_PRESENCE * heads->stride]);
        for (int axis = 0; axis < 2; axis++) {
            float origin = anchors ? anchors[slot * ANCHOR_COLUMNS + axis] : 0.5f;
            row[OBJECT_X + axis] = origin + predicted[axis] / network->cells[axis];
        }
        if (mirrored)
            row[OBJECT_X] = 1 - row[OBJECT_X];
        for (int head = NN_HEAD_FIRST_CONCEPT; head < heads->count; head++)
            memcpy(row + model->schema->concepts[network->concepts[head]].column,
                   predicted + head * heads->stride, sizeof(float) * heads->widths[head]);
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

static void soften(float *logits, int count, float temperature)
{
    float top = logits[0], sum = 0;
    for (int i = 1; i < count; i++)
        top = MAX(top, logits[i]);
    for (int i = 0; i < count; i++)
        sum += logits[i] = expf((logits[i] - top) / temperature);
    for (int i = 0; i < count; i++)
        logits[i] /= sum;
}

static void finish_object(const struct model *model, float *row)
{
    const struct nn_heads *heads = &model->network.graph.heads;
    float presence[] = {logf(row[OBJECT_PRESENCE]), logf(MAX(1 - row[OBJECT_PRESENCE], 1e-7f))};
    soften(presence, 2, model->temperatures[NN_HEAD_PRESENCE]);
    row[OBJECT_PRESENCE] = presence[0];
    for (int head = NN_HEAD_FIRST_CONCEPT; head < heads->count; head++)
        soften(row + model->schema->concepts[model->network.concepts[head]].column,
               heads->widths[head], model->temperatures[head]);
    world_locate(model->schema, model->world, row);
}

static int likeliest_first(const void *a, const void *b)
{
    float p = ((const float *)a)[OBJECT_PRESENCE], q = ((const float *)b)[OBJECT_PRESENCE];
    return (p < q) - (p > q);
}

/* `rows` has room for three views' slots. */
static void add_scene(const struct model *model, const float *predictions, const float *anchors,
                      int views, float *rows, struct facts *facts)
{
    int slots = model->network.slots, width = model->schema->object_width;
    memset(rows, 0, sizeof(float) * 3 * slots * width);
    int count = read_slots(model, predictions, anchors, false, rows).count;
    if (views > 1) {
        predictions += slots * nn_target_width(&model->network.graph.heads);
        anchors = anchors ? anchors + slots * ANCHOR_COLUMNS : NULL;
        count =
            combine(rows, count,
                    read_slots(model, predictions, anchors, true, rows + 2 * slots * width), width);
    }
    qsort(rows, count, sizeof(float) * width, likeliest_first);
    count = MIN(count, slots);
    for (int i = 0; i < count; i++)
        finish_object(model, rows + i * width);
    size_t scene = facts_add_scene(facts, count);
    memcpy(facts_object(facts, scene, 0), rows, sizeof(float) * count * width);
}

bool observe(struct nn_engine *engine, const struct model *model, const uint32_t *images,
             size_t count, struct facts *facts, GError **error)
{
    const struct network *network = &model->network;
    int views = model->recipe.mirror ? model->recipe.views : 1;
    bool anchored = network->anchors != NN_NONE;
    size_t room = MIN(count, CHUNK) * views;
    size_t prediction_size = (size_t)network->slots * nn_target_width(&network->graph.heads);
    size_t anchor_size = (size_t)network->slots * ANCHOR_COLUMNS;
    g_autofree struct nn_sample *samples = g_new(struct nn_sample, room);
    g_autofree float *predictions = g_new(float, room *prediction_size);
    g_autofree float *anchors = g_new(float, room *anchor_size);
    g_autofree float *rows = g_new(float, 3 * network->slots * model->schema->object_width);
    const struct nn_output outputs[] = {{network->predictions, predictions},
                                        {network->anchors, anchors}};
    for (size_t first = 0; first < count; first += CHUNK) {
        size_t taken = MIN(count - first, CHUNK) * views;
        for (size_t i = 0; i < taken; i++) {
            size_t place = first + i / views;
            samples[i] =
                augment_none(&model->recipe, images ? images[place] : (uint32_t)place, i % views);
        }
        if (!nn_infer(engine, samples, taken, outputs, anchored ? 2 : 1, error))
            return false;
        for (size_t i = 0; i < taken; i += views)
            add_scene(model, predictions + i * prediction_size,
                      anchored ? anchors + i * anchor_size : NULL, views, rows, facts);
    }
    return true;
}
