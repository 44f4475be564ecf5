#include "tests/support/batch.h"

#include "tests/support/require.h"
#include "workers/nn/build.h"
#include "workers/nn/half.h"

/* Waves under noise, so that neighbouring pixels are alike, as in a picture, and no two equal. */
static void draw_image(struct rng *rng, int width, int height, uint8_t *rgb)
{
    for (int c = 0; c < 3; c++) {
        float across = rng_between(rng, 0.1f, 0.9f), down = rng_between(rng, 0.1f, 0.9f);
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                rgb[(y * width + x) * 3 + c] =
                    (uint8_t)(80 * sinf(across * (float)x + down * (float)y) +
                              rng_between(rng, 81, 175));
    }
}

static void draw_view(struct rng *rng, const int extent[2], struct nn_sample *sample)
{
    for (int axis = 0; axis < 2; axis++) {
        float middle = (float)(extent[axis] - 1) / 2;
        bool mirrored = axis == 0 && rng_below(rng, 2);
        sample->scale[axis] = rng_between(rng, 0.85f, 1.1f) * (mirrored ? -1.0f : 1.0f);
        sample->shift[axis] = middle * (rng_between(rng, 0.92f, 1.08f) - sample->scale[axis]);
    }
    for (int c = 0; c < 3; c++) {
        sample->gain[c] = rng_between(rng, 3, 4) / 255;
        sample->offset[c] = rng_between(rng, -2, -1.5f);
    }
}

static struct nn_patch draw_patch(struct rng *rng, const int extent[2])
{
    struct nn_patch patch;
    patch.left = (int)rng_below(rng, extent[0]);
    patch.top = (int)rng_below(rng, extent[1]);
    patch.right = patch.left + 1 + extent[0] / 12;
    patch.bottom = patch.top + 1 + extent[1] / 12;
    for (int c = 0; c < 3; c++)
        patch.colour[c] = rng_between(rng, -1, 1);
    return patch;
}

static void draw_target(struct rng *rng, const struct nn_heads *heads, bool awkward, float *target)
{
    target[0] = rng_between(rng, 0.05f, 0.95f);
    target[1] = rng_between(rng, 0.05f, 0.95f);
    target[NN_HEAD_PRESENCE * heads->stride] = awkward && rng_below(rng, 6) == 0 ? 0 : 1;
    for (int head = NN_HEAD_FIRST_CONCEPT; head < heads->count; head++) {
        if (awkward && rng_below(rng, 6) == 0)
            continue;
        float share = awkward && rng_below(rng, 3) == 0 ? 0.7f : 1;
        target[head * heads->stride + rng_below(rng, heads->widths[head])] += share;
        target[head * heads->stride + rng_below(rng, heads->widths[head])] += 1 - share;
    }
}

static void make_awkward(int index, int max_targets, struct nn_sample *sample)
{
    static const float label_weights[] = {1, 0.5f, 0, 1, 1};
    sample->label_weight = label_weights[index % 5];
    if (index % 5 >= 2)
        sample->target_count = index % 5 == 3 ? max_targets : 0;
}

struct batch *batch_random(const struct nn_graph *graph, enum batch_kind kind, int count,
                           uint64_t seed)
{
    int extent[2] = {graph->image_width, graph->image_height};
    size_t image_bytes = nn_stored_bytes(graph), width = nn_target_width(&graph->heads);
    struct batch *batch = g_new(struct batch, 1);
    *batch = (struct batch){count, g_malloc(count * image_bytes), g_new0(struct nn_sample, count),
                            g_new0(float, width * graph->max_targets * count)};
    for (int i = 0; i < count; i++) {
        struct rng rng = rng_keyed(seed, 0, i);
        struct nn_sample *sample = &batch->samples[i];
        nn_half *features = (nn_half *)batch->rgb + i * graph->stored_features;
        for (int j = 0; j < graph->stored_features; j++)
            features[j] = nn_to_half(rng_normal(&rng));
        if (!graph->stored_features)
            draw_image(&rng, extent[0], extent[1], batch->rgb + i * image_bytes);
        draw_view(&rng, extent, sample);
        for (int patch = 0; patch < NN_MAX_PATCHES; patch++)
            sample->patches[patch] = draw_patch(&rng, extent);
        sample->key = rng_next(&rng);
        sample->image = count - 1 - i;
        sample->patch_count = i % (NN_MAX_PATCHES + 1);
        sample->target_count = 3 + (int)rng_below(&rng, 8);
        sample->target_count = MIN(sample->target_count, graph->max_targets);
        sample->weight = 1 / (float)count;
        sample->label_weight = 1;
        sample->kl_weight = 0.02f;
        if (kind == BATCH_AWKWARD)
            make_awkward(i, graph->max_targets, sample);
        for (int t = 0; t < sample->target_count; t++)
            draw_target(&rng, &graph->heads, kind == BATCH_AWKWARD,
                        batch->targets + (i * graph->max_targets + t) * width);
    }
    return batch;
}

void batch_destroy(struct batch *batch)
{
    if (!batch)
        return;
    g_free(batch->rgb);
    g_free(batch->samples);
    g_free(batch->targets);
    g_free(batch);
}

float *batch_weights(const struct nn_graph *graph, uint64_t seed)
{
    float *weights = g_new(float, graph->parameter_count);
    nn_initialise(graph, seed, weights);
    struct rng rng = rng_keyed(seed, 1, 0);
    for (int i = 0; i < graph->layer_count; i++)
        for (int c = 0; c < graph->layers[i].outputs; c++)
            weights[graph->layers[i].bias + c] = 0.1f * rng_normal(&rng);
    return weights;
}

struct nn_update batch_update(int step)
{
    struct nn_update update = {.adam_rate = 1e-3f,
                               .muon_rate = 2e-3f,
                               .weight_decay = 0.1f,
                               .beta1 = 0.9f,
                               .beta2 = 0.99f,
                               .muon_beta = 0.95f,
                               .averaging = 0.1f};
    update.debias1 = 1 / (1 - powf(update.beta1, (float)step));
    update.debias2 = 1 / (1 - powf(update.beta2, (float)step));
    return update;
}

struct nn_engine *batch_engine(const struct nn_graph *graph, struct nn_options options,
                               const struct batch *batch, const float *weights)
{
    GError *error = NULL;
    struct nn_engine *engine = nn_engine_create(graph, options, &error);
    require(engine && nn_set_images(engine, batch->rgb, NULL, batch->count, &error) &&
                (options.batch == 0 || nn_write(engine, NN_WEIGHTS, weights, &error)) &&
                nn_write(engine, NN_AVERAGE, weights, &error),
            &error);
    return engine;
}

void batch_step(struct nn_engine *engine, const struct batch *batch, struct nn_update update,
                double losses[NN_LOSS_COUNT])
{
    GError *error = NULL;
    require(nn_train(engine, batch->samples, batch->targets, &update, &error) &&
                nn_take_losses(engine, losses, &error),
            &error);
}

float *batch_read(struct nn_engine *engine, const struct nn_graph *graph, enum nn_block block)
{
    GError *error = NULL;
    float *values = g_new(float, graph->parameter_count);
    require(nn_read(engine, block, values, &error), &error);
    return values;
}
