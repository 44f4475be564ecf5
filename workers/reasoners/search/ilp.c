/* The `ilp` reasoner for scenes: the best rule of the search, and how sure of it a verdict must be.
 */
#include "logic/proviso.h"
#include "workers/reasoners/search/search.h"
#include "workers/reasoners/validation.h"

struct model {
    struct rule *rule;
    double threshold; /* of the rule's probability; 0 to judge the likeliest facts */
    double error_rate;
};

static void *learn(struct examples examples, const struct reasoner_options *options,
                   GError **error G_GNUC_UNUSED)
{
    struct finding best;
    findings_search(examples, options, &best, 1);
    struct model model = {best.rule,
                          options->probable ? validation_rule_threshold(best.rule, examples) : 0,
                          best.error_rate};
    return g_memdup2(&model, sizeof model);
}

static void destroy(void *model)
{
    rule_destroy(((struct model *)model)->rule);
    g_free(model);
}

static const struct rule *rule(const void *model)
{
    return ((const struct model *)model)->rule;
}

static char *summary(const void *data)
{
    const struct model *model = data;
    return proviso_english(model->rule, "probability", model->threshold);
}

static struct judgement judge(const void *data, const struct facts *facts, size_t scene)
{
    const struct model *model = data;
    float chance = rule_probability(model->rule, facts, scene);
    bool verdict =
        model->threshold > 0 ? chance > model->threshold : rule_holds(model->rule, facts, scene);
    return (struct judgement){verdict, chance,
                              verdict ? rule_likely_witnesses(model->rule, facts, scene) : 0};
}

static json_t *save(const void *data)
{
    const struct model *model = data;
    return json_pack("{so sf sf}", "rule", saved_rule(model->rule), "threshold", model->threshold,
                     "error_rate", model->error_rate);
}

static void *load(const struct schema *schema, json_t *saved, GError **error)
{
    struct model model = {0};
    const char *text;
    if (!saved_unpack(saved, error, "{ss s?F s?F}", "rule", &text, "threshold", &model.threshold,
                      "error_rate", &model.error_rate))
        return NULL;
    model.rule = rule_parse(schema, text, error);
    return model.rule ? g_memdup2(&model, sizeof model) : NULL;
}

const struct reasoner_kind reasoner_ilp = {"ilp", learn,        destroy,      summary,
                                           judge, .rule = rule, .save = save, .load = load};
