/* Runs a test once on each of the CPU back end's instruction sets. */
#ifndef TESTS_SUPPORT_ISA_H
#define TESTS_SUPPORT_ISA_H

#include "tests/support/check.h"
#include "workers/nn/cpu/isa.h"

#define ISA_TEST(test, set)                                                                        \
    {                                                                                              \
#test " on " set, test, .initial_state = (set)                                             \
    }
#define ISA_TESTS(test) ISA_TEST(test, "avx512"), ISA_TEST(test, "avx2"), ISA_TEST(test, "baseline")

/* Returns the test's set, which engines made from now on use too. Skips the test if this processor
 * lacks it. */
const struct cpu_isa *isa_or_skip(void **state);

#endif
