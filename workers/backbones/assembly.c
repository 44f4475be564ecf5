#include "workers/backbones/assembly.h"

static void *keep(struct assembly *assembly, void *memory)
{
    g_ptr_array_add(assembly->temporaries, memory);
    return memory;
}

void assembly_refuse(struct assembly *assembly, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!assembly->error)
        error_input(&assembly->error, "%s: %s", assembly->config_path, cause);
}

bool config_says(const json_t *config, const char *key, const char *text)
{
    return g_strcmp0(json_string_value(json_object_get(config, key)), text) == 0;
}

int assembly_count(struct assembly *assembly, const char *key, int most)
{
    json_int_t count = json_integer_value(json_object_get(assembly->config, key));
    if (count >= 1 && count <= most)
        return (int)count;
    assembly_refuse(assembly, "'%s' should be a whole number from 1 to %d", key, most);
    return 1;
}

const char *assembly_name(struct assembly *assembly, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(assembly, name);
}

float *assembly_zeros(struct assembly *assembly, size_t count)
{
    return keep(assembly, g_new0(float, count));
}

static bool all_finite(const float *values, size_t count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += values[i] * 0;
    return sum == 0;
}

/* With `values` NULL, only checks the tensor's size. */
static void read_tensor(struct assembly *assembly, const char *stem, const char *ending,
                        float *values, size_t count)
{
    if (assembly->error)
        return;
    const char *name = assembly_name(assembly, "%s.%s", stem, ending);
    if (tensor_file_get(assembly->file, name, values, count, &assembly->error) && values &&
        !all_finite(values, count))
        error_input(&assembly->error, "tensor '%s' holds a number that is not finite", name);
    g_prefix_error(&assembly->error, "%s: ", assembly->file_path);
}

float *assembly_vector(struct assembly *assembly, const char *stem, const char *ending, int count)
{
    float *values = assembly_zeros(assembly, count);
    read_tensor(assembly, stem, ending, values, count);
    return values;
}

int assembly_extent(struct assembly *assembly, const char *stem, const char *ending, int axis)
{
    return tensor_file_extent(assembly->file, assembly_name(assembly, "%s.%s", stem, ending), axis);
}

int assembly_outputs(struct assembly *assembly, const char *stem)
{
    int outputs = assembly_extent(assembly, stem, "weight", 0);
    if (outputs > 0 && outputs % 16 == 0 && outputs <= ASSEMBLY_MAX_CHANNELS)
        return outputs;
    if (!assembly->error && outputs == 0)
        error_input(&assembly->error, "%s: tensor '%s.weight' is missing", assembly->file_path,
                    stem);
    else if (!assembly->error)
        error_input(&assembly->error, "%s: '%s' has %d outputs, not a multiple of 16 up to %d",
                    assembly->file_path, stem, outputs, ASSEMBLY_MAX_CHANNELS);
    return 16;
}

static int whole_cells(int pixels, int cell)
{
    return MAX((pixels + cell / 2) / cell, 1) * cell;
}

int assembly_view(struct assembly *assembly, int cell, int fold)
{
    assembly->graph->image_width = whole_cells(assembly->options.input.width, cell);
    assembly->graph->image_height = whole_cells(assembly->options.input.height, cell);
    return nn_view(assembly->graph, fold);
}

void assembly_probe(struct assembly *assembly, int x, struct nn_shape map)
{
    struct probes *probes = assembly->probes;
    g_assert(probes->count < ASSEMBLY_MAX_PROBES);
    probes->tensors[probes->count] = x;
    probes->maps[probes->count++] = map;
}

int assembly_summary(struct assembly *assembly, int x, int height, int width)
{
    int grid = assembly->options.grid;
    return nn_summary(assembly->graph, x,
                      (struct nn_summary){height, width, MIN(height, grid), MIN(width, grid)});
}

struct weights assembly_layer(struct assembly *assembly, const char *name, int x, int kernel,
                              int outputs)
{
    struct nn_layer wanted = {
        .kernel = kernel, .inputs = assembly_shape(assembly, x).channels, .outputs = outputs};
    g_strlcpy(wanted.name, name, sizeof wanted.name);
    struct weights weights = {.layer = nn_add_layer(assembly->graph, wanted),
                              .rows = kernel * kernel * wanted.inputs,
                              .count = outputs,
                              .pitch = outputs};
    if (assembly->parameters && !assembly->error) {
        const struct nn_layer *layer = &assembly->graph->layers[weights.layer];
        weights.matrix = assembly->parameters + layer->weights;
        weights.bias = assembly->parameters + layer->bias;
    }
    return weights;
}

struct weights weights_part(struct weights weights, int part, int parts)
{
    weights.count /= parts;
    if (weights.matrix) {
        weights.matrix += part * weights.count;
        weights.bias += part * weights.count;
    }
    return weights;
}

/* Takes a cache line of outputs at a time, so that both sides are passed over once. */
static void transpose(const float *published, int taps, struct weights weights)
{
    int inputs = weights.rows / taps;
    for (int first = 0; first < weights.count; first += 16)
        for (int row = 0; row < weights.rows; row++) {
            float *line =
                weights.matrix + (size_t)(row % taps * inputs + row / taps) * weights.pitch;
            for (int output = first; output < first + 16; output++)
                line[output] = published[(size_t)output * weights.rows + row];
        }
}

void assembly_load(struct assembly *assembly, struct weights weights, const char *stem, int taps,
                   bool biased)
{
    size_t size = (size_t)weights.rows * weights.count;
    g_autofree float *published = weights.matrix ? g_new(float, size) : NULL;
    read_tensor(assembly, stem, "weight", published, size);
    if (biased)
        read_tensor(assembly, stem, "bias", weights.bias, weights.count);
    if (published && !assembly->error)
        transpose(published, taps, weights);
}

static void scale_row(float *row, int count, float factor, const float *gain)
{
#pragma omp simd
    for (int i = 0; i < count; i++)
        row[i] *= factor;
    if (!gain)
        return;
#pragma omp simd
    for (int i = 0; i < count; i++)
        row[i] *= gain[i];
}

void weights_scale_outputs(struct weights weights, float factor, const float *gain,
                           const float *shift)
{
    if (!weights.matrix)
        return;
    for (int row = 0; row < weights.rows; row++)
        scale_row(weights.matrix + (size_t)row * weights.pitch, weights.count, factor, gain);
    scale_row(weights.bias, weights.count, factor, gain);
    for (int i = 0; shift && i < weights.count; i++)
        weights.bias[i] += factor * shift[i];
}

void weights_scale_inputs(struct weights weights, const float *gain, const float *shift)
{
    for (int row = 0; weights.matrix && row < weights.rows; row++) {
        float *line = weights.matrix + (size_t)row * weights.pitch;
#pragma omp simd
        for (int i = 0; i < weights.count; i++)
            weights.bias[i] += shift[row] * line[i];
        scale_row(line, weights.count, gain[row], NULL);
    }
}
