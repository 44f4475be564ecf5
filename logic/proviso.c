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

/* The cut that ends a text's proviso, or NULL. */
static const char *final_cut(const char *english, size_t gist_size)
{
    const char *space = strrchr(english + gist_size, ' ');
    return space && g_ascii_isdigit(space[1]) ? space + 1 : NULL;
}

char *proviso_join(const GPtrArray *texts)
{
    const char *first = texts->pdata[0];
    g_autofree char *gist = proviso_gist(first);
    const char *cut = final_cut(first, strlen(gist)), *least = cut, *most = cut;
    for (guint i = 1; i < texts->len; i++) {
        const char *text = texts->pdata[i], *own = final_cut(text, strlen(gist));
        if (g_str_equal(text, first))
            continue;
        if (!cut || !own || own - text != cut - first || strncmp(text, first, cut - first) != 0)
            return g_strconcat(gist, ", with cuts that vary", NULL);
        least = g_ascii_strtod(own, NULL) < g_ascii_strtod(least, NULL) ? own : least;
        most = g_ascii_strtod(own, NULL) > g_ascii_strtod(most, NULL) ? own : most;
    }
    return least == most ? g_strdup(first)
                         : g_strdup_printf("%.*s%s to %s", (int)(cut - first), first, least, most);
}
