/* A command of the program. Each cli/commands/NAME.c defines `const struct command command_NAME`.
 */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/error.h"

struct command {
    const char *name;
    const char *operands; /* as in a usage line: "MODEL IMAGE..." */
    const char *summary;  /* one line */
    const char *examples; /* indented lines for the end of --help */
    int min_operands, max_operands;
    bool collective;             /* under mpirun, its ranks work as one group */
    const GOptionEntry *options; /* may be NULL */
    /* `operands` is NULL-terminated. On failure the program prints the error and exits with its
     * status. */
    bool (*run)(char **operands, GError **error);
};

#endif
