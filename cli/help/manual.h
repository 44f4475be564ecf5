/* The manual page groundwork(1), made from the tables of commands and settings. */
#ifndef CLI_HELP_MANUAL_H
#define CLI_HELP_MANUAL_H

/* Prints it in roff. */
void manual_print(void);

#endif
