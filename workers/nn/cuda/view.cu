/* The augmented view, which has too many pixels for one block an image. A thread makes one. */
#include "workers/nn/ops/source.h"

static __global__ void __launch_bounds__(GPU_VIEW_THREADS)
    draw_view(const __grid_constant__ gpu_view view, gpu_feed feed)
{
    __shared__ nn_sample sample;
    __shared__ uint16_t drawn[3 * GPU_VIEW_THREADS];
    block_copy(&sample, feed.samples + blockIdx.z);
    await_predecessor();
    __syncthreads();
    nn_call call = {};
    call.op = &view.op;
    call.out[0].shape = view.shape;
    call.sample = &sample;
    call.rgb = feed.rgb + sample.image * feed.stored_bytes;

    int fold = view.fold.value, pixels = view.shape.width * view.area.value;
    int first = blockIdx.x * GPU_VIEW_THREADS, pixel = first + threadIdx.x;
    if (pixel < pixels) {
        int cell = divide(pixel, view.area), place = pixel - cell * view.area.value;
        int line = divide(place, view.fold);
        float colour[3];
        view_pixel(&call, (cell - line) * fold + place, blockIdx.y * fold + line, colour);
        for (int c = 0; c < 3; c++)
            ((nn_value *)drawn)[3 * threadIdx.x + c] = (nn_value)colour[c];
    }
    __syncthreads();
    nn_value *out =
        view.values + 3 * (((size_t)blockIdx.z * view.shape.height + blockIdx.y) * pixels + first);
    TEAM_FOR (i, 3 * min(pixels - first, (int)GPU_VIEW_THREADS))
        out[i] = ((nn_value *)drawn)[i];
}

const void *gpu_view_kernel(void)
{
    return (const void *)draw_view;
}
