/* What a family of backbones uses to turn published files into a graph and its weights.
 *
 * A family's builder runs twice: without `parameters`, which gives the graph and checks the files
 * without reading the large tensors, and then with them. The first fault is kept, and later calls
 * do no harm, so a builder need not check as it goes.
 */
#ifndef WORKERS_BACKBONES_ASSEMBLY_H
#define WORKERS_BACKBONES_ASSEMBLY_H

#include "workers/backbones/backbone.h"
#include "workers/nn/build.h"
#include "workers/nn/tensor_file.h"

enum { ASSEMBLY_MAX_CHANNELS = 8192, ASSEMBLY_MAX_PROBES = 24 };

/* Tensors at several depths, each of which ends with a map of that shape. */
struct probes {
    int count;
    int tensors[ASSEMBLY_MAX_PROBES];
    struct nn_shape maps[ASSEMBLY_MAX_PROBES];
};

struct assembly {
    const json_t *config;
    const struct tensor_file *file;
    const char *config_path, *file_path;
    struct backbone_options options; /* without zeros */
    struct nn_graph *graph;
    struct probes *probes;
    float *parameters;      /* zeroed; or NULL */
    GPtrArray *temporaries; /* freed afterwards */
    GError *error;
};

struct backbone_family {
    const char *name; /* for people */
    bool (*recognises)(const json_t *config);
    /* Returns the tensor of features, which comes from assembly_summary. */
    int (*build)(struct assembly *assembly);
};

extern const struct backbone_family backbone_dinov2, backbone_resnet;

/* Records a fault in config.json. */
void assembly_refuse(struct assembly *assembly, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether config.json has that text under that key. */
bool config_says(const json_t *config, const char *key, const char *text);

/* A whole number from config.json, from 1 to `most`. */
int assembly_count(struct assembly *assembly, const char *key, int most);

/* The results of these three last as long as the assembly. */
const char *assembly_name(struct assembly *assembly, const char *format, ...) G_GNUC_PRINTF(2, 3);
float *assembly_zeros(struct assembly *assembly, size_t count);
float *assembly_vector(struct assembly *assembly, const char *stem, const char *ending, int count);

/* The length of the tensor stem.ending along an axis; 0 if there is none. */
int assembly_extent(struct assembly *assembly, const char *stem, const char *ending, int axis);

/* The outputs of the layer whose weights are stem.weight: a multiple of 16. */
int assembly_outputs(struct assembly *assembly, const char *stem);

/* Rounds the input size to whole cells, and returns the view. */
int assembly_view(struct assembly *assembly, int cell, int fold);

/* Offers a map, or tokens, to the option `centre`. */
void assembly_probe(struct assembly *assembly, int x, struct nn_shape map);

/* The features of a map, or of tokens, of that many cells. */
int assembly_summary(struct assembly *assembly, int x, int height, int width);

static inline struct nn_shape assembly_shape(const struct assembly *assembly, int tensor)
{
    return assembly->graph->tensors[tensor].shape;
}

/* Some consecutive outputs of a layer. The pointers are NULL while there are no parameters. */
struct weights {
    int layer;
    int rows, count, pitch;
    float *matrix, *bias;
};

/* Adds a layer of zeros that takes `x`. */
struct weights assembly_layer(struct assembly *assembly, const char *name, int x, int kernel,
                              int outputs);

/* One of `parts` equal shares of the outputs. */
struct weights weights_part(struct weights weights, int part, int parts);

/* Reads stem.weight, laid out as [outputs][inputs][taps], and stem.bias if `biased`. */
void assembly_load(struct assembly *assembly, struct weights weights, const char *stem, int taps,
                   bool biased);

/* Makes a layer compute factor * (gain * its outputs + shift). The arrays may be NULL. */
void weights_scale_outputs(struct weights weights, float factor, const float *gain,
                           const float *shift);

/* Makes a layer of one tap act on gain * its inputs + shift. */
void weights_scale_inputs(struct weights weights, const float *gain, const float *shift);

#endif
