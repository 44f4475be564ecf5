/* groundwork help: the program's account of itself, for people, editors and shells. */
#include "base/tree.h"
#include "cli/catalogue.h"
#include "cli/help/completion.h"
#include "cli/help/job_schema.h"
#include "cli/help/keys.h"
#include "cli/help/manual.h"

static gboolean keys, manual, schema, complete;

static const GOptionEntry options[] = {
    {"keys", 0, 0, G_OPTION_ARG_NONE, &keys,
     "List the keys of a job file, or those that contain a word", NULL},
    {"man", 0, 0, G_OPTION_ARG_NONE, &manual, "Print the manual page, in roff", NULL},
    {"schema", 0, 0, G_OPTION_ARG_NONE, &schema, "Print the JSON Schema of job files", NULL},
    {"complete", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &complete, NULL, NULL},
    {0},
};

static void print_schema(void)
{
    g_autoptr(json_t) tree = job_schema_create();
    tree_print_line(stdout, tree, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
}

static bool explain(const char *name, GError **error)
{
    const struct command *command = catalogue_find(name, error);
    if (command)
        catalogue_print_help(command);
    return command != NULL;
}

static bool run(char **operands, GError **error)
{
    if (keys + manual + schema > 1)
        return error_input(error, "choose one of --keys, --man and --schema");
    if (complete)
        completion_print(operands);
    else if (keys)
        return keys_print(*operands ? *operands : "", error);
    else if (manual)
        manual_print();
    else if (schema)
        print_schema();
    else if (*operands)
        return explain(*operands, error);
    else
        catalogue_print_overview(stdout);
    return true;
}

const struct command command_help = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "Explain a command or the keys of a job file",
    .examples = "  groundwork help run\n"
                "  groundwork help --keys slot\n"
                "  groundwork help --man | man -l -\n"
                "  groundwork help --schema > job.schema.json\n",
    .max_operands = G_MAXINT,
    .options = options,
    .run = run,
};
