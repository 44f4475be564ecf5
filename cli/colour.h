/* Colour on a terminal. It only repeats what the words say. */
#ifndef CLI_COLOUR_H
#define CLI_COLOUR_H

#include <stdio.h>

enum colour { COLOUR_PLAIN, COLOUR_GOOD, COLOUR_BAD };

/* What switches `stream` to a colour: empty unless it is a terminal, and also if NO_COLOR is set
 * to anything but the empty string or TERM is "dumb". */
const char *colour_code(FILE *stream, enum colour colour);

#endif
