#include "workers/perception/augment.h"

#include <string.h>

#include "workers/perception/concepts.h"

/* Resampling blurs, and images are perceived unblurred, so this share of the views is only moved
 * by whole pixels. */
#define SHARP_SHARE 0.25f

#define STRETCH 0.25f    /* the change of aspect ratio, as a share of `zoom` */
#define PATCH_SIDE 0.14f /* the most, as a share of the width */
#define PATCH_GAP 0.03f  /* likewise, between a patch and its object's centre */
#define EDGE 0.01f       /* an object whose centre is this near the edge may be unrecognisable */
#define OUTSIDE 0.06f    /* and one this far outside may still show */

struct nn_sample augment_none(const struct recipe *recipe, uint32_t image, bool mirrored)
{
    struct nn_sample sample = {.image = image, .scale = {mirrored ? -1 : 1, 1}};
    sample.shift[0] = mirrored ? (float)(recipe->width - 1) : 0;
    for (int c = 0; c < 3; c++) {
        sample.gain[c] = NETWORK_GAIN;
        sample.offset[c] = -NETWORK_GREY * NETWORK_GAIN;
    }
    return sample;
}

static float jitter(struct rng *rng, double most)
{
    return rng_between(rng, -(float)most, (float)most);
}

static void draw_geometry(const struct recipe *recipe, struct rng *rng, struct nn_sample *sample)
{
    bool sharp = rng_uniform(rng) < SHARP_SHARE || recipe->zoom == 0;
    float zoom = jitter(rng, recipe->zoom);
    const int extents[] = {recipe->width, recipe->height};
    for (int axis = 0; axis < 2; axis++) {
        float scale = sharp ? 1 : expf(zoom + jitter(rng, STRETCH * recipe->zoom));
        if (axis == 0 && recipe->mirror && rng_below(rng, 2))
            scale = -scale;
        float middle = (float)(extents[axis] - 1) / 2;
        float shift = middle * (1 - scale) + jitter(rng, recipe->shift) * (float)extents[axis];
        sample->scale[axis] = scale;
        sample->shift[axis] = sharp ? roundf(shift) : shift;
    }
}

static void draw_colours(const struct recipe *recipe, struct rng *rng, struct nn_sample *sample)
{
    float brightness = expf(jitter(rng, recipe->brightness));
    float contrast = expf(jitter(rng, recipe->brightness / 2));
    for (int c = 0; c < 3; c++) {
        sample->gain[c] *= contrast * brightness * expf(jitter(rng, recipe->tint));
        sample->offset[c] *= contrast;
    }
}

/* Where a stored image's point, given as fractions, falls in the view, in pixels. */
static float view_place(const struct nn_sample *sample, int axis, float fraction, int extent)
{
    return (fraction * (float)extent - 0.5f - sample->shift[axis]) / sample->scale[axis] + 0.5f;
}

/* A patch hides one side of an object, stopping short of its centre. Most mistakes are made on
 * partly hidden objects, and this makes many more of those whose concepts are known. */
static struct nn_patch draw_patch(const struct recipe *recipe, const struct nn_sample *sample,
                                  const float *object, struct rng *rng)
{
    const int extents[] = {recipe->width, recipe->height};
    int across = (int)rng_below(rng, 2), low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        float centre = view_place(sample, axis, object[OBJECT_X + axis], extents[axis]);
        float side = rng_between(rng, PATCH_SIDE / 3, PATCH_SIDE) * (float)recipe->width;
        float gap = 0.5f + rng_between(rng, 0, PATCH_GAP) * (float)recipe->width;
        float start = axis != across      ? centre - side * rng_uniform(rng)
                      : rng_below(rng, 2) ? centre + gap
                                          : centre - gap - side;
        low[axis] = CLAMP((int)roundf(start), 0, extents[axis]);
        high[axis] = CLAMP((int)roundf(start + side), 0, extents[axis]);
    }
    struct nn_patch patch = {low[0], low[1], high[0], high[1], {0}};
    for (int c = 0; c < 3; c++)
        patch.colour[c] = (rng_between(rng, 20, 180) - NETWORK_GREY) * NETWORK_GAIN;
    return patch;
}

static void draw_patches(const struct model *model, struct object_list objects, struct rng *rng,
                         struct nn_sample *sample)
{
    uint32_t present[FACTS_MAX_OBJECTS], count = 0;
    for (int i = 0; i < objects.count; i++)
        if (objects.rows[i * model->schema->object_width + OBJECT_PRESENCE] == 1)
            present[count++] = i;
    rng_shuffle(rng, present, count);
    uint32_t wanted = rng_below(rng, model->recipe.patches + 1);
    for (uint32_t i = 0; i < MIN(wanted, count); i++)
        sample->patches[sample->patch_count++] = draw_patch(
            &model->recipe, sample, objects.rows + present[i] * model->schema->object_width, rng);
}

struct nn_sample augment_draw(const struct model *model, uint32_t image, struct object_list objects,
                              struct rng *rng)
{
    const struct recipe *recipe = &model->recipe;
    struct nn_sample sample = augment_none(recipe, image, false);
    sample.key = rng_next(rng);
    if (*recipe->backbone) /* stored features cannot be moved */
        return sample;
    draw_geometry(recipe, rng, &sample);
    draw_colours(recipe, rng, &sample);
    draw_patches(model, objects, rng, &sample);
    return sample;
}

static bool is_painted_over(const struct nn_sample *sample, float x, float y)
{
    for (const struct nn_patch *p = sample->patches; p < sample->patches + sample->patch_count; p++)
        if (x >= (float)p->left && x < (float)p->right && y >= (float)p->top &&
            y < (float)p->bottom)
            return true;
    return false;
}

void augment_targets(const struct model *model, struct object_list objects,
                     struct nn_sample *sample, float *targets)
{
    const struct nn_graph *graph = &model->network.graph;
    const struct nn_heads *heads = &graph->heads;
    const float extents[] = {(float)graph->image_width, (float)graph->image_height};
    sample->target_count = 0;
    for (int i = 0; i < objects.count && sample->target_count < graph->max_targets; i++) {
        const float *row = objects.rows + i * model->schema->object_width;
        float *target = targets + sample->target_count * nn_target_width(heads), inside = 1;
        memset(target, 0, sizeof(float) * nn_target_width(heads));
        for (int axis = 0; axis < 2; axis++) {
            float at =
                view_place(sample, axis, row[OBJECT_X + axis], (int)extents[axis]) / extents[axis];
            target[axis] = at;
            inside = MIN(inside, MIN(at, 1 - at));
        }
        if (row[OBJECT_PRESENCE] == 0 || inside < -OUTSIDE)
            continue;
        bool hidden = is_painted_over(sample, target[0] * extents[0], target[1] * extents[1]);
        target[NN_HEAD_PRESENCE * heads->stride] =
            row[OBJECT_PRESENCE] == 1 && inside > EDGE && !hidden;
        concepts_to_target(model, CONCEPT_OF_OBJECT, row, NULL, target);
        sample->target_count++;
    }
}
