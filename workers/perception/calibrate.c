#include "workers/perception/calibrate.h"

#include "workers/perception/pairing.h"

/* Candidates are e^(STEP * i), for i from -REACH to REACH. A few dozen images hold few mistakes,
 * so a Gaussian prior on the logarithm keeps the choice near 1. */
enum { REACH = 12, CANDIDATES = 2 * REACH + 1 };
#define STEP 0.08
#define PRIOR_SPREAD 0.3

static void add_case(double costs[CANDIDATES], const float *probabilities, int count, int actual)
{
    for (int i = 0; i < CANDIDATES; i++) {
        double power = exp(-STEP * (i - REACH)), sum = 0;
        for (int value = 0; value < count; value++)
            sum += pow(MAX(probabilities[value], 1e-9), power);
        costs[i] += log(sum) - power * log(MAX(probabilities[actual], 1e-9));
    }
}

static void add_scene(const struct model *model, const struct facts *truth,
                      const struct facts *predicted, size_t scene, double costs[][CANDIDATES])
{
    const struct network *network = &model->network;
    int partners[FACTS_MAX_OBJECTS];
    pairing_find(objects_of(predicted, scene), objects_of(truth, scene),
                 model->schema->object_width, 0, PAIRING_GATE, partners);
    for (int i = 0; i < facts_objects_in(predicted, scene); i++) {
        const float *row = facts_object(predicted, scene, i);
        const float presence[] = {row[OBJECT_PRESENCE], 1 - row[OBJECT_PRESENCE]};
        add_case(costs[NN_HEAD_PRESENCE], presence, 2, partners[i] < 0);
        if (partners[i] < 0)
            continue;
        for (int head = NN_HEAD_FIRST_CONCEPT; head < network->graph.heads.count; head++) {
            const struct schema_concept *entry = &model->schema->concepts[network->concepts[head]];
            int actual = facts_value(entry, facts_object(truth, scene, partners[i]));
            if (actual >= 0)
                add_case(costs[head], row + entry->column, entry->width, actual);
        }
    }
}

void calibrate(struct model *model, const struct facts *truth, const struct facts *predicted)
{
    double costs[NN_MAX_HEADS][CANDIDATES];
    for (int head = 0; head < NN_MAX_HEADS; head++)
        for (int i = 0; i < CANDIDATES; i++)
            costs[head][i] = pow(STEP * (i - REACH) / PRIOR_SPREAD, 2) / 2;
    for (size_t scene = 0; scene < truth->scene_count; scene++)
        add_scene(model, truth, predicted, scene, costs);
    for (int head = NN_HEAD_PRESENCE; head < model->network.graph.heads.count; head++) {
        int best = 0;
        for (int i = 1; i < CANDIDATES; i++)
            best = costs[head][i] < costs[head][best] ? i : best;
        model->temperatures[head] *= (float)exp(STEP * (best - REACH));
    }
}
