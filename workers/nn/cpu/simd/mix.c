/* Self-attention as two matrix products. The scores of a few tokens at a time are made, turned
 * into weights and used while they are still in the cache. */
#include "workers/nn/cpu/simd/simd.h"
#include "workers/nn/ops/tokens.h"

struct head {
    int tokens, channels;
    int pitch;      /* the tokens, padded */
    float *keys;    /* [TOKEN_HEAD][pitch] */
    float *values;  /* [pitch][TOKEN_HEAD] */
    float *weights; /* [MIX_QUERIES][pitch] */
};

static void gather(const struct head *head, const float *from)
{
    for (int token = 0; token < head->tokens; token++)
        memcpy(head->values + token * TOKEN_HEAD, from + token * 3 * head->channels,
               TOKEN_HEAD * sizeof *from);
}

/* Turns a row of scores into weights, and returns their sum. */
static float exponentiate(const struct head *head, float *row)
{
    int padded = (head->tokens + LANES - 1) / LANES * LANES;
    for (int i = head->tokens; i < padded; i++)
        row[i] = -INFINITY;
    float most = row[0], total = 0;
#pragma omp simd reduction(max : most)
    for (int i = 0; i < padded; i++)
        most = row[i] > most ? row[i] : most;
    SIMD_SUM(total)
    for (int i = 0; i < padded; i++) {
        row[i] = team_exp(row[i] - most);
        total += row[i];
    }
    return total;
}

static void mix_queries(const struct head *head, const float *queries, int count, float *mixed)
{
    simd_multiply(&(struct product){.rows = count,
                                    .columns = head->tokens,
                                    .depth = TOKEN_HEAD,
                                    .a = queries,
                                    .a_pitch = 3 * head->channels,
                                    .b = head->keys,
                                    .b_pitch = head->pitch,
                                    .c = head->weights,
                                    .c_pitch = head->pitch});
    float totals[MIX_QUERIES];
    for (int row = 0; row < count; row++)
        totals[row] = exponentiate(head, head->weights + row * head->pitch);
    simd_multiply(&(struct product){.rows = count,
                                    .columns = TOKEN_HEAD,
                                    .depth = head->tokens,
                                    .a = head->weights,
                                    .a_pitch = head->pitch,
                                    .b = head->values,
                                    .b_pitch = TOKEN_HEAD,
                                    .c = mixed,
                                    .c_pitch = head->channels});
    for (int row = 0; row < count; row++, mixed += head->channels)
        for (int c = 0; c < TOKEN_HEAD; c += LANES)
            vector_store(mixed + c, vector_load(mixed + c) * (1 / totals[row]));
}

void simd_mix(const struct nn_call *call)
{
    struct head head = {.tokens = nn_rows(call->out[0].shape),
                        .channels = call->out[0].shape.channels,
                        .pitch = call->out[1].shape.channels,
                        .keys = call->out[1].exact};
    head.values = head.keys + TOKEN_HEAD * head.pitch;
    head.weights = head.values + TOKEN_HEAD * head.pitch;
    for (int first = 0; first < head.channels; first += TOKEN_HEAD) {
        const float *queries = call->in[0].values + first;
        gather(&head, queries + head.channels);
        simd_transpose(head.values, head.keys, head.pitch, TOKEN_HEAD);
        gather(&head, queries + 2 * head.channels);
        for (int token = 0; token < head.tokens; token += MIX_QUERIES)
            mix_queries(&head, queries + token * 3 * head.channels,
                        MIN(MIX_QUERIES, head.tokens - token),
                        call->out[0].values + token * head.channels + first);
    }
}
