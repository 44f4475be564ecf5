#include "base/error.h"

#include <errno.h>
#include <string.h>

GQuark error_domain(void)
{
    return g_quark_from_static_string("groundwork");
}

G_GNUC_PRINTF(3, 0)
static void set(GError **error, enum error_code code, const char *format, va_list arguments)
{
    g_propagate_error(error, g_error_new_valist(ERROR_DOMAIN, (int)code, format, arguments));
}

bool error_input(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set(error, ERROR_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool error_failed(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set(error, ERROR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool error_errno(GError **error, enum error_code code, const char *path)
{
    const char *cause = g_strerror(errno);
    g_set_error(error, ERROR_DOMAIN, (int)code, "%s: %s", path, cause);
    return false;
}

/* Levenshtein distance, ignoring case. */
static size_t edits_between(const char *a, const char *b)
{
    size_t length = strlen(b);
    g_autofree size_t *row = g_new0(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t swap = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(swap, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

bool error_unknown(GError **error, const char *what, const char *word, const char *const *known)
{
    const char *nearest = NULL;
    size_t fewest = strlen(word) > 4 ? 3 : 2;
    for (const char *const *name = known; *name; name++) {
        size_t edits = edits_between(word, *name);
        if (edits < fewest) {
            fewest = edits;
            nearest = *name;
        }
    }
    if (nearest)
        return error_input(error, "unknown %s '%s'; did you mean '%s'?", what, word, nearest);
    g_autofree char *all = g_strjoinv(", ", (char **)known);
    return error_input(error, "unknown %s '%s'; known: %s", what, word, all);
}

int error_status(const GError *error)
{
    if (error->domain == ERROR_DOMAIN)
        return error->code;
    return error->domain == G_OPTION_ERROR ? ERROR_INPUT : ERROR_FAILED;
}
