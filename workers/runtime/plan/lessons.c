/* The reason task of a point: its rule's examples, and the reasoner that learns from them. */
#include <string.h>

#include "base/tree.h"
#include "workers/reasoners/reasoner.h"
#include "workers/runtime/plan/cost.h"
#include "workers/runtime/plan/draft.h"

static bool plan_examples(const struct draft *draft, int size, struct folds *folds, GError **error)
{
    const json_t *named = json_object_get(draft->point, "rules");
    const struct rule *rule = source_rule(draft->source, tree_text(named, "text"), error);
    for (int fold = 0; fold < study_folds(draft->source->study); fold++) {
        const struct sample *train =
            rule ? source_train(draft->source, rule, draft->seed, fold, size, error) : NULL;
        const struct sample *test = train ? source_test(draft->source, rule, fold, error) : NULL;
        if (test && !draft->observer) {
            train = source_described(draft->source, train, true, error);
            test = train ? source_described(draft->source, test, false, error) : NULL;
        }
        if (!test) {
            g_prefix_error(error, "rule '%s': ", tree_text(named, "name"));
            return draft_blame(draft, draft->point, "rules");
        }
        if (!folds_add(folds, draft->observer, fold, train, test, error))
            return draft_blame(draft, draft->point, "predictions");
    }
    return true;
}

/* All reasoners and settings share their examples, so those are planned once. The planner owns the
 * result. */
static const struct folds *examples_of(const struct draft *draft, int size, GError **error)
{
    g_autofree char *name = g_strdup_printf(
        "%p %p %d %d %s", (void *)draft->source, (const void *)draft->observer, draft->seed, size,
        tree_text(json_object_get(draft->point, "rules"), "text"));
    struct folds *known = g_hash_table_lookup(draft->planner->lessons, name);
    if (known)
        return known;
    struct folds folds = folds_create(draft->source);
    if (!plan_examples(draft, size, &folds, error)) {
        folds_clear(&folds);
        return NULL;
    }
    known = g_memdup2(&folds, sizeof folds);
    g_hash_table_insert(draft->planner->lessons, g_steal_pointer(&name), known);
    return known;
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
    int size = tree_int(json_object_get(point, SECTION_STUDY), "train_size");
    const struct folds *folds = examples_of(draft, size, error);
    if (!folds)
        return false;
    json_object_set_new(draft->cells, "train_size",
                        json_integer(size ? size : (json_int_t)folds->train_images));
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
                               .cost = cost_of_reasoning(folds->images)},
                 folds);
    return true;
}
