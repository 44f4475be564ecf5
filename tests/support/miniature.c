#include "tests/support/miniature.h"

#include "base/file.h"
#include "base/rng.h"
#include "tests/support/require.h"
#include "workers/nn/tensor_file.h"

struct writer {
    struct tensor_file *file;
    struct rng rng;
    const char *prefix;
};

/* Values are uniform within `reach` of `centre`. */
static void add(struct writer *writer, const char *stem, const char *ending, const int *shape,
                float centre, float reach)
{
    size_t count = 1;
    for (const int *extent = shape; *extent; extent++)
        count *= *extent;
    g_autofree float *values = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = rng_between(&writer->rng, centre - reach, centre + reach);
    g_autofree char *name = g_strconcat(writer->prefix, stem, ".", ending, NULL);
    tensor_file_add(writer->file, name, shape, values);
}

static void add_layer(struct writer *writer, const char *stem, int outputs, int inputs, int kernel)
{
    add(writer, stem, "weight", (int[]){outputs, inputs, kernel, kernel, 0}, 0,
        2 / sqrtf((float)(inputs * kernel * kernel)));
    add(writer, stem, "bias", (int[]){outputs, 0}, 0, 0.2f);
}

static void add_norm(struct writer *writer, const char *stem, int channels)
{
    const int shape[] = {channels, 0};
    add(writer, stem, "weight", shape, 1, 0.2f);
    add(writer, stem, "bias", shape, 0, 0.2f);
    add(writer, stem, "running_var", shape, 1, 0.2f);
    add(writer, stem, "running_mean", shape, 0, 0.2f);
}

static const char *add_dinov2(struct writer *writer)
{
    enum { WIDTH = 128 };
    add(writer, "embeddings", "cls_token", (int[]){1, 1, WIDTH, 0}, 0, 1);
    add(writer, "embeddings", "position_embeddings", (int[]){1, 1 + 5 * 5, WIDTH, 0}, 0, 1);
    add_layer(writer, "embeddings.patch_embeddings.projection", WIDTH, 3, 14);
    add_norm(writer, "layernorm", WIDTH);
    writer->prefix = "encoder.layer.0.";
    add_norm(writer, "norm1", WIDTH);
    add_norm(writer, "norm2", WIDTH);
    add_layer(writer, "attention.attention.query", WIDTH, WIDTH, 1);
    add_layer(writer, "attention.attention.key", WIDTH, WIDTH, 1);
    add_layer(writer, "attention.attention.value", WIDTH, WIDTH, 1);
    add_layer(writer, "attention.output.dense", WIDTH, WIDTH, 1);
    add_layer(writer, "mlp.fc1", 4 * WIDTH, WIDTH, 1);
    add_layer(writer, "mlp.fc2", WIDTH, 4 * WIDTH, 1);
    add(writer, "layer_scale1", "lambda1", (int[]){WIDTH, 0}, 1, 0.5f);
    add(writer, "layer_scale2", "lambda1", (int[]){WIDTH, 0}, 1, 0.5f);
    return "{\"model_type\": \"dinov2\", \"hidden_act\": \"gelu\", \"layer_norm_eps\": 1e-6,\n"
           "\"patch_size\": 14, \"num_hidden_layers\": 1, \"num_attention_heads\": 2}";
}

static const char *add_resnet(struct writer *writer)
{
    static const char *const blocks[] = {"layer1.0.", "layer2.0.", "layer3.0.", "layer4.0."};
    add_layer(writer, "conv1", 16, 3, 7);
    add_norm(writer, "bn1", 16);
    for (int stage = 0, inputs = 16; stage < 4; stage++, inputs += 16) {
        int outputs = inputs + 16;
        writer->prefix = blocks[stage];
        add_layer(writer, "conv1", outputs, inputs, 3);
        add_layer(writer, "conv2", outputs, outputs, 3);
        add_layer(writer, "downsample.0", outputs, inputs, 1);
        add_norm(writer, "bn1", outputs);
        add_norm(writer, "bn2", outputs);
        add_norm(writer, "downsample.1", outputs);
    }
    return "{\"architecture\": \"resnet18\"}";
}

void miniature_write(enum miniature kind, const char *folder, uint64_t seed)
{
    g_autoptr(TensorFile) file = tensor_file_create();
    struct writer writer = {file, rng_keyed(seed, 0, 0), ""};
    const char *config = kind == MINIATURE_DINOV2 ? add_dinov2(&writer) : add_resnet(&writer);
    g_autofree char *config_path = g_build_filename(folder, "config.json", NULL);
    g_autofree char *file_path = g_build_filename(folder, "model.safetensors", NULL);
    g_autoptr(GError) error = NULL;
    require(file_write(config_path, config, strlen(config), &error) &&
                tensor_file_write(file, file_path, &error),
            &error);
}

uint8_t *miniature_images(size_t bytes)
{
    uint8_t *rgb = g_malloc(bytes);
    struct rng rng = rng_keyed(bytes, 0, 0);
    for (size_t i = 0; i < bytes; i++)
        rgb[i] = (uint8_t)rng_below(&rng, 256);
    return rgb;
}
