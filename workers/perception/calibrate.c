#include "workers/perception/calibrate.h"

#include "workers/perception/pairing.h"

/* Candidates are e^(STEP * i), for i from -REACH to REACH. A few dozen images hold few mistakes,
 * so a Gaussian prior on the logarithm keeps the choice near 1. */
enum { REACH = 20, CANDIDATES = 2 * REACH + 1 };
#define STEP 0.08
#define PRIOR_SPREAD 0.3

/* The negative log-likelihood of the cases so far, under each candidate. */
struct costs {
    double of[CANDIDATES];
};

static void add_case(struct costs *costs, const float *probabilities, int count, int actual)
{
    for (int i = 0; i < CANDIDATES; i++) {
        double power = exp(-STEP * (i - REACH)), sum = 0;
        for (int value = 0; value < count; value++)
            sum += pow(MAX(probabilities[value], 1e-9), power);
        costs->of[i] += log(sum) - power * log(MAX(probabilities[actual], 1e-9));
    }
}

static void add_row(struct costs *costs, const struct schema *schema, enum concept_scope scope,
                    const float *actual, const float *row)
{
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        if (entry->scope == scope && entry->kind == CONCEPT_CATEGORICAL &&
            facts_value(entry, actual) >= 0)
            add_case(&costs[c], row + entry->column, entry->width, facts_value(entry, actual));
    }
}

static float best_factor(const struct costs *costs)
{
    double least = INFINITY, best = 0;
    for (int i = 0; i < CANDIDATES; i++) {
        double exponent = STEP * (i - REACH),
               cost = costs->of[i] + pow(exponent / PRIOR_SPREAD, 2) / 2;
        if (cost < least) {
            least = cost;
            best = exponent;
        }
    }
    return (float)exp(best);
}

void calibrate(struct model *model, const struct facts *truth, const struct facts *predicted)
{
    const struct schema *schema = model->schema;
    g_autofree struct costs *costs = g_new0(struct costs, schema->concept_count + 1);
    struct costs *presence = &costs[schema->concept_count];
    for (size_t scene = 0; scene < truth->scene_count; scene++) {
        add_row(costs, schema, CONCEPT_OF_IMAGE, facts_image(truth, scene),
                facts_image(predicted, scene));
        if (facts_objects_in(truth, scene) == 0) /* perhaps not annotated */
            continue;
        int partners[FACTS_MAX_OBJECTS];
        pairing_find(objects_of(predicted, scene), objects_of(truth, scene), schema->object_width,
                     0, PAIRING_GATE, partners);
        for (int i = 0; i < facts_objects_in(predicted, scene); i++) {
            const float *row = facts_object(predicted, scene, i);
            add_case(presence, (float[]){row[OBJECT_PRESENCE], 1 - row[OBJECT_PRESENCE]}, 2,
                     partners[i] < 0);
            if (partners[i] >= 0)
                add_row(costs, schema, CONCEPT_OF_OBJECT, facts_object(truth, scene, partners[i]),
                        row);
        }
    }
    for (int c = 0; c <= schema->concept_count; c++)
        model->scales[c].spread *= best_factor(&costs[c]);
}
