/* Graphs and batches as JSON, for the PyTorch twin (tests/peers/twin/). Keys are named after the
 * fields of the structs. Each tree is a new reference. */
#ifndef TESTS_SUPPORT_DESCRIBE_H
#define TESTS_SUPPORT_DESCRIBE_H

#include "base/json.h"
#include "tests/support/batch.h"

/* The twin has only SlotVAE's operations, and other graphs cannot be described. */
bool describe_covers(const struct nn_graph *graph);

json_t *describe_graph(const struct nn_graph *graph);
json_t *describe_samples(const struct batch *batch);
json_t *describe_update(const struct nn_update *update);
json_t *describe_losses(const double losses[NN_LOSS_COUNT]);

#endif
