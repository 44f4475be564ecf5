/* The network that a benchmark runs: the one that `groundwork train --set ...` builds for CLEVR. */
#ifndef TESTS_SUPPORT_WORKLOAD_H
#define TESTS_SUPPORT_WORKLOAD_H

#include "workers/perception/model.h"

/* Returns an untrained model for "KEY=VALUE" settings (NULL-terminated; may be NULL), for the
 * caller to destroy. Exits on a bad setting. */
struct model *workload_model(char *const *settings);

/* The operations that direct convolution would need for one image of a training step. */
double workload_flop(const struct nn_graph *graph);

/* Parses a benchmark's command line, leaving the program's name and its operands in `argv`. Exits
 * with a message unless there are `operand_count` of those. */
void workload_parse(const GOptionEntry *options, const char *operands, int operand_count, int argc,
                    char **argv);

#endif
