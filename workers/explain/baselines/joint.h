/* Joint training of a bottleneck model: the label's loss reaches the concepts' probes through the
 * rules, so the concepts are free to carry more than their names say. */
#ifndef WORKERS_EXPLAIN_BASELINES_JOINT_H
#define WORKERS_EXPLAIN_BASELINES_JOINT_H

#include "workers/explain/narrator/probes.h"
#include "workers/explain/rules/rules.h"

struct bottleneck {
    struct probe_set *probes;
    struct rules *rules;
};

/* Starts from a sequential model and returns a new one: that of the epoch with the best validation
 * accuracy. `features` are standardised, with a row for each of the lesson's. */
struct bottleneck joint_train(const struct lesson *lesson, const float *features,
                              struct bottleneck start, uint64_t seed);

void bottleneck_clear(struct bottleneck *model);

typedef struct bottleneck Bottleneck;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bottleneck, bottleneck_clear)

#endif
