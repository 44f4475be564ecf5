/* Rules: learned, typed or loaded, and applied to scenes. */
#include <string.h>

#include "base/file.h"
#include "library/private.h"
#include "logic/facts_recast.h"
#include "workers/reasoners/reasoner.h"

struct groundwork_rule {
    struct theory *theory;
    bool needed[SCHEMA_MAX_CONCEPTS];
};

/* Takes over the theory, and passes NULL on. */
static struct groundwork_rule *wrap(struct theory *theory)
{
    if (!theory)
        return NULL;
    struct groundwork_rule *rule = g_new0(struct groundwork_rule, 1);
    rule->theory = theory;
    theory_mark_concepts(theory, rule->needed);
    return rule;
}

static struct facts *gather(const struct groundwork_example *examples, size_t count, bool *labels,
                            GError **error)
{
    size_t positives = 0;
    for (size_t i = 0; i < count; i++)
        positives += labels[i] = examples[i].label;
    if (positives == 0 || positives == count) {
        error_input(error, "learning needs positive and negative examples, but has %zu and %zu",
                    positives, count - positives);
        return NULL;
    }
    g_autoptr(Facts) facts = facts_create(examples[0].scene->facts->schema);
    for (size_t i = 0; i < count; i++) {
        if (!schema_equal(facts->schema, examples[i].scene->facts->schema)) {
            error_input(error, "example %zu has other concepts than the first", i);
            return NULL;
        }
        facts_copy_scene(facts, examples[i].scene->facts, 0);
    }
    return g_steal_pointer(&facts);
}

struct groundwork_rule *groundwork_rule_learn(const struct groundwork_example *examples,
                                              size_t count, const char *reasoner,
                                              const char *const *settings, uint64_t seed,
                                              struct groundwork_error **error)
{
    g_auto(Call) call = call_begin(error);
    if (g_strcmp0(reasoner, "external") == 0) {
        error_input(&call.fault, "the library starts no programs, so it has no external reasoner");
        return NULL;
    }
    g_autofree bool *labels = g_new(bool, count);
    g_autoptr(json_t) given = settings_from_pairs((char *const *)settings, &call.fault);
    g_autoptr(Facts) facts = given ? gather(examples, count, labels, &call.fault) : NULL;
    return facts ? wrap(theory_learn(reasoner ? reasoner : "ilp", (struct examples){facts, labels},
                                     given, seed, 1, &call.fault))
                 : NULL;
}

struct groundwork_rule *groundwork_rule_parse(const struct groundwork_model *model,
                                              const char *text, struct groundwork_error **error)
{
    g_auto(Call) call = call_begin(error);
    return wrap(theory_from_rule(perceiver_schema(model->perceiver), text, &call.fault));
}

struct groundwork_rule *groundwork_rule_load(const char *path, struct groundwork_error **error)
{
    g_auto(Call) call = call_begin(error);
    return wrap(theory_load(path, &call.fault));
}

static char *write_as(const struct groundwork_rule *rule, enum theory_form form)
{
    g_auto(Call) call G_GNUC_UNUSED = call_begin(NULL);
    return theory_write(rule->theory, form);
}

bool groundwork_rule_save(const struct groundwork_rule *rule, const char *path,
                          struct groundwork_error **error)
{
    g_auto(Call) call = call_begin(error);
    g_autofree char *text = write_as(rule, THEORY_SAVED);
    return text ? file_write_text(path, text, &call.fault)
                : error_input(&call.fault, "%s: this kind of rule cannot be saved", path);
}

void groundwork_rule_free(struct groundwork_rule *rule)
{
    if (rule)
        theory_destroy(rule->theory);
    g_free(rule);
}

char *groundwork_rule_english(const struct groundwork_rule *rule)
{
    return write_as(rule, THEORY_SUMMARY);
}

char *groundwork_rule_prolog(const struct groundwork_rule *rule)
{
    return write_as(rule, THEORY_PROLOG);
}

bool groundwork_rule_apply(const struct groundwork_rule *rule, const struct groundwork_scene *scene,
                           struct groundwork_verdict *verdict, struct groundwork_error **error)
{
    g_auto(Call) call = call_begin(error);
    g_autoptr(Facts) facts =
        facts_recast(scene->facts, theory_schema(rule->theory), rule->needed, &call.fault);
    if (!facts) {
        g_prefix_error(&call.fault, "the scene does not fit the rule: ");
        return false;
    }
    struct judgement judgement = theory_judge(rule->theory, facts, 0);
    *verdict = (struct groundwork_verdict){judgement.verdict, judgement.probability, 0};
    for (int i = 0; i < scene->object_count; i++)
        verdict->objects |= (judgement.objects >> scene->rows[i] & 1) << i;
    return true;
}
