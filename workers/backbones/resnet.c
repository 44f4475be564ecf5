/* ResNets of basic or bottleneck blocks, as timm and transformers publish them. The depths and
 * widths are those of the tensors, and each batch norm is folded into its convolution. */
#include "workers/backbones/assembly.h"

enum { STAGES = 4, CELL = 32 };

#define BATCH_NORM_EPSILON 1e-5f

/* The names of a convolution and of its batch norm, within a block. */
struct unit {
    const char *conv, *norm;
};

struct naming {
    struct unit stem, shortcut, path[3];
    const char *stage, *block; /* what precedes their numbers */
    int first_stage;
};

static const struct naming timm_naming = {
    .stem = {"conv1", "bn1"},
    .shortcut = {"downsample.0", "downsample.1"},
    .path = {{"conv1", "bn1"}, {"conv2", "bn2"}, {"conv3", "bn3"}},
    .stage = "layer",
    .block = ".",
    .first_stage = 1,
};

#define UNIT(name)                                                                                 \
    {                                                                                              \
        name ".convolution", name ".normalization"                                                 \
    }
static const struct naming transformers_naming = {
    .stem = UNIT("embedder.embedder"),
    .shortcut = UNIT("shortcut"),
    .path = {UNIT("layer.0"), UNIT("layer.1"), UNIT("layer.2")},
    .stage = "encoder.stages.",
    .block = ".layers.",
};

/* timm's other ResNets have tensors of the same names and compute something else. */
static const char *const timm_architectures[] = {"resnet18",         "resnet34",  "resnet50",
                                                 "resnet101",        "resnet152", "wide_resnet50_2",
                                                 "wide_resnet101_2", NULL};

static bool recognises(const json_t *config)
{
    const char *architecture = json_string_value(json_object_get(config, "architecture"));
    return architecture ? g_strv_contains(timm_architectures, architecture)
                        : config_says(config, "model_type", "resnet");
}

static bool has(struct assembly *assembly, const char *prefix, struct unit unit)
{
    return assembly_extent(assembly, assembly_name(assembly, "%s%s", prefix, unit.conv), "weight",
                           0);
}

static void fold_norm(struct assembly *assembly, struct weights weights, const char *stem)
{
    float *gain = assembly_vector(assembly, stem, "weight", weights.count);
    float *shift = assembly_vector(assembly, stem, "bias", weights.count);
    const float *mean = assembly_vector(assembly, stem, "running_mean", weights.count);
    const float *variance = assembly_vector(assembly, stem, "running_var", weights.count);
    for (int i = 0; i < weights.count; i++) {
        gain[i] /= sqrtf(variance[i] + BATCH_NORM_EPSILON);
        shift[i] -= gain[i] * mean[i];
    }
    weights_scale_outputs(weights, 1, gain, shift);
}

struct step {
    int kernel, stride;
    bool relu;
};

static int add_unit(struct assembly *assembly, const char *prefix, struct unit unit, int x,
                    int residual, struct step step)
{
    const char *stem = assembly_name(assembly, "%s%s", prefix, unit.conv);
    int outputs = assembly_outputs(assembly, stem);
    const char *name = assembly_name(assembly, "%dx%d/%d, %d to %d", step.kernel, step.kernel,
                                     step.stride, assembly_shape(assembly, x).channels, outputs);
    struct weights weights = assembly_layer(assembly, name, x, step.kernel, outputs);
    assembly_load(assembly, weights, stem, step.kernel * step.kernel, false);
    fold_norm(assembly, weights, assembly_name(assembly, "%s%s", prefix, unit.norm));
    int y = nn_conv(assembly->graph, x, residual,
                    (struct nn_conv){.layer = weights.layer,
                                     .stride = step.stride,
                                     .pad = step.kernel / 2,
                                     .relu = step.relu});
    if (residual != NN_NONE &&
        nn_size(assembly_shape(assembly, residual)) != nn_size(assembly_shape(assembly, y)))
        assembly_refuse(assembly, "the weights of '%s' do not fit its shortcut", stem);
    return y;
}

static int add_block(struct assembly *assembly, const struct naming *naming, const char *prefix,
                     int x, int stride)
{
    int shortcut = x;
    if (has(assembly, prefix, naming->shortcut))
        shortcut = add_unit(assembly, prefix, naming->shortcut, x, NN_NONE,
                            (struct step){1, stride, false});
    const struct unit *path = naming->path;
    bool bottleneck = has(assembly, prefix, path[2]);
    if (bottleneck)
        x = add_unit(assembly, prefix, *path++, x, NN_NONE, (struct step){1, 1, true});
    x = add_unit(assembly, prefix, path[0], x, NN_NONE, (struct step){3, stride, true});
    return add_unit(assembly, prefix, path[1], x, shortcut,
                    (struct step){bottleneck ? 1 : 3, 1, true});
}

static int add_stage(struct assembly *assembly, const struct naming *naming, const char *root,
                     int stage, int x)
{
    for (int block = 0; !assembly->error && !assembly->graph->overflowed; block++) {
        const char *prefix = assembly_name(assembly, "%s%s%d%s%d.", root, naming->stage,
                                           naming->first_stage + stage, naming->block, block);
        if (block > 0 && !has(assembly, prefix, naming->path[0]))
            break;
        x = add_block(assembly, naming, prefix, x, stage > 0 && block == 0 ? 2 : 1);
    }
    return x;
}

static void check_transformers_config(struct assembly *assembly)
{
    const json_t *config = assembly->config;
    if (!config_says(config, "hidden_act", "relu"))
        assembly_refuse(assembly, "only 'hidden_act' relu is supported");
    if (json_array_size(json_object_get(config, "depths")) != STAGES)
        assembly_refuse(assembly, "'depths' should list %d stages", STAGES);
    if (json_is_true(json_object_get(config, "downsample_in_first_stage")) ||
        json_is_true(json_object_get(config, "downsample_in_bottleneck")))
        assembly_refuse(assembly, "downsampling in the first stage or in the bottleneck's first "
                                  "layer is not supported");
}

static int build(struct assembly *assembly)
{
    bool timm = json_object_get(assembly->config, "architecture");
    const struct naming *naming = timm ? &timm_naming : &transformers_naming;
    if (!timm)
        check_transformers_config(assembly);
    const char *root = has(assembly, "resnet.", naming->stem) ? "resnet." : "";
    int x = assembly_view(assembly, CELL, 1);
    x = add_unit(assembly, root, naming->stem, x, NN_NONE, (struct step){7, 2, true});
    x = nn_max_pool(assembly->graph, x);
    for (int stage = 0; stage < STAGES; stage++) {
        x = add_stage(assembly, naming, root, stage, x);
        assembly_probe(assembly, x, assembly_shape(assembly, x));
    }
    struct nn_shape map = assembly_shape(assembly, x);
    return assembly_summary(assembly, x, map.height, map.width);
}

const struct backbone_family backbone_resnet = {"ResNet", recognises, build};
