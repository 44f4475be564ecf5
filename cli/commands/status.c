/* groundwork status: shows how a run is doing, or one task's log. */
#include <string.h>
#include <unistd.h>

#include "base/tree.h"
#include "cli/command.h"
#include "coordinator/status.h"
#include "coordinator/task_log.h"

enum { WATCH_SECONDS = 2 };

static gboolean watch, as_json, list_tasks;
static char *log_of;

static const GOptionEntry options[] = {
    {"watch", 0, 0, G_OPTION_ARG_NONE, &watch, "Keep showing it until the run ends", NULL},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON, one line each time", NULL},
    {"tasks", 0, 0, G_OPTION_ARG_NONE, &list_tasks, "List every task with its id and state", NULL},
    {"log", 0, 0, G_OPTION_ARG_STRING, &log_of, "Show the log of the task whose id starts so",
     "ID"},
    {0},
};

static void print_json(const json_t *tree)
{
    tree_print_line(stdout, tree, JSON_COMPACT | JSON_REAL_PRECISION(13));
}

static bool show_log(const char *folder, const json_t *tasks, GError **error)
{
    const char *id = NULL;
    size_t index, matches = 0;
    json_t *task;
    json_array_foreach (tasks, index, task)
        if (g_str_has_prefix(tree_text(task, "id"), log_of) && matches++ == 0)
            id = tree_text(task, "id");
    if (matches != 1)
        return error_input(error,
                           "%s: %zu tasks have an id that starts with '%s'; --tasks lists them",
                           folder, matches, log_of);
    g_auto(GStrv) lines = task_log_read(folder, id, error);
    for (char **line = lines; line && *line; line++)
        puts(*line);
    return lines != NULL;
}

static bool show_tasks(const char *folder, GError **error)
{
    g_autoptr(json_t) tasks = status_tasks(folder, error);
    if (tasks && log_of)
        return show_log(folder, tasks, error);
    size_t index;
    json_t *task;
    json_array_foreach (tasks, index, task)
        if (as_json)
            print_json(task);
        else
            printf("%.8s  %-8s %s\n", tree_text(task, "id"), tree_text(task, "state"),
                   tree_text(task, "label"));
    return tasks != NULL;
}

static bool run(char **operands, GError **error)
{
    if (list_tasks || log_of)
        return show_tasks(operands[0], error);
    for (;;) {
        g_autoptr(json_t) status = status_read(operands[0], error);
        if (!status)
            return false;
        if (watch && !as_json && isatty(STDOUT_FILENO))
            fputs("\033[H\033[J", stdout);
        if (as_json)
            print_json(status);
        else
            status_print(status, stdout);
        if (!watch || strcmp(tree_text(status, "state"), "running") != 0 || fflush(stdout) != 0)
            return true;
        g_usleep((gulong)WATCH_SECONDS * G_USEC_PER_SEC);
    }
}

const struct command command_status = {
    .name = "status",
    .operands = "DIR",
    .summary = "Show the state of a live, finished or dead run",
    .examples = "  groundwork status runs/table1 --watch\n"
                "  groundwork status runs/table1 --log 3fa94c01\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
