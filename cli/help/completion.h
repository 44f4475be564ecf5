/* Completion of a command line. The scripts in deploy/completion/ only pass it on to a shell. */
#ifndef CLI_HELP_COMPLETION_H
#define CLI_HELP_COMPLETION_H

/* `words` follow "groundwork", and the last, perhaps empty, is being typed. Prints a line that is
 * "files" if a file's name would also do and else "words", and then for each word that could stand
 * there a line of that word, a tab and its meaning. */
void completion_print(char *const *words);

#endif
