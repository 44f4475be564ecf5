#include "cli/catalogue.h"

#include <string.h>

#include "base/words.h"

#define COMMAND(name) extern const struct command command_##name;
#include "commands.inc"
#undef COMMAND

const struct command *const catalogue_commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc" // NOLINT(readability-duplicate-include): a list expanded twice
#undef COMMAND
    NULL};

const struct command *catalogue_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(catalogue_commands)] = {NULL};
    for (size_t i = 0; catalogue_commands[i]; i++) {
        if (strcmp(catalogue_commands[i]->name, name) == 0)
            return catalogue_commands[i];
        names[i] = catalogue_commands[i]->name;
    }
    error_unknown(error, "command", name, names);
    return NULL;
}

const GOptionEntry *catalogue_find_option(const struct command *command, const char *word)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    for (const GOptionEntry *option = command->options; option && option->long_name; option++)
        if (g_str_has_prefix(name, "--")
                ? strcmp(name + 2, option->long_name) == 0
                : strlen(name) == 2 && name[0] == '-' && name[1] == option->short_name)
            return option;
    return NULL;
}

GPtrArray *catalogue_options(const struct command *command)
{
    GPtrArray *shown = g_ptr_array_new();
    for (const GOptionEntry *option = command->options; option && option->long_name; option++)
        if (!(option->flags & G_OPTION_FLAG_HIDDEN))
            g_ptr_array_add(shown, (void *)option);
    return shown;
}

/* `operands` must outlive the context. */
static GOptionContext *context_for(const struct command *command, char ***operands)
{
    g_autofree char *program = g_strconcat("groundwork ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_set_prgname(program);
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, operands, NULL, NULL}, {0}};
    GOptionContext *context = g_option_context_new(*command->operands ? command->operands : NULL);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    g_option_context_add_main_entries(context, rest, NULL);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    return context;
}

/* The first word that looks like an option and is neither one nor the value of one, or NULL. */
static const char *find_stranger(const struct command *command, char **words)
{
    for (; *words; words++) {
        const GOptionEntry *option = catalogue_find_option(command, *words);
        if (!option && (*words)[0] == '-' && (*words)[1])
            return *words;
        if (option && option->arg != G_OPTION_ARG_NONE && !strchr(*words, '=') && words[1])
            words++;
    }
    return NULL;
}

static void refuse_option(const struct command *command, const char *word, GError **error)
{
    g_autoptr(GPtrArray) options = catalogue_options(command);
    g_autofree const char **names = g_new0(const char *, options->len + 2);
    for (guint i = 0; i < options->len; i++)
        names[i] = ((const GOptionEntry *)options->pdata[i])->long_name;
    names[options->len] = "help";
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const char *bare = name + strspn(name, "-");
    int nearest = words_nearest(names, bare);
    for (int i = 0; nearest < 0 && *bare && names[i]; i++) /* --output, --lab */
        if (g_str_has_prefix(bare, names[i]) || g_str_has_prefix(names[i], bare))
            nearest = i;
    if (nearest >= 0)
        error_input(error, "unknown option '%s'; did you mean '--%s'?", name, names[nearest]);
    else
        error_input(error, "unknown option '%s'; 'groundwork %s --help' lists them", name,
                    command->name);
}

char **catalogue_parse(const struct command *command, char **arguments, GError **error)
{
    g_auto(GStrv) operands = NULL;
    g_auto(GStrv) unread = g_strdupv(arguments);
    g_autoptr(GOptionContext) context = context_for(command, &operands);
    g_autoptr(GError) fault = NULL;
    if (!g_option_context_parse_strv(context, &unread, &fault)) {
        const char *stranger = find_stranger(command, arguments + 1);
        if (stranger && fault->code == G_OPTION_ERROR_UNKNOWN_OPTION)
            refuse_option(command, stranger, error);
        else
            g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    if (!operands)
        operands = g_new0(char *, 1);
    int count = (int)g_strv_length(operands);
    if (count >= command->min_operands && count <= command->max_operands)
        return g_steal_pointer(&operands);
    error_input(error, "usage: groundwork %s %s (see --help)", command->name, command->operands);
    return NULL;
}

void catalogue_print_overview(FILE *stream)
{
    fputs("Groundwork " CATALOGUE_PURPOSE ".\n\nUsage: groundwork COMMAND [OPTION...]\n\n", stream);
    int width = 0;
    for (const struct command *const *command = catalogue_commands; *command; command++)
        width = MAX(width, (int)strlen((*command)->name));
    for (const struct command *const *command = catalogue_commands; *command; command++)
        fprintf(stream, "  %-*s  %s\n", width, (*command)->name, (*command)->summary);
    fputs("\n'groundwork COMMAND --help' gives a command's options, with examples.\n"
          "To begin, try 'groundwork run quickstart', or 'groundwork init DATA' with your own "
          "images.\n",
          stream);
}

void catalogue_print_help(const struct command *command)
{
    char **operands = NULL;
    g_autoptr(GOptionContext) context = context_for(command, &operands);
    g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);
    fputs(help, stdout);
}
