/* The reason task of a point: its rule's examples, and the reasoner that learns from them. */
#include <string.h>

#include "proto/tree.h"
#include "workers/reasoners/reasoner.h"
#include "workers/runtime/plan/cost.h"
#include "workers/runtime/plan/draft.h"

static bool plan_examples(const struct draft *draft, struct folds *folds, GError **error)
{
    const json_t *named = json_object_get(draft->point, "rules");
    int size = tree_int(json_object_get(draft->point, SECTION_STUDY), "train_size");
    const struct rule *rule = source_rule(draft->source, tree_text(named, "text"), error);
    for (int fold = 0; fold < study_folds(draft->source->study); fold++) {
        const struct sample *train =
            rule ? source_train(draft->source, rule, draft->seed, fold, size, error) : NULL;
        const struct sample *test = train ? source_test(draft->source, rule, fold, error) : NULL;
        if (!test) {
            g_prefix_error(error, "rule '%s': ", tree_text(named, "name"));
            return draft_blame(draft, draft->point, "rules");
        }
        if (fold == 0)
            json_object_set_new(draft->cells, "train_size",
                                json_integer(size ? size : (json_int_t)train->set->count));
        if (!folds_add(folds, draft->observer, fold, train, test, error))
            return draft_blame(draft, draft->point, "predictions");
    }
    return true;
}

bool draft_reason(const struct draft *draft, GError **error)
{
    const json_t *point = draft->point, *given = json_object_get(point, SECTION_REASONING);
    const char *reasoner = tree_text(point, "reasoners");
    json_t *rule = json_object_get(json_object_get(point, "rules"), "name");
    json_t *settings = choices_reasoning(draft->planner->choices, given, error);
    if (!settings || !reasoner_check(reasoner, given, error))
        return draft_blame(draft, point, "reasoners") ||
               draft_blame_named(draft, SECTION_REASONING, *error);
    json_object_set(draft->cells, "rule", rule);
    json_object_set(draft->cells, "reasoner", json_object_get(point, "reasoners"));
    json_object_set(draft->cells, "facts", json_object_get(point, "facts"));
    draft_add_swept_cells(draft, SECTION_STUDY, json_object_get(point, SECTION_STUDY));
    g_auto(Folds) folds = folds_create(draft->source);
    if (!plan_examples(draft, &folds, error))
        return false;
    draft_add_swept_cells(draft, SECTION_REASONING, settings);

    json_t *files =
        strcmp(reasoner, "external") == 0
            ? choices_command_files(draft->planner->choices, tree_text(settings, "command"))
            : NULL;
    g_autoptr(json_t) spec = json_pack(
        "{si ss sO si sO* ss}", "version", REASONER_VERSION, "reasoner", reasoner, "settings",
        settings, "seed", draft->seed, "files", files, "schema", draft->source->schema_hash.text);
    g_autofree char *truth = g_strdup_printf("true facts, seed %d", draft->seed);
    g_autofree char *label = g_strdup_printf(
        "%s on %s, %d images, %s", reasoner, json_string_value(rule),
        tree_int(draft->cells, "train_size"), draft->observer ? draft->observer->label : truth);
    draft_report(draft,
                 (struct task){.kind = "reason",
                               .label = label,
                               .spec = spec,
                               .cost = cost_of_reasoning(folds.images)},
                 &folds);
    return true;
}
