/* The keys of a job file, described for people from their tables of settings. */
#ifndef CLI_HELP_KEYS_H
#define CLI_HELP_KEYS_H

#include "coordinator/job.h"

/* The words that arrange a job file and are no settings, ending with a NULL name. */
struct keys_word {
    const char *name, *help;
};
extern const struct keys_word keys_words[];

/* What a key takes, and its default, for the caller to free: "1 to 64, or a list; default 12". */
char *keys_describe_values(const struct job_key *key);

/* Prints the keys whose names contain `part`, which is bad input if there is none. */
bool keys_print(const char *part, GError **error);

#endif
