#include "logic/proviso.h"

#include <math.h>
#include <string.h>

/* The distance from one half up to which a cut goes without saying. */
static const double NEAR = 0.2;

bool proviso_is_due(double cut)
{
    return cut > 0 && fabs(cut - floor(cut) - 0.5) > NEAR;
}

void proviso_append(GString *english, bool first, const char *measure, double cut)
{
    double to_whole = fabs(cut - round(cut));
    int decimals = to_whole > 0 ? (int)CLAMP(ceil(-log10(to_whole)), 2, 8) : 0;
    g_string_append_printf(english, "%s%s over %.*f", first ? ", with " : " and ", measure,
                           decimals, cut);
}

char *proviso_english(const struct rule *rule, const char *measure, double cut)
{
    g_autofree char *english = rule_to_english(rule);
    GString *out = g_string_new(english);
    if (proviso_is_due(cut))
        proviso_append(out, true, measure, cut);
    return g_string_free(out, false);
}

char *proviso_gist(const char *english)
{
    const char *opening = strstr(english, ", with probability ");
    if (!opening)
        opening = strstr(english, ", with an expected count ");
    return opening ? g_strndup(english, opening - english) : g_strdup(english);
}
