#include "workers/report/page/escape.h"

#include <stdbool.h>
#include <string.h>

void escape_html(GString *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            g_string_append_printf(out, "&#%d;", *text);
        else
            g_string_append_c(out, g_ascii_iscntrl(*text) && *text != '\n' ? ' ' : *text);
    }
}

/* An underscore inside a word starts no emphasis. A colon or an at sign could start a link. */
void escape_markdown(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool harmless =
            (*at == '_' && at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1])) ||
            (*at == ':' && at[1] == ' ');
        if (strchr("\\`*_[]<>|~$&#!@:", *at) && !harmless)
            g_string_append_c(out, '\\');
        g_string_append_c(out, g_ascii_iscntrl(*at) ? ' ' : *at);
    }
}

/* All of these work in LaTeX's default font encoding, without any package. */
static const char *latex_for(gunichar letter)
{
    static const struct {
        gunichar letter;
        const char *text;
    } spellings[] = {
        {'\\', "\\textbackslash{}"},
        {'~', "\\textasciitilde{}"},
        {'^', "\\textasciicircum{}"},
        {'<', "\\textless{}"},
        {'>', "\\textgreater{}"},
        {'|', "\\textbar{}"},
        {'`', "\\textasciigrave{}"},
        {'"', "\\texttt{\\char34}"},
        {'[', "{[}"}, /* which would be an argument of the line break before it */
        {']', "{]}"},
        {'*', "{*}"},
        {0x00b1, "$\\pm$"},
        {0x2013, "--"},
        {0x2020, "\\dag{}"},
        {0x2026, "\\dots{}"},
        {0x2212, "$-$"},
        {0x2248, "$\\approx$"},
        {0x2264, "$\\leq$"},
        {0x2265, "$\\geq$"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (spellings[i].letter == letter)
            return spellings[i].text;
    return NULL;
}

void escape_latex(GString *out, const char *text)
{
    static const char accented[] = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝ"
                                   "ćčěğıłńňőřśşšůűźżžČŁŠŽ";
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        int length = (int)(g_utf8_next_char(text) - text);
        if (latex_for(letter))
            g_string_append(out, latex_for(letter));
        else if (!g_unichar_isprint(letter))
            g_string_append_c(out, ' ');
        else if (strchr("#$%&_{}", *text))
            g_string_append_c(g_string_append_c(out, '\\'), *text);
        else if (length == 1 || g_utf8_strchr(accented, -1, letter))
            g_string_append_len(out, text, length);
        else
            g_string_append_printf(out, "\\ifdefined\\Umathcode %.*s\\else U+%04X\\fi{}", length,
                                   text, letter);
        if (*text == '-' && text[1] == '-') /* two hyphens would become a dash */
            g_string_append(out, "{}");
    }
}
