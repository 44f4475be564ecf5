/* The explain task of a point. A job with an `explain:` section has no other tasks. */
#include "base/tree.h"
#include "workers/runtime/plan/cost.h"
#include "workers/runtime/plan/draft.h"
#include "workers/runtime/tasks/explaining.h"

/* Making the cases finds a misspelt concept now, unless that takes a model. */
static bool check_cases(const struct intake *intake, GError **error)
{
    if (*intake->request->options.perception)
        return true;
    g_autoptr(json_t) meanings = NULL;
    g_autoptr(Cases) cases = intake_cases(intake, &meanings, error);
    return cases;
}

static json_t *survey(const json_t *inputs, GError **error)
{
    struct explain_request request = {0};
    g_autoptr(Intake) intake = explaining_open(inputs, &request, error);
    g_autoptr(json_t) identity =
        intake && check_cases(intake, error) ? explaining_identity(intake, error) : NULL;
    if (!identity)
        return NULL;
    const json_t *eyes = json_object_get(identity, "eyes");
    const char *model = json_object_get(eyes, "backbone") ? tree_text(eyes, "backbone")
                                                          : request.options.perception;
    return json_pack("{ss ss ss ss sI so}", "path", request.data, "layout",
                     dataset_layout(intake->dataset), "hash", hash_json(identity).text, "model",
                     model, "cases", (json_int_t)intake->images->len, "explain",
                     settings_dump(explain_settings, &request.options));
}

/* Opens the data once for all the points that have these inputs. */
static const json_t *find_survey(const struct draft *draft, const json_t *inputs, GError **error)
{
    struct hash key = hash_json(inputs);
    json_t *surveys = draft->planner->explained;
    g_autoptr(GError) cause = NULL;
    if (json_object_get(surveys, key.text) ||
        json_object_set_new(surveys, key.text, survey(inputs, &cause)) == 0)
        return json_object_get(surveys, key.text);
    const json_t *study = json_object_get(inputs, "study");
    choices_explain_missing(cause, tree_text(study, "data"), tree_text(draft->point, "data_hint"),
                            error);
    draft_blame(draft, study, "data");
    draft_blame_named(draft, SECTION_EXPLAIN, cause);
    return NULL;
}

static void set_basename(json_t *cells, const char *column, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    if (*path)
        json_object_set_new(cells, column, json_string(name));
}

bool draft_explain(const struct draft *draft, GError **error)
{
    if (json_object_get(draft->point, "rules")) {
        error_input(error, "a job with an explain section cannot have rules; explain.labelling "
                           "makes classes by rules");
        return draft_blame(draft, draft->point, "rules");
    }
    json_t *study = json_object_get(draft->point, SECTION_STUDY);
    g_autoptr(json_t) inputs = json_pack("{sO* sO}", "study", study, "explain",
                                         json_object_get(draft->point, SECTION_EXPLAIN));
    const json_t *found = find_survey(draft, inputs, error);
    if (!found)
        return false;
    bool sees = *tree_text(found, "model");
    const char *device =
        sees ? choices_device(draft->planner->choices, tree_text(draft->point, "device"), error)
             : "cpu";
    if (!device)
        return draft_blame(draft, draft->point, "device");
    set_basename(draft->cells, "dataset", tree_text(found, "path"));
    set_basename(draft->cells, "model", tree_text(found, "model"));
    draft_add_swept_cells(draft, SECTION_STUDY, study);
    draft_add_swept_cells(draft, SECTION_EXPLAIN, json_object_get(found, "explain"));

    g_autoptr(json_t) spec = json_pack("{ss si ss}", "experiment", tree_text(found, "hash"), "seed",
                                       draft->seed, "device", device);
    g_autofree char *label =
        g_strdup_printf("chains on %s%s%s, seed %d", tree_text(draft->cells, "dataset"),
                        sees ? " by " : "", tree_text(draft->cells, "model"), draft->seed);
    bool gpu = g_str_equal(device, "cuda");
    struct task task = {.kind = "explain",
                        .label = label,
                        .spec = spec,
                        .inputs = inputs,
                        .cost = cost_of_explaining((size_t)tree_int(found, "cases"), sees, gpu),
                        .flags = TASK_KEEPS_FILES | (gpu ? TASK_NEEDS_GPU : 0)};
    graph_add_row(draft->planner->graph, graph_add(draft->planner->graph, &task), draft->cells);
    return true;
}
