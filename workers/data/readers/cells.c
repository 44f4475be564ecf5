#include "workers/data/readers/cells.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "workers/data/words.h"

static const char digits[] = "0123456789";

bool cell_is_missing(const char *text)
{
    return words_find(WORDS("", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "\\N", "?", "-"),
                      text) >= 0;
}

/* As in "12 mm" or "2.5kg", but not "3d" or "1st". */
static bool has_unit(const char *text)
{
    enum { LONGEST_UNIT = 6 };
    size_t length = strspn(text, "0123456789.,");
    const char *unit = text + length + (text[length] == ' ');
    bool marked = text[length] == ' ' || strspn(text, digits) < length;
    return g_ascii_isdigit(*text) && marked && *unit && strlen(unit) <= LONGEST_UNIT &&
           !strpbrk(unit, " .0123456789");
}

bool cell_looks_numeric(const char *text)
{
    double number;
    if (cell_number(text, '.', &number) || has_unit(text))
        return true;
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    bool seen_digit = false;
    for (const char *next = text; *next; next = g_utf8_next_char(next)) {
        gunichar code = g_utf8_get_char(next);
        bool sign = code == '-' || code == '+' || code == 0x2212;
        if (g_unichar_isdigit(code))
            seen_digit = true;
        else if (sign ? seen_digit
                      : !g_unichar_isspace(code) && !(code < 128 && strchr(".,'%()", (int)code)) &&
                            g_unichar_type(code) != G_UNICODE_CURRENCY_SYMBOL)
            return false;
    }
    return seen_digit;
}

bool cell_has_decimal_comma(const char *text)
{
    double number;
    const char *comma = strchr(text, ',');
    return comma && cell_number(text, ',', &number) &&
           (strspn(comma + 1, digits) != 3 || fabs(number) < 1 || fabs(number) >= 1000);
}

bool cell_has_thousands_point(const char *text)
{
    text += *text == '-';
    size_t length = strspn(text, digits);
    return length >= 1 && length <= 3 && *text != '0' && text[length] == '.' &&
           strspn(text + length + 1, digits) == 3 && !text[length + 4];
}

bool cell_number(const char *text, char mark, double *number)
{
    char plain[64], *end;
    if (g_strlcpy(plain, text, sizeof plain) >= sizeof plain)
        return false;
    for (char *next = plain; *next; next++) {
        if (*next == mark)
            *next = '.';
        else if (!strchr("0123456789+-eE", *next))
            return false;
    }
    *number = g_ascii_strtod(plain, &end);
    return end != plain && !*end && fabs(*number) <= FLT_MAX;
}

int cell_truth(const char *text)
{
    int index = words_find(
        WORDS("no", "yes", "n", "y", "false", "true", "0", "1", "0.0", "1.0", "0,0", "1,0"), text);
    return index < 0 ? -1 : index % 2;
}
