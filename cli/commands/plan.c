/* groundwork plan: checks a job and shows what running it would take. */
#include <stdio.h>

#include "base/cores.h"
#include "base/tree.h"
#include "cli/command.h"
#include "cli/runs/campaign.h"
#include "coordinator/folder.h"

static char *folder, *cache, **overrides;
static gboolean list_tasks, as_json;

static const GOptionEntry options[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, "The run folder (default runs/JOB)", "DIR"},
    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &overrides, "Override a key of the job",
     "KEY=VALUE"},
    {"cache", 0, 0, G_OPTION_ARG_FILENAME, &cache, "Count what this cache holds as done", "DIR"},
    {"tasks", 0, 0, G_OPTION_ARG_NONE, &list_tasks, "List each task that would run", NULL},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
    {0},
};

static void count(json_t *counts, const struct task *task, bool needed)
{
    json_object_update_new(counts,
                           json_pack("{si si si sf}", "total", tree_int(counts, "total") + 1,
                                     "done", tree_int(counts, "done") + !needed, "to_run",
                                     tree_int(counts, "to_run") + needed, "core_seconds",
                                     tree_real(counts, "core_seconds") + needed * task->cost));
}

static json_t *survey(const struct ledger *ledger)
{
    json_t *all = json_object(), *kinds = json_object(), *list = list_tasks ? json_array() : NULL;
    for (size_t i = 0; i < ledger->graph->task_count; i++) {
        const struct task *task = ledger->graph->tasks[i];
        if (!json_object_get(kinds, task->kind))
            json_object_set_new(kinds, task->kind, json_object());
        count(json_object_get(kinds, task->kind), task, ledger->needed[i]);
        count(all, task, ledger->needed[i]);
        if (list && ledger->needed[i])
            json_array_append_new(list, json_pack("{ss ss so sf}", "id", task->id.text, "kind",
                                                  task->kind, "label", tree_string(task->label),
                                                  "core_seconds", task->cost));
    }
    return json_pack("{so so so*}", "tasks", all, "kinds", kinds, "list", list);
}

static char *duration(double seconds)
{
    if (seconds < 100)
        return g_strdup_printf("%.0f s", seconds);
    return seconds < 6000 ? g_strdup_printf("%.0f min", seconds / 60)
                          : g_strdup_printf("%.1f h", seconds / 3600);
}

static void print_counts(const char *kind, const json_t *counts)
{
    g_autofree char *cost = duration(tree_real(counts, "core_seconds"));
    printf("%-10s %8d %8d %8d %11s\n", kind, tree_int(counts, "total"), tree_int(counts, "done"),
           tree_int(counts, "to_run"), cost);
}

static void print_plan(const json_t *plan)
{
    json_t *all = json_object_get(plan, "tasks"), *item;
    const char *kind;
    size_t index;
    json_array_foreach (json_object_get(plan, "list"), index, item)
        printf("%.8s %9.1f s  %s\n", tree_text(item, "id"), tree_real(item, "core_seconds"),
               tree_text(item, "label"));
    printf("%-10s %8s %8s %8s %11s\n", "", "tasks", "done", "to run", "core time");
    json_object_foreach (json_object_get(plan, "kinds"), kind, item)
        print_counts(kind, item);
    print_counts("all", all);
    g_autofree char *here = duration(tree_real(all, "core_seconds") / cores_available());
    if (tree_int(all, "to_run") > 0)
        printf("\nEstimated time on the %d cores here: %s\n", cores_available(), here);
}

static bool run(char **operands, GError **error)
{
    if (!folder)
        folder = campaign_default_folder(operands[0]);
    if (!folder_check_usable(folder, error))
        return false;
    g_autoptr(Campaign) campaign = campaign_load(operands[0], overrides, false, error);
    g_autoptr(Ledger) ledger = campaign ? ledger_read(folder, cache, campaign->graph, error) : NULL;
    if (!ledger)
        return false;
    g_autoptr(json_t) plan = survey(ledger);
    if (as_json)
        tree_print_line(stdout, plan, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    else
        print_plan(plan);
    return true;
}

const struct command command_plan = {
    .name = "plan",
    .operands = "JOB",
    .summary = "Check a job, and show which tasks would run and their estimated cost",
    .examples = "  groundwork plan table3 --set scale=paper\n"
                "  groundwork plan my.yaml --out runs/my --tasks\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
