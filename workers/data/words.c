#include "workers/data/words.h"

#include <string.h>

static bool is_blank(const char *character)
{
    gunichar code = g_utf8_get_char(character);
    return g_unichar_isspace(code) || g_unichar_type(code) == G_UNICODE_FORMAT;
}

char *words_tidy(const char *text)
{
    if (g_str_is_ascii(text) || !g_utf8_validate(text, -1, NULL))
        return g_strstrip(g_strdup(text));
    const char *end = text + strlen(text);
    while (text < end && is_blank(text))
        text = g_utf8_next_char(text);
    while (text < end && is_blank(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    return g_utf8_normalize(text, end - text, G_NORMALIZE_NFC);
}

static char *join_spaces(char *text)
{
    char *end = text;
    for (const char *next = text; *next; next++) {
        bool space = *next == ' ' || g_ascii_iscntrl(*next);
        if (!space || (end > text && end[-1] != ' '))
            *end++ = space ? ' ' : *next;
    }
    *end = '\0';
    return text;
}

char *words_fold(const char *text)
{
    g_autofree char *tidy = words_tidy(text);
    if (g_str_is_ascii(tidy) || !g_utf8_validate(tidy, -1, NULL))
        return join_spaces(g_ascii_strdown(tidy, -1));
    g_autofree char *plain = g_utf8_normalize(tidy, -1, G_NORMALIZE_NFKC);
    return join_spaces(g_utf8_strdown(plain, -1));
}

bool words_end_in(const char *name, const char *const *endings)
{
    const char *ending = strrchr(name, '.');
    return ending && words_find(endings, ending) >= 0;
}
