/* The parts of a vision transformer, for frozen networks: they have no backward pass. */
#ifndef WORKERS_NN_OPS_TOKENS_H
#define WORKERS_NN_OPS_TOKENS_H

#include "workers/nn/ops/team.h"

/* The channels of one head of attention. */
enum { TOKEN_HEAD = 64 };

/* The table has a row for the class token, then one to add to each patch. */
KERNEL void tokens_forward(const struct nn_call *call)
{
    int channels = call->out[0].shape.channels;
    const nn_value *patches = call->in[0].values, *table = call->in[1].values;
    nn_value *tokens = call->out[0].values;
    TEAM_FOR (c, channels)
        tokens[c] = table[c];
    TEAM_FOR (i, nn_size(call->in[0].shape))
        tokens[channels + i] = (nn_value)((float)patches[i] + (float)table[channels + i]);
}

/* x times the normal distribution function, to within 1e-6. The polynomial is a minimax fit to the
 * logarithm of that function's lower tail. */
KERNEL float gelu_of(float x)
{
    float a = fabsf(x), fit = -0.0359240041f + a * (0.00491064078f - a * 0.000328072997f);
    fit = -0.693173259f + a * (-0.797665355f + a * (-0.318842463f + a * fit));
    return (x > 0 ? x : 0) - a * team_exp(fit);
}

KERNEL void gelu_forward(const struct nn_call *call)
{
    const nn_value *x = call->in[0].values;
    nn_value *y = call->out[0].values;
    int size = nn_size(call->in[0].shape);
    SIMD
    TEAM_FOR (i, size)
        y[i] = (nn_value)gelu_of((float)x[i]);
}

/* One head of one token. The softmax is taken in one pass, against the largest score so far. */
KERNEL void mix_head(const nn_value *query, const nn_value *keys, int tokens, int channels,
                     nn_value *mixed)
{
    float own[TOKEN_HEAD], sums[TOKEN_HEAD] = {0}, most = -1e30f, total = 0;
    for (int c = 0; c < TOKEN_HEAD; c++)
        own[c] = (float)query[c];
    for (int token = 0; token < tokens; token++) {
        const nn_value *key = keys + token * 3 * channels, *value = key + channels;
        float score = 0;
        SIMD_SUM(score)
        for (int c = 0; c < TOKEN_HEAD; c++)
            score += own[c] * (float)key[c];
        float top = score > most ? score : most;
        float kept = team_exp(most - top), weight = team_exp(score - top);
        most = top;
        total = total * kept + weight;
        for (int c = 0; c < TOKEN_HEAD; c++)
            sums[c] = sums[c] * kept + weight * (float)value[c];
    }
    for (int c = 0; c < TOKEN_HEAD; c++)
        mixed[c] = (nn_value)(sums[c] / total);
}

/* Self-attention. A token's row holds its queries, already scaled, then its keys and its values. */
KERNEL void mix_forward(const struct nn_call *call)
{
    int tokens = nn_rows(call->out[0].shape), channels = call->out[0].shape.channels;
    TEAM_FOR (item, tokens * (channels / TOKEN_HEAD)) {
        int token = item % tokens, first = item / tokens * TOKEN_HEAD;
        const nn_value *head = call->in[0].values + first;
        mix_head(head + token * 3 * channels, head + channels, tokens, channels,
                 call->out[0].values + token * channels + first);
    }
}

/* A back end may keep here one head's keys and values, and the scores of MIX_QUERIES tokens. */
enum { MIX_QUERIES = 48, MIX_WORK_ROWS = 2 * TOKEN_HEAD + MIX_QUERIES };

PORTABLE int mix_work_pitch(int tokens)
{
    return (tokens + 15) / 16 * 16 | 16;
}

#endif
