#include "cli/init/proposal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/compare.h"
#include "logic/text.h"

enum { MOST_TARGET_RULES = 8, MOST_EXAMPLE_RULES = 2, MOST_TRIES = 32 };

/* F1 says little about a rule that holds of nearly every image. */
#define TELLING_SHARE 0.6

struct proposal {
    const struct study *study;
    const struct facts *truth;
    json_t *rules;
    size_t room;
    int tries;
    double most_share; /* of images that a rule may hold of */
    GError *fault;     /* why the first that failed did */
};

bool proposal_is_target(const struct study *study, const struct schema_concept *entry)
{
    return schema_find(study_schema(study), entry->name) < 0;
}

static bool has_examples(const struct study *study, const struct rule *rule, bool described,
                         GError **error)
{
    for (int fold = 0; fold < study_folds(study); fold++) {
        g_autoptr(ImageSet) train = study_train_examples(study, rule, 1, fold, 0, error);
        g_autoptr(ImageSet) known =
            train && described ? study_described(study, train, true, error) : NULL;
        if (!train || (described && !known))
            return false;
    }
    g_autoptr(ImageSet) test = study_test_examples(study, rule, 0, error);
    return test != NULL;
}

bool proposal_has_true_facts(const struct study *study, json_t *rules)
{
    const char *name;
    json_t *text;
    json_object_foreach (rules, name, text) {
        g_autoptr(Rule) rule = rule_parse(study_label_schema(study), json_string_value(text), NULL);
        if (!has_examples(study, rule, true, NULL))
            return false;
    }
    return true;
}

static bool is_telling(const struct proposal *proposal, const struct rule *rule)
{
    size_t count = 0, total = proposal->truth->scene_count;
    for (size_t scene = 0; scene < total; scene++)
        count += rule_holds(rule, proposal->truth, scene);
    return (double)count <= proposal->most_share * (double)total;
}

/* `test` follows the concept's name: ="red", say. */
static bool propose(struct proposal *proposal, const struct schema_concept *entry, const char *name,
                    const char *test)
{
    if (json_object_size(proposal->rules) == proposal->room || proposal->tries++ >= MOST_TRIES)
        return false;
    g_autoptr(GString) text = g_string_new(entry->scope == CONCEPT_OF_OBJECT ? "exists " : "");
    text_append_quoted(text, entry->name, '"');
    g_string_append(text, test);
    GError **fault = proposal->fault ? NULL : &proposal->fault;
    g_autoptr(Rule) rule = rule_parse(study_label_schema(proposal->study), text->str, fault);
    g_autofree char *plain = rule ? rule_to_text(rule) : NULL;
    if (rule && is_telling(proposal, rule) && has_examples(proposal->study, rule, false, fault))
        return json_object_set_new(proposal->rules, name, json_string(plain)) == 0;
    g_prefix_error(fault, "%s: ", plain ? plain : text->str);
    return false;
}

static bool propose_value(struct proposal *proposal, const struct schema_concept *entry, int value)
{
    g_autoptr(GString) test = g_string_new("=");
    text_append_quoted(test, entry->values[value], '"');
    g_autofree char *name = g_strjoin("_", entry->name, entry->values[value], NULL);
    return propose(proposal, entry, name, test->str);
}

/* Of "no" and "yes" the second is meant; of two others, F1 says more about the rarer. */
static int positive_value(const struct facts *truth, const struct schema_concept *entry)
{
    size_t counts[3] = {0};
    for (size_t scene = 0; scene < truth->scene_count; scene++)
        counts[1 + facts_value(entry, facts_image(truth, scene))]++;
    int yes = schema_find_value(entry, "yes");
    return yes >= 0 ? yes : counts[2] <= counts[1];
}

static void propose_upper_half(struct proposal *proposal, const struct schema_concept *entry)
{
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(float));
    for (size_t scene = 0; scene < proposal->truth->scene_count; scene++)
        if (!isnan(facts_image(proposal->truth, scene)[entry->column]))
            g_array_append_val(numbers, facts_image(proposal->truth, scene)[entry->column]);
    if (numbers->len == 0)
        return;
    g_array_sort(numbers, compare_floats);
    g_autoptr(GString) test = g_string_new(">");
    text_append_exact(test, g_array_index(numbers, float, (numbers->len - 1) / 2));
    g_autofree char *name = g_strconcat(entry->name, "_high", NULL);
    propose(proposal, entry, name, test->str);
}

static void propose_for(struct proposal *proposal, const struct schema_concept *entry, bool all)
{
    bool of_image = entry->scope == CONCEPT_OF_IMAGE;
    if (entry->kind == CONCEPT_NUMERIC && of_image)
        propose_upper_half(proposal, entry);
    else if (entry->kind == CONCEPT_CATEGORICAL && of_image && entry->width == 2)
        propose_value(proposal, entry, positive_value(proposal->truth, entry));
    else if (entry->kind == CONCEPT_CATEGORICAL)
        for (int value = 0; value < entry->width; value++)
            if (propose_value(proposal, entry, value) && !all)
                break;
}

static void propose_all(struct proposal *proposal, bool targets, double most_share)
{
    const struct schema *schema = proposal->truth->schema;
    proposal->most_share = most_share;
    proposal->tries = 0;
    for (int i = 0; i < schema->concept_count; i++)
        if (proposal_is_target(proposal->study, &schema->concepts[i]) == targets)
            propose_for(proposal, &schema->concepts[i], targets);
}

json_t *proposal_rules(const struct study *study, const struct facts *truth, GError **error)
{
    bool hides = study_schema(study)->concept_count < truth->schema->concept_count;
    g_autoptr(json_t) rules = json_object();
    struct proposal proposal = {study, truth, rules,
                                .room = hides ? MOST_TARGET_RULES : MOST_EXAMPLE_RULES};
    if (!hides)
        propose_all(&proposal, false, TELLING_SHARE);
    if (json_object_size(rules) == 0)
        propose_all(&proposal, hides, 1);
    g_autoptr(GError) fault = proposal.fault;
    if (hides && fault && json_object_size(rules) > 0)
        fprintf(stderr, "Note: the job has no rule for %s\n", fault->message);
    if (!hides || json_object_size(rules) > 0)
        return g_steal_pointer(&rules);
    error_input(error, "no rule can be learned for the target: %s",
                fault ? fault->message : "it must be a category, or a number of the whole image");
    return NULL;
}
