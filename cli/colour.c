#include "cli/colour.h"

#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

const char *colour_code(FILE *stream, enum colour colour)
{
    static const char *const codes[] = {
        [COLOUR_PLAIN] = "\033[0m", [COLOUR_GOOD] = "\033[32m", [COLOUR_BAD] = "\033[1;31m"};
    const char *refusal = g_getenv("NO_COLOR"), *terminal = g_getenv("TERM");
    bool wanted = !(refusal && *refusal) && terminal && !g_str_equal(terminal, "dumb");
    return wanted && isatty(fileno(stream)) ? codes[colour] : "";
}
