/* Picking anchors (ops/pick.h) with its work in shared memory and all slots copied at once. */
#ifndef WORKERS_NN_CUDA_PICK_CUH
#define WORKERS_NN_CUDA_PICK_CUH

#include "workers/nn/ops/pick.h"

enum { PICK_MOST_CELLS = GPU_CHAIN_SCRATCH / sizeof(float) / PICK_WORK_ROWS };

DEVICE void shared_pick_forward(const nn_call *call)
{
    nn_call near = *call;
    near.out[2].exact = (float *)dynamic_shared();
    pick_anchors(&near);
    unsigned channels = call->out[0].shape.channels;
    TEAM_FOR (i, nn_size(call->out[0].shape))
        call->out[0].values[i] =
            call->in[1]
                .values[anchor_cell(call->out[1].exact, i / channels) * channels + i % channels];
}

/* Slots share a cell when the peaks run out. The first of them then adds for them all. */
DEVICE void shared_pick_backward(const nn_call *call)
{
    int slots = call->out[0].shape.width, *cells = (int *)dynamic_shared();
    unsigned channels = call->out[0].shape.channels;
    TEAM_FOR (slot, slots)
        cells[slot] = anchor_cell(call->out[1].exact, slot);
    team_sync();
    TEAM_FOR (i, nn_size(call->out[0].shape)) {
        int slot = i / channels, channel = i % channels;
        bool first = true;
        float sum = (float)call->out[0].gradient[i];
        for (int other = 0; other < slots; other++)
            if (other != slot && cells[other] == cells[slot]) {
                first &= other > slot;
                sum += (float)call->out[0].gradient[other * channels + channel];
            }
        if (first)
            value_add(call->in[1].gradient + cells[slot] * channels + channel, sum);
    }
}

#endif
