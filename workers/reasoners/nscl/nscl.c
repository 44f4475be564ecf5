/* The `nscl` reasoner, after the Neuro-Symbolic Concept Learner: the search proposes programs,
 * each one's parameters are learned by gradient, and the best trained program is kept. */
#include <string.h>

#include "base/rng.h"
#include "logic/proviso.h"
#include "workers/reasoners/nscl/executor.h"
#include "workers/reasoners/search/search.h"
#include "workers/reasoners/validation.h"

enum { BATCH = 64 };
static const double LEARNING_RATE = 0.1;

struct model {
    struct rule *program;
    GArray *parameters;
    double threshold;
    double rule_threshold; /* the cut of the bare program's probability that acts most alike */
};

static void destroy(void *data)
{
    struct model *model = data;
    rule_destroy(model->program);
    g_array_unref(model->parameters);
    g_free(model);
}

/* Takes ownership of the program. */
static struct model *model_create(struct rule *program)
{
    struct model model = {program, executor_initial_parameters(program), 0.5, 0};
    return g_memdup2(&model, sizeof model);
}

static double *parameters_of(const struct model *model)
{
    return &g_array_index(model->parameters, double, 0);
}

static float probability(const struct model *model, const struct facts *facts, size_t scene)
{
    double log_odds = executor_run(model->program, model->parameters, facts, scene, false, NULL);
    return (float)(1 / (1 + exp(-log_odds)));
}

/* Adam, with a rate that falls to zero. Every program sees the same batches. */
static void train(struct model *model, struct examples examples,
                  const struct reasoner_options *options)
{
    size_t count = model->parameters->len;
    g_autofree double *gradient = g_new0(double, 3 * count);
    double *mean = gradient + count, *square = mean + count;
    for (int step = 1; step <= options->nscl_steps && !reasoner_must_stop(options); step++) {
        struct rng rng = rng_keyed(options->seed, step, 1);
        memset(gradient, 0, count * sizeof *gradient);
        for (int i = 0; i < BATCH; i++) {
            size_t scene = rng_below(&rng, (uint32_t)examples.facts->scene_count);
            executor_run(model->program, model->parameters, examples.facts, scene,
                         examples.labels[scene], gradient);
        }
        double rate = LEARNING_RATE * (1 - (step - 1.0) / options->nscl_steps) *
                      sqrt(1 - pow(0.99, step)) / (1 - pow(0.9, step));
        for (size_t i = 0; i < count; i++) {
            mean[i] += 0.1 * (gradient[i] - mean[i]);
            square[i] += 0.01 * (gradient[i] * gradient[i] - square[i]);
            parameters_of(model)[i] -= rate * mean[i] / (sqrt(square[i]) + 1e-3);
        }
    }
}

/* Sets the threshold, and returns minus the log likelihood of the labels. */
static double calibrate(struct model *model, struct examples examples)
{
    size_t count = examples.facts->scene_count;
    g_autofree float *chances = g_new(float, count);
    double cost = 0, f1;
    for (size_t scene = 0; scene < count; scene++) {
        chances[scene] = probability(model, examples.facts, scene);
        cost -= log(1e-6 + (examples.labels[scene] ? chances[scene] : 1 - chances[scene]));
    }
    model->threshold = validation_threshold(chances, examples.labels, count, &f1);
    return cost;
}

static double mimic_threshold(const struct model *model, const struct facts *facts)
{
    g_autofree bool *verdicts = g_new(bool, facts->scene_count);
    for (size_t scene = 0; scene < facts->scene_count; scene++)
        verdicts[scene] = probability(model, facts, scene) > model->threshold;
    return validation_rule_threshold(model->program, (struct examples){facts, verdicts});
}

static void *learn(struct examples examples, const struct reasoner_options *options,
                   GError **error G_GNUC_UNUSED)
{
    g_autofree struct finding *findings = g_new(struct finding, options->nscl_programs);
    int count = findings_search(examples, options, findings, options->nscl_programs);
    struct model *best = NULL;
    double lowest = INFINITY;
    for (int i = 0; i < count; i++) {
        if (best && reasoner_must_stop(options)) {
            rule_destroy(findings[i].rule);
            continue;
        }
        struct model *model = model_create(findings[i].rule);
        train(model, examples, options);
        double score = finding_score(options, calibrate(model, examples), findings[i].length,
                                     findings[i].size);
        if (best && !(score < lowest)) {
            destroy(model);
            continue;
        }
        g_clear_pointer(&best, destroy);
        best = model;
        lowest = score;
    }
    if (best)
        best->rule_threshold = mimic_threshold(best, examples.facts);
    return best;
}

static const struct rule *rule(const void *model)
{
    return ((const struct model *)model)->program;
}

static char *summary(const void *data)
{
    const struct model *model = data;
    return proviso_english(model->program, "probability roughly", model->rule_threshold);
}

static struct judgement judge(const void *data, const struct facts *facts, size_t scene)
{
    const struct model *model = data;
    float chance = probability(model, facts, scene);
    bool verdict = chance > model->threshold;
    return (struct judgement){verdict, chance,
                              verdict ? rule_likely_witnesses(model->program, facts, scene) : 0};
}

static json_t *save(const void *data)
{
    const struct model *model = data;
    return json_pack("{so sf sf so}", "rule", saved_rule(model->program), "threshold",
                     model->threshold, "rule_threshold", model->rule_threshold, "parameters",
                     saved_list(parameters_of(model), model->parameters->len));
}

static void *load(const struct schema *schema, json_t *saved, GError **error)
{
    const char *text;
    double threshold, rule_threshold = 0;
    json_t *parameters;
    if (!saved_unpack(saved, error, "{ss sF s?F so}", "rule", &text, "threshold", &threshold,
                      "rule_threshold", &rule_threshold, "parameters", &parameters))
        return NULL;
    struct rule *program = rule_parse(schema, text, error);
    if (!program)
        return NULL;
    struct model *model = model_create(program);
    model->threshold = threshold;
    model->rule_threshold = rule_threshold;
    if (saved_numbers(parameters, parameters_of(model), model->parameters->len, error))
        return model;
    destroy(model);
    return NULL;
}

const struct reasoner_kind reasoner_nscl = {"nscl", learn,        destroy,      summary,
                                            judge,  .rule = rule, .save = save, .load = load};
