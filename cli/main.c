/* Finds the command, parses its options and turns its error into an exit status. */
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "workers/perception/group.h"

#define COMMAND(name) extern const struct command command_##name;
#include "commands.inc"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc" // NOLINT(readability-duplicate-include): a list expanded twice
#undef COMMAND
    NULL};

static void print_overview(FILE *stream)
{
    fputs("Groundwork turns images and very few labels into rules a person can read.\n\n"
          "Usage: groundwork COMMAND [OPTION...]\n\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'groundwork COMMAND --help' lists a command's options.\n", stream);
}

static const struct command *find_command(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(commands)] = {NULL};
    for (size_t i = 0; commands[i]; i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
        names[i] = commands[i]->name;
    }
    error_unknown(error, "command", name, names);
    return NULL;
}

/* Only `groundwork-rank` can join an MPI job. Without this, each rank would do all the work. */
static bool become_rank(char **arguments, GError **error)
{
    g_autofree char *program = file_beside_program("groundwork-rank");
    execv(program, arguments);
    return error_errno(error, ERROR_FAILED, program);
}

/* argv[0] is the command, and argv[-1] the program. */
static bool run_command(int argc, char **argv, GError **error)
{
    const struct command *command = find_command(argv[0], error);
    if (!command)
        return false;
    if (command->collective && g_getenv("PMIX_RANK") && !group_current())
        return become_rank(argv - 1, error);
    g_autofree char *program = g_strconcat("groundwork ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_set_prgname(program);

    g_auto(GStrv) operands = NULL;
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, NULL}, {0}};
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    g_option_context_add_main_entries(context, rest, NULL);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;

    if (!operands)
        operands = g_new0(char *, 1);
    int count = (int)g_strv_length(operands);
    if (count < command->min_operands || count > command->max_operands)
        return error_input(error, "usage: %s %s (see --help)", program, command->operands);
    return command->run(operands, error);
}

int main(int argc, char **argv)
{
    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    if (argc < 2) {
        print_overview(stderr);
        return ERROR_INPUT;
    }
    g_autoptr(GError) error = NULL;
    if (g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, argv[1]))
        print_overview(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        puts("groundwork " GROUNDWORK_VERSION);
    else
        run_command(argc - 1, argv + 1, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        error_errno(&error, ERROR_FAILED, "standard output");
    if (!error)
        return 0;
    fprintf(stderr, "groundwork: %s\n", error->message);
    return error_status(error);
}
