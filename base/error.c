#include "base/error.h"

#include <errno.h>

#include "base/words.h"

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

bool error_unknown(GError **error, const char *what, const char *word, const char *const *known)
{
    int nearest = words_nearest(known, word);
    if (nearest >= 0)
        return error_input(error, "unknown %s '%s'; did you mean '%s'?", what, word,
                           known[nearest]);
    g_autofree char *all = g_strjoinv(", ", (char **)known);
    return error_input(error, "unknown %s '%s'; known: %s", what, word, all);
}

int error_status(const GError *error)
{
    if (error->domain == ERROR_DOMAIN)
        return error->code;
    return error->domain == G_OPTION_ERROR ? ERROR_INPUT : ERROR_FAILED;
}
