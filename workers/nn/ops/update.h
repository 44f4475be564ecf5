/* The optimiser, one parameter at a time: AdamW, and Muon for the layers that ask for it.
 *
 * Muon steps along the orthogonalised momentum of a layer's [rows][outputs] matrix, which whitens
 * the update and lets a small network train quickly with no batch normalisation:
 *
 *   X = muon_direction of each weight, divided by (its Frobenius norm + MUON_EPSILON)
 *   MUON_ROUNDS times:  G = X'X,  X = X (MUON_A + MUON_B G + MUON_C G G)
 *   muon_apply each weight with its entry of X
 *
 * The matrix products are left to the back end, which may work on the transpose or on G alone.
 */
#ifndef WORKERS_NN_OPS_UPDATE_H
#define WORKERS_NN_OPS_UPDATE_H

#include "workers/nn/engine.h"

enum { MUON_ROUNDS = 5 };
#define MUON_A 3.4445f
#define MUON_B (-4.7750f)
#define MUON_C 2.0315f
#define MUON_EPSILON 1e-12f
#define ADAM_EPSILON 1e-8f

PORTABLE int nn_layer_rows(const struct nn_layer *layer)
{
    return layer->kernel * layer->kernel * layer->inputs;
}

/* False for the weights outside the blocks of a block-diagonal layer, which are never updated. */
PORTABLE bool nn_layer_uses(const struct nn_layer *layer, int weight)
{
    int input = weight / layer->outputs % layer->inputs, output = weight % layer->outputs;
    return input * layer->blocks / layer->inputs == output * layer->blocks / layer->outputs;
}

/* Where one parameter's state is. */
struct update_state {
    float *weight, *average, *moment, *variance;
};

PORTABLE void update_move(const struct nn_update *update, struct update_state state, float rate,
                          float step, bool decays)
{
    *state.weight -= rate * (step + (decays ? update->weight_decay * *state.weight : 0));
    *state.average += update->averaging * (*state.weight - *state.average);
}

/* Weights decay; biases do not. */
PORTABLE void adam_apply(const struct nn_update *update, struct update_state state, float gradient,
                         bool decays)
{
    *state.moment += (1 - update->beta1) * (gradient - *state.moment);
    *state.variance += (1 - update->beta2) * (gradient * gradient - *state.variance);
    float deviation = sqrtf(*state.variance * update->debias2) + ADAM_EPSILON;
    update_move(update, state, update->adam_rate, *state.moment * update->debias1 / deviation,
                decays);
}

/* Advances the momentum and returns Nesterov's look ahead. */
PORTABLE float muon_direction(const struct nn_update *update, float *moment, float gradient)
{
    *moment = update->muon_beta * *moment + gradient;
    return gradient + update->muon_beta * *moment;
}

/* Brings an orthogonal matrix's entries to the size of a typical AdamW step. */
PORTABLE float muon_scale(const struct nn_layer *layer)
{
    int rows = nn_layer_rows(layer);
    return 0.2f * sqrtf((float)(rows > layer->outputs ? rows : layer->outputs));
}

PORTABLE void muon_apply(const struct nn_update *update, struct update_state state, float scale,
                         float orthogonal)
{
    update_move(update, state, update->muon_rate, scale * orthogonal, true);
}

#endif
