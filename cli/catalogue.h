/* The table of commands, and how a command's line is read and explained. */
#ifndef CLI_CATALOGUE_H
#define CLI_CATALOGUE_H

#include <stdio.h>

#include "cli/command.h"

#define CATALOGUE_PURPOSE "turns images and very few labels into rules a person can read"

/* In order of name, NULL-terminated. */
extern const struct command *const catalogue_commands[];

/* Returns the command, or NULL with an error that suggests one. */
const struct command *catalogue_find(const char *name, GError **error);

/* The option that `word` names as "--name", "--name=value" or "-n", hidden or not; or NULL. */
const GOptionEntry *catalogue_find_option(const struct command *command, const char *word);

/* The options that help shows, in a new array that borrows them. */
GPtrArray *catalogue_options(const struct command *command);

/* Stores the options of `arguments`, whose first is the command's name, and returns the operands
 * for the caller to free. --help ends the program. */
char **catalogue_parse(const struct command *command, char **arguments, GError **error);

void catalogue_print_overview(FILE *stream);
void catalogue_print_help(const struct command *command);

#endif
