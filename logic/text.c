#include "logic/text.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/tree.h"

void text_append_exact(GString *out, float number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (int precision = 6; precision <= 9; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if ((float)strtod(digits, NULL) == number)
            break;
    }
    g_string_append(out, digits);
}

void text_append_rounded(GString *out, float number, int decimals)
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    if (!(fabsf(number) < 1e9f)) {
        text_append_exact(out, number);
        return;
    }
    uint64_t units = (uint64_t)(fabsf(number) * scales[decimals] + 0.5);
    bool negative = number < 0 && units > 0;
    for (; decimals > 0 && units % 10 == 0; decimals--)
        units /= 10;
    char digits[24], *end = digits + sizeof digits, *at = end;
    for (int place = 0; units > 0 || place <= decimals; place++, units /= 10) {
        if (place == decimals && place > 0)
            *--at = '.';
        *--at = (char)('0' + units % 10);
    }
    if (negative)
        *--at = '-';
    g_string_append_len(out, at, end - at);
}

static bool is_identifier(const char *text)
{
    if (!g_ascii_islower(*text))
        return false;
    while (g_ascii_isalnum(*text) || *text == '_')
        text++;
    return !*text;
}

void text_append_quoted(GString *out, const char *text, char quote)
{
    g_string_append_c(out, quote);
    for (; *text; text++) {
        if (*text == quote)
            g_string_append_c(out, quote);
        g_string_append_c(out, *text);
    }
    g_string_append_c(out, quote);
}

void text_append_json(GString *out, const char *text)
{
    if (is_identifier(text)) {
        text_append_quoted(out, text, '"');
        return;
    }
    g_autoptr(json_t) string = tree_string(text);
    g_autofree char *encoded = json_dumps(string, JSON_ENCODE_ANY);
    g_string_append(out, encoded);
}

void text_append_atom(GString *out, const char *text)
{
    if (is_identifier(text)) {
        g_string_append(out, text);
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append_c(out, '\'');
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        if (*at == '\'' || *at == '\\')
            g_string_append_c(out, '\\');
        if (g_ascii_isprint(*at))
            g_string_append_c(out, *at);
        else
            g_string_append_printf(out, "\\x%x\\", g_utf8_get_char(at));
    }
    g_string_append_c(out, '\'');
}

bool text_is_shell_word(const char *text)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@%";
    return *text && !text[strspn(text, plain)];
}

char *text_shell_word(const char *text)
{
    return text_is_shell_word(text) ? g_strdup(text) : g_shell_quote(text);
}

void text_append_cell(GString *out, const char *text)
{
    g_autofree char *defused =
        *text && strchr("=+-@\t\r", *text) ? g_strconcat("'", text, NULL) : NULL;
    if (defused)
        text = defused;
    if (strpbrk(text, ",;\"\t\r\n"))
        text_append_quoted(out, text, '"');
    else
        g_string_append(out, text);
}
