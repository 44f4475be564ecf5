#include "cli/options.h"

#include "base/words.h"

enum { MAX_THREADS = 1024 };

bool option_whole(const char *option, const char *text, guint64 low, guint64 high, guint64 *number,
                  GError **error)
{
    return !text || g_ascii_string_to_unsigned(text, 10, low, high, number, NULL) ||
           error_input(error,
                       "--%s must be a whole number from %" G_GUINT64_FORMAT
                       " to %" G_GUINT64_FORMAT ", not '%s'",
                       option, low, high, text);
}

bool option_real(const char *option, const char *text, double low, double high, double *number,
                 GError **error)
{
    if (!text)
        return true;
    char *end;
    *number = g_ascii_strtod(text, &end);
    return (end != text && !*end && *number >= low && *number <= high) ||
           error_input(error, "--%s must be a number from %g to %g, not '%s'", option, low, high,
                       text);
}

bool option_threads(const char *text, int *threads, GError **error)
{
    guint64 number = (guint64)*threads;
    bool read = option_whole("threads", text, 1, MAX_THREADS, &number, error);
    *threads = (int)number;
    return read;
}

bool option_choice(const char *option, const char *text, const char *const *names, int *index,
                   GError **error)
{
    return !text || (*index = words_find(names, text)) >= 0 ||
           error_unknown(error, option, text, names);
}
