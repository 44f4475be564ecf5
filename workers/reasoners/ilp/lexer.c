#include "workers/reasoners/ilp/lexer.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static const char *block_comment_end(const struct lexer *lexer, const char *at)
{
    const char *close = lexer->dialect == DIALECT_ASP ? "*%" : "*/";
    return memmem(at + 2, (size_t)(lexer->end - at - 2), close, 2);
}

static bool opens_block_comment(const struct lexer *lexer, const char *at)
{
    return at[0] == (lexer->dialect == DIALECT_ASP ? '%' : '/') && at[1] == '*';
}

void lexer_skip_layout(struct lexer *lexer)
{
    const char *at = lexer->next;
    for (;;) {
        if (g_ascii_isspace(*at)) {
            at++;
        } else if (opens_block_comment(lexer, at)) {
            const char *close = block_comment_end(lexer, at);
            if (!close)
                break;
            at = close + 2;
        } else if (*at == '%') {
            at += strcspn(at, "\r\n");
        } else {
            break;
        }
    }
    lexer->next = at;
}

static struct token bad(struct lexer *lexer, const char *start, const char *problem)
{
    lexer->problem = problem;
    return (struct token){TOKEN_BAD, TERM_NONE, start};
}

/* Reads the digits of a numeric escape. Returns 0 if they are no character. */
static gunichar read_code(struct lexer *lexer, int base, int most_digits)
{
    gunichar code = 0;
    for (; most_digits > 0 && code <= 0x10ffff; most_digits--, lexer->next++) {
        int digit = g_ascii_xdigit_value(*lexer->next);
        if (digit < 0 || digit >= base)
            break;
        code = code * (gunichar)base + (gunichar)digit;
    }
    return g_unichar_validate(code) ? code : 0;
}

/* Reads what follows a backslash. Returns 0 if it is no escape. */
static gunichar read_escape(struct lexer *lexer)
{
    static const char letters[] = "abefnrstv\\'\"`", meanings[] = "\a\b\033\f\n\r \t\v\\'\"`";
    char letter = *lexer->next;
    if (is_one_of(letter, letters)) {
        lexer->next++;
        return (gunichar)meanings[strchr(letters, letter) - letters];
    }
    lexer->next += is_one_of(letter, "xuU");
    if (letter == 'u' || letter == 'U')
        return read_code(lexer, 16, letter == 'u' ? 4 : 8);
    gunichar code = read_code(lexer, letter == 'x' ? 16 : 8, INT_MAX);
    lexer->next += *lexer->next == '\\';
    return code;
}

static term_id code_list(struct terms *terms, const GString *text)
{
    term_id list = TERM_NIL;
    for (const char *at = text->str + text->len; (at = g_utf8_find_prev_char(text->str, at));)
        list = term_compound(terms, TERM_CONS, 2,
                             (term_id[]){term_integer(terms, g_utf8_get_char(at)), list});
    return list;
}

static struct token read_quoted(struct lexer *lexer)
{
    const char *start = lexer->next++;
    g_autoptr(GString) text = g_string_new(NULL);
    while (lexer->next[0] != *start || lexer->next[1] == *start) {
        if (lexer->next == lexer->end)
            return bad(lexer, start, "this quotation is never closed");
        char byte = *lexer->next++;
        if (byte != '\\') {
            g_string_append_c(text, byte);
            lexer->next += byte == *start;
        } else if (is_one_of(*lexer->next, "\r\n")) {
            lexer->next += strspn(lexer->next, "\r\n");
        } else {
            gunichar code = read_escape(lexer);
            if (!code)
                return bad(lexer, start, "unknown escape after a backslash");
            g_string_append_unichar(text, code);
        }
    }
    lexer->next++;
    if (*start == '`')
        return (struct token){TOKEN_VALUE, code_list(lexer->terms, text), start};
    bool atom = *start == '\'';
    term_id term =
        term_from_text(lexer->terms, atom ? TERM_ATOM : TERM_STRING, text->str, text->len);
    return (struct token){atom ? TOKEN_NAME : TOKEN_VALUE, term, start};
}

/* Reads what follows 0'. Returns 0 if it is no character. */
static gunichar read_character(struct lexer *lexer)
{
    gunichar code = g_utf8_get_char(lexer->next);
    if (!code)
        return 0;
    lexer->next = g_utf8_next_char(lexer->next);
    lexer->next += code == '\'' && *lexer->next == '\'';
    return code == '\\' ? read_escape(lexer) : code;
}

static bool continues_as_float(const char *at)
{
    if (at[0] == '.')
        return g_ascii_isdigit(at[1]);
    return is_one_of(at[0], "eE") && g_ascii_isdigit(at[1 + is_one_of(at[1], "+-")]);
}

struct token lexer_number(struct lexer *lexer)
{
    const char *start = lexer->next, *digits = start + (*start == '-');
    int sign = *start == '-' ? -1 : 1;
    if (digits[0] == '0' && digits[1] == '\'') {
        lexer->next = digits + 2;
        int64_t code = read_character(lexer);
        return code ? (struct token){TOKEN_VALUE, term_integer(lexer->terms, sign * code), start}
                    : bad(lexer, start, "a character must follow 0'");
    }
    guint base = 10;
    if (digits[0] == '0' && is_one_of(digits[1], "xob") && g_ascii_isxdigit(digits[2])) {
        base = digits[1] == 'x' ? 16 : digits[1] == 'o' ? 8 : 2;
        digits += 2;
    }
    char *after;
    errno = 0;
    int64_t value = g_ascii_strtoll(digits, &after, base);
    term_id term;
    if (base == 10 && continues_as_float(after)) {
        double real = g_ascii_strtod(start, &after);
        if (!isfinite(real))
            return bad(lexer, start, "this number is too large");
        term = term_float(lexer->terms, real);
    } else if (errno == ERANGE) {
        term = term_from_text(lexer->terms, TERM_NUMERAL, start, (size_t)(after - start));
    } else {
        term = term_integer(lexer->terms, sign * value);
    }
    lexer->next = after;
    return (struct token){TOKEN_VALUE, term, start};
}

static struct token finish_name(struct lexer *lexer, enum token_kind kind, const char *after)
{
    const char *start = lexer->next;
    lexer->next = after;
    return (struct token){
        kind, term_from_text(lexer->terms, TERM_ATOM, start, (size_t)(after - start)), start};
}

static struct token single(struct lexer *lexer, enum token_kind kind)
{
    return (struct token){kind, TERM_NONE, lexer->next++};
}

/* In clingo's language symbols do not run together, and a full stop needs no space after it. */
static struct token read_asp_symbol(struct lexer *lexer)
{
    static const char *const pairs[] = {":-", "!=", "<=", ">=", "==", ".."};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (strncmp(lexer->next, pairs[i], 2) == 0)
            return finish_name(lexer, TOKEN_NAME, lexer->next + 2);
    return *lexer->next == '.' ? single(lexer, TOKEN_STOP)
                               : finish_name(lexer, TOKEN_NAME, lexer->next + 1);
}

struct token lexer_next(struct lexer *lexer)
{
    static const char symbols[] = "+-*/\\^<>=~:.?@#&$";
    lexer_skip_layout(lexer);
    const char *at = lexer->next;
    if (at == lexer->end)
        return (struct token){TOKEN_END, TERM_NONE, at};
    if (g_ascii_isdigit(*at))
        return lexer_number(lexer);
    if (lexer_in_name(*at) || (*at == '#' && lexer->dialect == DIALECT_ASP)) {
        bool variable = *at == '_' || g_unichar_isupper(g_utf8_get_char(at));
        while (lexer_in_name(*++at))
            ;
        return finish_name(lexer, variable ? TOKEN_VARIABLE : TOKEN_NAME, at);
    }
    if (is_one_of(*at, "()[]{},|"))
        return single(lexer, TOKEN_MARK);
    if (is_one_of(*at, "'\"`"))
        return read_quoted(lexer);
    if (opens_block_comment(lexer, at))
        return bad(lexer, at, "this comment is never closed");
    if (!is_one_of(*at, symbols) && !is_one_of(*at, "!;"))
        return bad(lexer, at, "unexpected control character");
    if (lexer->dialect == DIALECT_ASP)
        return read_asp_symbol(lexer);
    if (*at == '.' && (!at[1] || at[1] == '%' || g_ascii_isspace(at[1])))
        return single(lexer, TOKEN_STOP);
    return finish_name(lexer, TOKEN_NAME, at + MAX(1, strspn(at, symbols)));
}
