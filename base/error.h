/* Errors are GErrors whose message is a sentence a person can act on.
 *
 * A function that can fail takes `GError **error` last and returns false or NULL. A message about
 * input reads "file:place: cause". The code is the exit status that the program ends with.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define ERROR_DOMAIN (error_domain())
GQuark error_domain(void);

enum error_code {
    ERROR_FAILED = 1, /* the work itself failed */
    ERROR_INPUT = 2,  /* a wrong call or bad input: trying again cannot help */
};

/* Each sets *error and returns false, for use in a return statement. */
bool error_input(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool error_failed(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for a failed system call: "path: <text of errno>". */
bool error_errno(GError **error, enum error_code code, const char *path);

/* Reports that `word` is no known `what`, naming the nearest of the NULL-terminated `known`, or
 * all of them when none is near. Returns false. */
bool error_unknown(GError **error, const char *what, const char *word, const char *const *known);

/* The exit status for an error of any domain. */
int error_status(const GError *error);

#endif
