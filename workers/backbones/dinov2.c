/* DINOv2 (Oquab et al., 2023), as transformers publishes it.
 *
 * Whatever is linear is folded into the neighbouring layer: the gains of the norms, the layer
 * scales and the scale of attention. The last norm's gain follows the pooling.
 */
#include "workers/backbones/assembly.h"
#include "workers/nn/ops/norm.h"
#include "workers/nn/ops/tokens.h"

enum { MAX_PATCH = 32, MAX_BLOCKS = 24, MAX_TABLE_SIDE = 128, MAX_PATCHES = 8192 };

struct transformer {
    struct assembly *assembly;
    struct nn_graph *graph;
    const char *root; /* of the tensors' names */
    int channels;
    /* The residual stream is kept this many times too large, which gives NN_NORM's epsilon the
     * effect of the model's own. */
    float stretch;
};

static bool recognises(const json_t *config)
{
    return config_says(config, "model_type", "dinov2");
}

static int apply(const struct transformer *model, struct weights weights, int x, int residual)
{
    return nn_conv(model->graph, x, residual,
                   (struct nn_conv){.layer = weights.layer, .stride = 1});
}

/* Keys' cubic kernel with the constant -0.75, as PyTorch has it. */
static float cubic(float distance)
{
    float d = fabsf(distance);
    return d <= 1 ? (1.25f * d - 2.25f) * d * d + 1 : -0.75f * (((d - 5) * d + 8) * d - 4);
}

struct taps {
    int cells[4];
    float shares[4];
};

static struct taps taps_of(int cell, int cells, int side)
{
    float at = ((float)cell + 0.5f) * (float)side / (float)cells - 0.5f;
    struct taps taps;
    for (int i = 0; i < 4; i++) {
        int source = (int)floorf(at) - 1 + i;
        taps.cells[i] = CLAMP(source, 0, side - 1);
        taps.shares[i] = cubic(at - (float)source);
    }
    return taps;
}

/* Adds a square table of positions, resampled to the size of `map`, to `out`. */
static void resample(const float *table, int side, struct nn_shape map, float *out)
{
    for (int cell = 0; cell < nn_rows(map); cell++, out += map.channels) {
        struct taps down = taps_of(cell / map.width, map.height, side);
        struct taps across = taps_of(cell % map.width, map.width, side);
        for (int tap = 0; tap < 16; tap++) {
            const float *from =
                table + (down.cells[tap / 4] * side + across.cells[tap % 4]) * map.channels;
            for (int c = 0; c < map.channels; c++)
                out[c] += down.shares[tap / 4] * across.shares[tap % 4] * from[c];
        }
    }
}

/* The class token and the positions. Only layers have parameters, so they are a layer's bias. */
static int add_table(const struct transformer *model, struct nn_shape map)
{
    struct assembly *assembly = model->assembly;
    const char *stem = assembly_name(assembly, "%sembeddings", model->root);
    int channels = model->channels;
    int side = (int)sqrt(assembly_extent(assembly, stem, "position_embeddings", 1));
    side = CLAMP(side, 1, MAX_TABLE_SIDE);
    const float *token = assembly_vector(assembly, stem, "cls_token", channels);
    const float *positions =
        assembly_vector(assembly, stem, "position_embeddings", (1 + side * side) * channels);
    int source = nn_grid(model->graph, 1, 1);
    struct weights table =
        assembly_layer(assembly, "positions", source, 1, channels + nn_size(map));
    if (table.bias) {
        for (int c = 0; c < channels; c++)
            table.bias[c] = token[c] + positions[c];
        resample(positions + channels, side, map, table.bias + channels);
    }
    weights_scale_outputs(table, model->stretch, NULL, NULL);
    return apply(model, table, source, NN_NONE);
}

static int add_patches(struct transformer *model)
{
    struct assembly *assembly = model->assembly;
    const char *stem =
        assembly_name(assembly, "%sembeddings.patch_embeddings.projection", model->root);
    int patch = assembly_count(assembly, "patch_size", MAX_PATCH);
    int view = assembly_view(assembly, patch, patch);
    model->channels = assembly_outputs(assembly, stem);
    struct weights weights = assembly_layer(assembly, "patches", view, 1, model->channels);
    assembly_load(assembly, weights, stem, patch * patch, true);
    weights_scale_outputs(weights, model->stretch, NULL, NULL);
    return apply(model, weights, view, NN_NONE);
}

static void fold_norm(const struct transformer *model, struct weights weights, const char *prefix,
                      const char *norm)
{
    const char *stem = assembly_name(model->assembly, "%s%s", prefix, norm);
    const float *gain = assembly_vector(model->assembly, stem, "weight", model->channels);
    weights_scale_inputs(weights, gain,
                         assembly_vector(model->assembly, stem, "bias", model->channels));
}

/* Takes `x` through the layer that ends a branch, and adds the result to the stream. */
static int rejoin(const struct transformer *model, const char *prefix, const char *layer,
                  const char *scale, int x, int stream)
{
    struct assembly *assembly = model->assembly;
    struct weights weights = assembly_layer(assembly, layer, x, 1, model->channels);
    assembly_load(assembly, weights, assembly_name(assembly, "%s%s", prefix, layer), 1, true);
    const float *gain = assembly_vector(assembly, assembly_name(assembly, "%s%s", prefix, scale),
                                        "lambda1", model->channels);
    weights_scale_outputs(weights, model->stretch, gain, NULL);
    return apply(model, weights, x, stream);
}

/* `x` is the stream after a norm. */
static int add_attention(const struct transformer *model, const char *prefix, int x, int stream)
{
    static const char *const parts[] = {"query", "key", "value"};
    struct assembly *assembly = model->assembly;
    bool biased = !json_is_false(json_object_get(assembly->config, "qkv_bias"));
    struct weights weights = assembly_layer(assembly, "attention.input", x, 1, 3 * model->channels);
    for (int i = 0; i < 3; i++)
        assembly_load(assembly, weights_part(weights, i, 3),
                      assembly_name(assembly, "%sattention.attention.%s", prefix, parts[i]), 1,
                      biased);
    fold_norm(model, weights, prefix, "norm1");
    weights_scale_outputs(weights_part(weights, 0, 3), 1 / sqrtf(TOKEN_HEAD), NULL, NULL);
    x = nn_mix(model->graph, apply(model, weights, x, NN_NONE));
    return rejoin(model, prefix, "attention.output.dense", "layer_scale1", x, stream);
}

static int add_perceptron(const struct transformer *model, const char *prefix, int stream)
{
    struct assembly *assembly = model->assembly;
    const char *stem = assembly_name(assembly, "%smlp.fc1", prefix);
    int x = nn_norm(model->graph, stream);
    struct weights weights =
        assembly_layer(assembly, "mlp.fc1", x, 1, assembly_outputs(assembly, stem));
    assembly_load(assembly, weights, stem, 1, true);
    fold_norm(model, weights, prefix, "norm2");
    x = nn_gelu(model->graph, apply(model, weights, x, NN_NONE));
    return rejoin(model, prefix, "mlp.fc2", "layer_scale2", x, stream);
}

static int add_features(const struct transformer *model, int normed, struct nn_shape map)
{
    int x = assembly_summary(model->assembly, normed, map.height, map.width);
    struct weights weights = assembly_layer(model->assembly, "layernorm", x, 1, model->channels);
    for (int c = 0; weights.matrix && c < model->channels; c++)
        weights.matrix[c * weights.pitch + c] = 1;
    fold_norm(model, weights, model->root, "layernorm");
    return apply(model, weights, x, NN_NONE);
}

static float check_config(struct assembly *assembly)
{
    const json_t *config = assembly->config;
    if (json_is_true(json_object_get(config, "use_swiglu_ffn")))
        assembly_refuse(assembly, "SwiGLU layers, as in the giant model, are not supported");
    if (!config_says(config, "hidden_act", "gelu"))
        assembly_refuse(assembly, "only 'hidden_act' gelu is supported");
    double epsilon = json_number_value(json_object_get(config, "layer_norm_eps"));
    if (epsilon >= 1e-12 && epsilon <= 1e-2)
        return (float)epsilon;
    assembly_refuse(assembly, "'layer_norm_eps' should be a number from 1e-12 to 0.01");
    return 1;
}

static int build(struct assembly *assembly)
{
    bool nested = assembly_extent(assembly, "dinov2.embeddings", "cls_token", 0);
    struct transformer model = {.assembly = assembly,
                                .graph = assembly->graph,
                                .root = nested ? "dinov2." : "",
                                .stretch = sqrtf(NORM_EPSILON / check_config(assembly))};
    int patches = add_patches(&model);
    int blocks = assembly_count(assembly, "num_hidden_layers", MAX_BLOCKS);
    if (assembly_count(assembly, "num_attention_heads", ASSEMBLY_MAX_CHANNELS) * TOKEN_HEAD !=
        model.channels)
        assembly_refuse(assembly, "only heads of %d channels are supported", TOKEN_HEAD);
    struct nn_shape map = assembly_shape(assembly, patches);
    if (nn_rows(map) > MAX_PATCHES)
        assembly_refuse(assembly, "the input has %d patches, over the limit of %d", nn_rows(map),
                        MAX_PATCHES);
    if (assembly->error)
        return patches;
    int stream = nn_tokens(model.graph, patches, add_table(&model, map));
    int normed = nn_norm(model.graph, stream);
    for (int block = 0; block < blocks; block++) {
        const char *prefix = assembly_name(assembly, "%sencoder.layer.%d.", model.root, block);
        stream = add_perceptron(&model, prefix, add_attention(&model, prefix, normed, stream));
        normed = nn_norm(model.graph, stream);
        if (block >= blocks / 6) /* the first blocks see little more than single patches */
            assembly_probe(assembly, normed, map);
    }
    return add_features(&model, normed, map);
}

const struct backbone_family backbone_dinov2 = {"DINOv2", recognises, build};
