/* Run folders with invented results, for tests and benchmarks of reports. */
#ifndef TESTS_SUPPORT_MADE_UP_RUN_H
#define TESTS_SUPPORT_MADE_UP_RUN_H

#include <stddef.h>

/* A full grid of reason tasks, all done. Each has `metrics` results, and a rule's usual texts. */
struct made_up_grid {
    int rules, levels, reasoners, seeds, metrics;
};

/* Returns the number of lines that its results.csv would have. */
size_t made_up_run_write(const char *folder, struct made_up_grid grid);

#endif
