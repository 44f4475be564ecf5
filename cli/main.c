/* Finds the command, runs it and turns its error into an exit status. */
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/catalogue.h"
#include "cli/colour.h"
#include "workers/perception/group.h"

/* Only `groundwork-rank` can join an MPI job. Without this, each rank would do all the work. */
static bool become_rank(char **arguments, GError **error)
{
    g_autofree char *program = file_beside_program("groundwork-rank");
    execv(program, arguments);
    return error_errno(error, ERROR_FAILED, program);
}

static bool run_command(char **argv, GError **error)
{
    bool asks_help = g_strv_contains((const char *[]){"--help", "-h", NULL}, argv[1]);
    const struct command *command = catalogue_find(asks_help ? "help" : argv[1], error);
    if (!command)
        return false;
    if (command->collective && g_getenv("PMIX_RANK") && !group_current())
        return become_rank(argv, error);
    g_auto(GStrv) operands = catalogue_parse(command, argv + 1, error);
    return operands && command->run(operands, error);
}

int main(int argc, char **argv)
{
    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    if (argc < 2) {
        catalogue_print_overview(stderr);
        return ERROR_INPUT;
    }
    g_autoptr(GError) error = NULL;
    if (g_strv_contains((const char *[]){"--version", "version", NULL}, argv[1]))
        puts("groundwork " GROUNDWORK_VERSION);
    else
        run_command(argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
        error_errno(&error, ERROR_FAILED, "standard output");
    if (!error)
        return 0;
    fprintf(stderr, "%sgroundwork:%s %s\n", colour_code(stderr, COLOUR_BAD),
            colour_code(stderr, COLOUR_PLAIN), error->message);
    return error_status(error);
}
