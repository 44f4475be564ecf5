/* The dialect of ops/team.h on a GPU, where a team is a thread block of whole warps. */
#ifndef WORKERS_NN_CUDA_TEAM_CUH
#define WORKERS_NN_CUDA_TEAM_CUH

#include <float.h>
#include <limits.h>

#include "base/assignment.h"
#include "workers/nn/cuda/warp.cuh"

typedef gpu_value nn_value;

#define KERNEL [[maybe_unused]] DEVICE
#define TEAM_SHARED __shared__
#define TEAM_FOR(i, count) for (int i = threadIdx.x; i < (count); i += blockDim.x)
#define SIMD
#define SIMD_SUM(...)

enum { TEAM_LANES = 1 };

KERNEL bool team_leads(void)
{
    return threadIdx.x == 0;
}

KERNEL void team_sync(void)
{
    __syncthreads();
}

/* Gives lane i of every warp the value of warp i's first lane, or `absent`. */
template <typename T> KERNEL T team_exchange(T value, T absent)
{
    __shared__ T values[GPU_WARP];
    if (lane_index() == 0)
        values[warp_index()] = value;
    __syncthreads();
    value = lane_index() < (int)blockDim.x / GPU_WARP ? values[lane_index()] : absent;
    __syncthreads();
    return value;
}

KERNEL float team_sum(float value)
{
    return lanes_sum<1, GPU_WARP>(team_exchange(lanes_sum<1, GPU_WARP>(value), 0.0f));
}

/* An integer that orders as the float does. */
KERNEL int float_rank(float value)
{
    int bits = __float_as_int(value + 0.0f);
    return bits < 0 ? bits ^ INT_MAX : bits;
}

/* The highest rank (x) in the warp, with the lowest index (y) that has it. */
KERNEL int2 warp_best(int2 entry)
{
    int top = __reduce_max_sync(ALL_LANES, entry.x);
    return {top, __reduce_min_sync(ALL_LANES, entry.x == top ? entry.y : INT_MAX)};
}

KERNEL int team_argmax(float value, int index)
{
    return warp_best(team_exchange(warp_best({float_rank(value), index}), {INT_MIN, INT_MAX})).y;
}

/* assignment_solve with a lane for each column, which also holds the price of that column's row.
 * Returns the row of this lane's column. */
KERNEL int warp_assign(const float *cost, int rows, int columns)
{
    int lane = lane_index(), row_of = -1;
    float row_price = 0, column_price = 0;
    for (int start = 0; start < rows; start++) {
        bool reached = false;
        int row = start, column = -1, came_from = -1;
        float price = 0, start_price = 0, slack = 0;
        while (row >= 0) {
            bool open = lane < columns && !reached;
            float offer = open ? cost[row * columns + lane] - price - column_price : 0;
            if (open && (column < 0 || offer < slack)) {
                slack = offer;
                came_from = column;
            }
            column = warp_best(open ? int2{float_rank(-slack), lane} : int2{INT_MIN, INT_MAX}).y;
            float step = __shfl_sync(ALL_LANES, slack, column);
            row = __shfl_sync(ALL_LANES, row_of, column);
            price = __shfl_sync(ALL_LANES, row_price, column);
            start_price += step;
            row_price += reached ? step : 0;
            column_price -= reached ? step : 0;
            slack -= step;
            reached |= lane == column;
        }
        for (int before; column >= 0; column = before) {
            before = __shfl_sync(ALL_LANES, came_from, column);
            row = __shfl_sync(ALL_LANES, row_of, max(before, 0));
            price = __shfl_sync(ALL_LANES, row_price, max(before, 0));
            if (lane == column) {
                row_of = before < 0 ? start : row;
                row_price = before < 0 ? start_price : price;
            }
        }
    }
    return row_of;
}

/* Fills in work->row_of as assignment_solve does. The whole team calls it, and then team_sync. */
KERNEL void team_assign(const float *cost, int rows, int columns, struct assignment *work)
{
    if (columns <= GPU_WARP && warp_index() == 0)
        work->row_of[lane_index()] = warp_assign(cost, rows, columns);
    else if (team_leads())
        assignment_solve(cost, rows, columns, work);
}

KERNEL float team_exp(float x)
{
    return __expf(x > 80.0f ? 80.0f : x);
}

#endif
