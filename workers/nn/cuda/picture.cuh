/* The image loss (ops/decode.h) on pixels, with all of a cell's planes in one thread's registers.
 */
#ifndef WORKERS_NN_CUDA_PICTURE_CUH
#define WORKERS_NN_CUDA_PICTURE_CUH

#include "workers/nn/cuda/product.cuh"
#include "workers/nn/ops/decode.h"

enum { PICTURE_PLANES = 16, COLOURS = DECODED_CHANNELS - 1 };

#define EACH_PLANE(k) UNROLL for (int k = 0; k < PICTURE_PLANES; k++)
#define EACH_COLOUR(c) UNROLL for (int c = 0; c < COLOURS; c++)

/* Returns the cell's squared error. */
DEVICE float picture_cell(const nn_call *call, int cell, float slope)
{
    nn_shape shape = call->in[0].shape;
    int stride = shape.height * shape.width * DECODED_CHANNELS;
    nn_value *gradient = call->in[0].gradient + cell * DECODED_CHANNELS;
    uint2 decoded[PICTURE_PLANES], old[PICTURE_PLANES];
    EACH_PLANE(k)
    {
        decoded[k] = load_quad<true>(call->in[0].values + cell * DECODED_CHANNELS + k * stride,
                                     shape.planes - k);
        old[k] = load_quad<true>(gradient + k * stride, shape.planes - k);
    }
    const nn_value *corners[4];
    image_targets(call, cell, corners);
    float miss[COLOURS] = {}, mixed[COLOURS] = {}, top = -FLT_MAX, sum = 0, squares = 0;
    UNROLL
    for (int i = 0; i < 4 * COLOURS; i++)
        miss[i % COLOURS] -= 0.25f * (float)corners[i / COLOURS][i % COLOURS];

    auto logit = [&](int k) {
        return k < shape.planes ? quad_element(decoded[k], COLOURS) : -FLT_MAX;
    };
    EACH_PLANE(k) top = fmaxf(top, logit(k));
    EACH_PLANE(k)
    {
        float power = __expf(logit(k) - top);
        sum += power;
        EACH_COLOUR(c) mixed[c] += power * quad_element(decoded[k], c);
    }
    EACH_COLOUR(c)
    {
        mixed[c] /= sum;
        miss[c] += mixed[c];
        squares += miss[c] * miss[c];
    }
    EACH_PLANE(k)
    {
        float pull = slope / sum * __expf(logit(k) - top), sums[DECODED_CHANNELS];
        sums[COLOURS] = quad_element(old[k], COLOURS);
        EACH_COLOUR(c)
        {
            sums[c] = quad_element(old[k], c) + pull * miss[c];
            sums[COLOURS] += pull * miss[c] * (quad_element(decoded[k], c) - mixed[c]);
        }
        store_quad<true>(gradient + k * stride, shape.planes - k, sums);
    }
    return squares;
}

DEVICE void picture_loss(const nn_call *call)
{
    int cells = call->in[0].shape.height * call->in[0].shape.width;
    float share = 1 / (float)(COLOURS * cells), weight = call->op->image.weight, squares = 0;
    TEAM_FOR (cell, cells)
        squares += picture_cell(call, cell, 2 * share * weight * call->sample->weight);
    team_add_loss(call, NN_LOSS_IMAGE, squares * share, weight);
}

#endif
