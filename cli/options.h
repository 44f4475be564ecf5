/* Reading the values of options, which commands take as text. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/error.h"

/* Each leaves *number alone if `text` is NULL, as when the option was not given. */
bool option_whole(const char *option, const char *text, guint64 low, guint64 high, guint64 *number,
                  GError **error);
bool option_real(const char *option, const char *text, double low, double high, double *number,
                 GError **error);

/* The same for --threads. */
bool option_threads(const char *text, int *threads, GError **error);

/* The same for one of the NULL-terminated `names`, whose index is stored. */
bool option_choice(const char *option, const char *text, const char *const *names, int *index,
                   GError **error);

#endif
