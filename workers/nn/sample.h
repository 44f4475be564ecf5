/* What the host tells a back end about one image of a batch. The pixels stay with the back end. */
#ifndef WORKERS_NN_SAMPLE_H
#define WORKERS_NN_SAMPLE_H

#include <stdint.h>

enum { NN_MAX_PATCHES = 4 };

struct nn_patch {
    int left, top, right, bottom; /* view pixels; right and bottom are outside */
    float colour[3];
};

struct nn_sample {
    uint64_t key;   /* of its random streams */
    uint32_t image; /* a position in the list given to nn_set_images */
    /* View pixel (x, y) shows the stored image at (x * scale[0] + shift[0], likewise y), in pixel
     * indices, interpolated bilinearly and clamped to the edge. A negative scale mirrors. */
    float scale[2], shift[2];
    float gain[3], offset[3]; /* a channel's value is byte * gain + offset */
    int patch_count;
    struct nn_patch patches[NN_MAX_PATCHES]; /* painted over the view, in order */
    /* A target is a row laid out as struct nn_heads says: the centre as fractions of the view,
     * then presence 1, or 0 for "there may be something here", then each concept's probabilities
     * (all zero when unknown). */
    int target_count;
    float weight;       /* scales all its losses and gradients: one over the global batch */
    float label_weight; /* further scales the terms that use targets; 0 when it has none */
    float kl_weight;
};

#endif
