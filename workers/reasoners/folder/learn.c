#include "workers/reasoners/folder/learn.h"

#include <string.h>

#include "workers/reasoners/folder/demands.h"
#include "workers/reasoners/kind.h"

/* The helper that yields an example's objects, where no one predicate of the folder does. */
#define MEMBER "object_of_example"

static void append_goal(GString *out, const char *goal, const char *first, const char *second)
{
    g_autofree char *text = goal_fill(goal, first, second);
    g_string_append(out, text);
}

static void write_member(const void *context, GString *out, const char *object)
{
    const GPtrArray *members = ((const struct folder_table *)context)->members;
    append_goal(out, members->len == 1 ? members->pdata[0] : MEMBER "(" FIRST ", " SECOND ")",
                "Scene", object);
}

static void write_test(const void *context, GString *out, const struct rule_node *test,
                       const char *owner, const char *number)
{
    const GPtrArray *goals = ((const struct folder_table *)context)->tests->pdata[test->subject];
    append_goal(out, goals->pdata[number ? 0 : test->value], owner, number);
}

static void write_related(const void *context, GString *out, int relation, const char *a,
                          const char *b)
{
    append_goal(out, ((const struct folder_table *)context)->relations->pdata[relation], a, b);
}

/* The printed program's verdicts: a rule is read plainly, whatever its theory adds to it. */
static struct confusion score(const struct theory *theory, const struct folder_table *table)
{
    struct confusion tally = {0};
    for (size_t scene = 0; scene < table->facts->scene_count; scene++) {
        bool verdict = theory->kind->rule
                           ? rule_holds(theory->kind->rule(theory->model), table->facts, scene)
                           : theory_judge(theory, table->facts, scene).verdict;
        confusion_add(&tally, &table->labels[scene], &verdict, 1);
    }
    return tally;
}

static void append_comments(GString *out, const struct theory *theory, const struct views *views,
                            const struct folder_table *table, const char *ending)
{
    struct confusion tally = score(theory, table);
    g_string_append_printf(out, "%% reasoner:%s tp:%zu fn:%zu tn:%zu fp:%zu f1:%.3f\n",
                           theory_reasoner(theory), tally.tp, tally.fn, tally.tn, tally.fp,
                           confusion_f1(tally));
    g_string_append_printf(out, "%% Not proved optimal: %s.\n", ending);
    if (views->probabilistic)
        g_string_append(out, "% The program ignores the probabilities that it was learned from.\n");
    for (unsigned i = 0; i < views->items->len; i++) {
        g_autofree char *goal = goal_fill(views_at(views, i)->goal, "_", "_");
        if (views_at(views, i)->role == VIEW_UNUSABLE)
            g_string_append_printf(out, "%% Not used, as it has too many values: %s\n", goal);
    }
}

static char *write_program(const struct theory *theory, const struct views *views,
                           const struct folder_table *table, const char *ending)
{
    GString *out = g_string_new(NULL);
    g_autofree char *head = views_prolog_of(views, views->task->bias->head.name);
    append_comments(out, theory, views, table, ending);
    theory_append_prolog(
        theory, out,
        &(struct prolog_dialect){head, NULL, table, write_member, write_test, write_related});
    for (unsigned i = 0; table->members->len > 1 && i < table->members->len; i++) {
        g_string_append(out, MEMBER "(Scene, Object) :- ");
        append_goal(out, table->members->pdata[i], "Scene", "Object");
        g_string_append(out, ".\n");
    }
    return g_string_free(out, false);
}

static const char *ending_of(const struct stop *stop)
{
    if (!stop || !stop_due(stop))
        return "this reasoner gives no proofs";
    return stop->interrupted ? "this is the best so far when interrupted"
                             : "this is the best so far when time ran out";
}

struct judge {
    const struct bias *bias;
    const struct folder_table *table;
};

static bool admits(const void *context, const struct rule *rule)
{
    const struct judge *judge = context;
    return demands_admit(judge->bias, judge->table, rule);
}

bool folder_learn(const struct task *task, const char *reasoner, const json_t *settings,
                  uint64_t seed, int threads, const struct stop *stop, struct folder_result *result,
                  GError **error)
{
    if (strcmp(reasoner, reasoner_external.name) == 0)
        return error_input(error, "an external reasoner runs only in a job");
    if (!reasoner_check(reasoner, settings, error))
        return false;
    g_autoptr(Views) views = views_create(task, error);
    if (views && !demands_check(views, reasoner, error))
        return false;
    g_autoptr(FolderTable) table = views ? folder_table_create(views, error) : NULL;
    struct judge judge = {task->bias, table};
    struct reasoner_limits limits = {stop, demands_bound_rules(task->bias) ? admits : NULL, &judge};
    g_autoptr(Theory) theory =
        table ? theory_learn_within(reasoner, (struct examples){table->facts, table->labels},
                                    settings, seed, threads, limits, error)
              : NULL;
    if (!theory) {
        g_autofree char *folder = g_path_get_dirname(task->background_path);
        g_prefix_error(error, "%s: ", folder);
        return false;
    }
    *result = (struct folder_result){write_program(theory, views, table, ending_of(stop)),
                                     theory_write(theory, THEORY_GRAPHVIZ)};
    return true;
}
