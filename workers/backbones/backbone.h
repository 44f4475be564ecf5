/* Frozen, pretrained networks that turn an image into features: DINOv2 and ResNet.
 *
 * An image's features are [1 + rows * columns][channels] half-precision numbers: the global vector
 * (DINOv2's class token, a ResNet's mean over the image), then a map of the image, row by row.
 * With the option `centre` there is no map, and the global vector holds the statistics of centre.h.
 */
#ifndef WORKERS_BACKBONES_BACKBONE_H
#define WORKERS_BACKBONES_BACKBONE_H

#include "base/hash.h"
#include "workers/data/image.h"
#include "workers/nn/device.h"
#include "workers/nn/half.h"

#define BACKBONE_DINOV2 "facebook/dinov2-small"
#define BACKBONE_RESNET "timm/resnet18.a1_in1k"

enum { BACKBONE_SIDE = 224, BACKBONE_GRID = 8, BACKBONE_MAX_SIDE = 1024 };

/* Zero asks for the default. */
struct backbone_options {
    struct image_size input; /* BACKBONE_SIDE square; rounded to whole cells of the network */
    int grid;                /* the map is averaged down to this many cells a side: BACKBONE_GRID */
    bool centre;
};

struct backbone_shape {
    struct image_size input;
    int rows, columns, channels;
};

/* Numbers in one image's features. */
static inline size_t backbone_values(struct backbone_shape shape)
{
    return (1 + (size_t)shape.rows * shape.columns) * shape.channels;
}

struct backbone;

/* `name` is a folder holding config.json and model.safetensors, or else a model on the hub, which
 * is downloaded if no cache has it. Checks and hashes the files, and loads nothing. */
struct backbone *backbone_open(const char *name, struct backbone_options options, GError **error);
void backbone_close(struct backbone *backbone); /* accepts NULL */

typedef struct backbone Backbone;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backbone, backbone_close)

struct backbone_shape backbone_shape(const struct backbone *backbone);

/* The folder that holds its files, for the caller to free. */
char *backbone_folder(const struct backbone *backbone);

/* Changes whenever the weights or the options do, and not when the files move. */
struct hash backbone_hash(const struct backbone *backbone);

/* Loads the weights onto a device (CPU or CUDA), unless they are there already. */
bool backbone_start(struct backbone *backbone, enum nn_device device, int threads, GError **error);

/* Turns `count` images of the input size, back to back, into [count][backbone_values] features.
 * An image's features depend neither on the other images nor on the number of threads. */
bool backbone_run(struct backbone *backbone, const uint8_t *rgb, size_t count, nn_half *features,
                  GError **error);

/* The same, before the rounding to half precision. */
bool backbone_run_exact(struct backbone *backbone, const uint8_t *rgb, size_t count,
                        float *features, GError **error);

#endif
