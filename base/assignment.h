/* The Hungarian method: the cheapest way to give each row a column of its own.
 *
 * Rows are added one at a time, each by the shortest augmenting path under dual prices. Also
 * compiles as CUDA device code.
 */
#ifndef BASE_ASSIGNMENT_H
#define BASE_ASSIGNMENT_H

#include <float.h>
#include <stdbool.h>

#include "base/rng.h"

enum { ASSIGNMENT_MAX = 64 };

/* The caller supplies the memory, so that a GPU can keep it on chip. */
struct assignment {
    int row_of[ASSIGNMENT_MAX]; /* the result: each column's row, or -1 */
    int came_from[ASSIGNMENT_MAX];
    float row_price[ASSIGNMENT_MAX], column_price[ASSIGNMENT_MAX], slack[ASSIGNMENT_MAX];
};

/* `cost` is [rows][columns], with rows <= columns <= ASSIGNMENT_MAX. Costs that are not finite
 * give some valid assignment. */
PORTABLE void assignment_solve(const float *cost, int rows, int columns, struct assignment *work)
{
    for (int j = 0; j < columns; j++) {
        work->row_of[j] = -1;
        work->column_price[j] = 0;
    }
    for (int start = 0; start < rows; start++) {
        uint64_t reached = 0;
        int row = start, column = -1;
        work->row_price[start] = 0;
        while (row >= 0) {
            int next = -1;
            for (int j = 0; j < columns; j++) {
                if (reached >> j & 1)
                    continue;
                float slack =
                    cost[row * columns + j] - work->row_price[row] - work->column_price[j];
                if (column < 0 || slack < work->slack[j]) {
                    work->slack[j] = slack;
                    work->came_from[j] = column;
                }
                if (next < 0 || work->slack[j] < work->slack[next])
                    next = j;
            }
            float step = work->slack[next];
            work->row_price[start] += step;
            for (int j = 0; j < columns; j++) {
                if (reached >> j & 1) {
                    work->row_price[work->row_of[j]] += step;
                    work->column_price[j] -= step;
                } else {
                    work->slack[j] -= step;
                }
            }
            column = next;
            reached |= UINT64_C(1) << column;
            row = work->row_of[column];
        }
        for (; column >= 0; column = work->came_from[column])
            work->row_of[column] =
                work->came_from[column] < 0 ? start : work->row_of[work->came_from[column]];
    }
}

#endif
