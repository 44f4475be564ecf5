#include "workers/backbones/backbone.h"

#include "base/tree.h"
#include "workers/backbones/assembly.h"
#include "workers/backbones/centre.h"
#include "workers/backbones/hub.h"
#include "workers/nn/engine.h"

static const struct backbone_family *const families[] = {&backbone_dinov2, &backbone_resnet};

enum {
    FORMAT = 1, /* rises when the same files and options give other features */
    MAX_CONFIG_BYTES = 16 << 20,
    MAX_ACTIVATIONS = 1 << 26, /* in one tensor of one image */
    BATCH = 64,                /* images in hand at a time, at least */
};

struct backbone {
    const struct backbone_family *family;
    char *config_path, *file_path;
    json_t *config;
    struct tensor_file *file;
    struct backbone_options options;
    struct nn_graph graph;
    int features; /* a tensor */
    struct probes probes;
    struct backbone_shape shape;
    struct hash hash;
    struct nn_sample sample;
    struct nn_engine *engine;
    struct nn_options placement;
};

static bool take_options(struct backbone *backbone, struct backbone_options options, GError **error)
{
    struct image_size *input = &options.input;
    input->width = input->width ? input->width : BACKBONE_SIDE;
    input->height = input->height ? input->height : BACKBONE_SIDE;
    options.grid = options.grid ? options.grid : BACKBONE_GRID;
    if (MIN(input->width, input->height) < 0 ||
        MAX(input->width, input->height) > BACKBONE_MAX_SIDE)
        return error_input(error, "a backbone takes images of 1 to %d pixels a side, not %dx%d",
                           BACKBONE_MAX_SIDE, input->width, input->height);
    if (options.grid < 0)
        return error_input(error, "a backbone's grid cannot have %d cells a side", options.grid);
    backbone->options = options;
    return true;
}

static char *locate(const char *name, const char *file, GError **error)
{
    return g_file_test(name, G_FILE_TEST_IS_DIR) ? g_build_filename(name, file, NULL)
                                                 : hub_file(name, file, error);
}

static bool read_config(struct backbone *backbone, GError **error)
{
    backbone->config = tree_load(backbone->config_path, MAX_CONFIG_BYTES, 0, error);
    return backbone->config != NULL;
}

static bool find_family(struct backbone *backbone, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        backbone->family = families[i];
        if (families[i]->recognises(backbone->config))
            return true;
        g_string_append_printf(known, "%s%s", i ? ", " : "", families[i]->name);
    }
    const char *kind = "of no stated type";
    json_unpack(backbone->config, "{s?s s?s}", "model_type", &kind, "architecture", &kind);
    return error_input(error, "%s: the model (%s) is none of the supported backbones: %s",
                       backbone->config_path, kind, known->str);
}

/* ImageNet's statistics, unless timm's config states others. */
static bool make_sample(struct backbone *backbone, GError **error)
{
    double mean[3] = {0.485, 0.456, 0.406}, deviation[3] = {0.229, 0.224, 0.225};
    bool valid =
        json_unpack(backbone->config, "{s?{s?[FFF] s?[FFF]}}", "pretrained_cfg", "mean", mean,
                    mean + 1, mean + 2, "std", deviation, deviation + 1, deviation + 2) == 0;
    backbone->sample = (struct nn_sample){.scale = {1, 1}};
    for (int c = 0; c < 3; c++) {
        if (!valid || deviation[c] <= 0)
            return error_input(error,
                               "%s: 'mean' and 'std' should each be three numbers, those "
                               "of 'std' positive",
                               backbone->config_path);
        backbone->sample.gain[c] = (float)(1 / (255 * deviation[c]));
        backbone->sample.offset[c] = (float)(-mean[c] / deviation[c]);
    }
    return true;
}

static size_t largest_tensor(const struct nn_graph *graph)
{
    size_t most = 0;
    for (int i = 0; i < graph->tensor_count; i++) {
        struct nn_shape shape = graph->tensors[i].shape;
        most = MAX(most, (size_t)nn_rows(shape) * shape.channels);
    }
    return most;
}

static bool assemble(struct backbone *backbone, float *parameters, GError **error)
{
    g_autoptr(GPtrArray) temporaries = g_ptr_array_new_with_free_func(g_free);
    struct assembly assembly = {.config = backbone->config,
                                .file = backbone->file,
                                .config_path = backbone->config_path,
                                .file_path = backbone->file_path,
                                .options = backbone->options,
                                .graph = &backbone->graph,
                                .probes = &backbone->probes,
                                .parameters = parameters,
                                .temporaries = temporaries};
    backbone->graph = (struct nn_graph){.frozen = true};
    backbone->probes.count = 0;
    backbone->features = backbone->family->build(&assembly);
    backbone->graph.inference_ops = backbone->graph.op_count;
    if (backbone->graph.overflowed) {
        g_clear_error(&assembly.error);
        assembly_refuse(&assembly, "the network has more than %d layers", NN_MAX_LAYERS);
    }
    if (largest_tensor(&backbone->graph) > MAX_ACTIVATIONS)
        assembly_refuse(&assembly, "the network is too wide for images of this size");
    if (!assembly.error)
        return true;
    g_propagate_error(error, assembly.error);
    return false;
}

static void describe(struct backbone *backbone)
{
    const struct nn_graph *graph = &backbone->graph;
    const struct nn_op *op = graph->ops;
    while (op->kind != NN_SUMMARY)
        op++;
    struct backbone_shape shape = {{graph->image_width, graph->image_height},
                                   op->summary.rows,
                                   op->summary.columns,
                                   graph->tensors[backbone->features].shape.channels};
    if (backbone->options.centre) {
        shape = (struct backbone_shape){.input = shape.input};
        for (int i = 0; i < backbone->probes.count; i++)
            shape.channels += CENTRE_STATISTICS * backbone->probes.maps[i].channels;
    }
    struct hash weights = tensor_file_hash(backbone->file);
    g_autoptr(json_t) identity =
        json_pack("[i O s iiii]", FORMAT, backbone->config, weights.text, shape.input.width,
                  shape.input.height, shape.rows, shape.columns);
    backbone->shape = shape;
    backbone->hash = hash_json(identity);
}

struct backbone *backbone_open(const char *name, struct backbone_options options, GError **error)
{
    g_autoptr(Backbone) backbone = g_new0(struct backbone, 1);
    if (!take_options(backbone, options, error) ||
        !(backbone->config_path = locate(name, "config.json", error)) ||
        !read_config(backbone, error) || !find_family(backbone, error) ||
        !make_sample(backbone, error) ||
        !(backbone->file_path = locate(name, "model.safetensors", error)) ||
        !(backbone->file = tensor_file_read(backbone->file_path, error)) ||
        !assemble(backbone, NULL, error))
        return NULL;
    describe(backbone);
    return g_steal_pointer(&backbone);
}

void backbone_close(struct backbone *backbone)
{
    if (!backbone)
        return;
    nn_engine_destroy(backbone->engine);
    tensor_file_destroy(backbone->file);
    json_decref(backbone->config);
    g_free(backbone->config_path);
    g_free(backbone->file_path);
    g_free(backbone);
}

struct backbone_shape backbone_shape(const struct backbone *backbone)
{
    return backbone->shape;
}

char *backbone_folder(const struct backbone *backbone)
{
    return g_path_get_dirname(backbone->file_path);
}

struct hash backbone_hash(const struct backbone *backbone)
{
    return backbone->hash;
}

bool backbone_start(struct backbone *backbone, enum nn_device device, int threads, GError **error)
{
    if (backbone->engine && backbone->placement.device == device &&
        backbone->placement.threads == threads)
        return true;
    g_clear_pointer(&backbone->engine, nn_engine_destroy);
    backbone->placement = (struct nn_options){.device = device, .threads = threads};
    g_autofree float *parameters = g_new0(float, backbone->graph.parameter_count);
    g_autoptr(NnEngine) engine = NULL;
    if (!assemble(backbone, parameters, error) ||
        !(engine = nn_engine_create(&backbone->graph, backbone->placement, error)) ||
        !nn_write(engine, NN_AVERAGE, parameters, error))
        return false;
    backbone->engine = g_steal_pointer(&engine);
    return true;
}

/* Fetches the probes of a few images, which are far larger than their statistics. */
static bool describe_centres(const struct backbone *backbone, const struct nn_sample *samples,
                             size_t count, float *features, GError **error)
{
    const struct probes *probes = &backbone->probes;
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(g_free);
    struct nn_output outputs[ASSEMBLY_MAX_PROBES];
    size_t sizes[ASSEMBLY_MAX_PROBES];
    for (int i = 0; i < probes->count; i++) {
        sizes[i] = nn_size(backbone->graph.tensors[probes->tensors[i]].shape);
        outputs[i] = (struct nn_output){probes->tensors[i], g_new(float, sizes[i] * count)};
        g_ptr_array_add(buffers, outputs[i].values);
    }
    if (!nn_infer(backbone->engine, samples, count, outputs, probes->count, error))
        return false;
    for (size_t image = 0; image < count; image++)
        for (int i = 0; i < probes->count; i++) {
            struct nn_shape map = probes->maps[i];
            const float *first = outputs[i].values + image * sizes[i];
            const float *cells = first + sizes[i] - nn_size(map);
            centre_describe(cells > first ? first : NULL, cells, map, features);
            features += CENTRE_STATISTICS * map.channels;
        }
    return true;
}

bool backbone_run_exact(struct backbone *backbone, const uint8_t *rgb, size_t count,
                        float *features, GError **error)
{
    g_autofree struct nn_sample *samples = g_new(struct nn_sample, count);
    for (size_t i = 0; i < count; i++) {
        samples[i] = backbone->sample;
        samples[i].image = (uint32_t)i;
    }
    if (!nn_set_images(backbone->engine, rgb, NULL, count, error))
        return false;
    if (!backbone->options.centre)
        return nn_infer(backbone->engine, samples, count,
                        &(struct nn_output){backbone->features, features}, 1, error);
    size_t run = backbone->placement.device == NN_DEVICE_CPU
                     ? (size_t)NN_GRAIN * MAX(backbone->placement.threads, 1)
                     : BATCH;
    for (size_t first = 0; first < count; first += run)
        if (!describe_centres(backbone, samples + first, MIN(run, count - first),
                              features + first * backbone->shape.channels, error))
            return false;
    return true;
}

bool backbone_run(struct backbone *backbone, const uint8_t *rgb, size_t count, nn_half *features,
                  GError **error)
{
    size_t values = backbone_values(backbone->shape), bytes = image_bytes(backbone->shape.input);
    size_t batch = MIN(count, (size_t)MAX(BATCH, NN_GRAIN * backbone->placement.threads));
    g_autofree float *exact = g_new(float, batch *values);
    for (size_t first = 0; first < count; first += batch) {
        size_t taken = MIN(batch, count - first);
        if (!backbone_run_exact(backbone, rgb + first * bytes, taken, exact, error))
            return false;
        for (size_t i = 0; i < taken * values; i++) {
            if (!(fabsf(exact[i]) <= NN_HALF_MAX))
                return error_input(error,
                                   "%s: the weights give a feature of %g, which half "
                                   "precision cannot hold",
                                   backbone->file_path, exact[i]);
            *features++ = nn_to_half(exact[i]);
        }
    }
    return true;
}
