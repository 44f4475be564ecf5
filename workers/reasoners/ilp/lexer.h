/* The tokens of Prolog, and of the part of clingo's language that bias files use. */
#ifndef ILP_LEXER_H
#define ILP_LEXER_H

#include "workers/reasoners/ilp/term.h"

enum dialect { DIALECT_PROLOG, DIALECT_ASP };

enum token_kind {
    TOKEN_NAME,
    TOKEN_VALUE,    /* a number or quoted text */
    TOKEN_VARIABLE, /* `term` is its name, as an atom */
    TOKEN_MARK,     /* one of ()[]{},| */
    TOKEN_STOP,     /* the full stop after a clause */
    TOKEN_END,
    TOKEN_BAD, /* the lexer's `problem` says why */
};

struct token {
    enum token_kind kind;
    term_id term;
    const char *start;
};

struct lexer {
    struct terms *terms;
    enum dialect dialect;
    const char *next, *end; /* *end is NUL */
    const char *problem;
};

/* Skips white space and comments, up to any comment that is never closed. */
void lexer_skip_layout(struct lexer *lexer);

struct token lexer_next(struct lexer *lexer);

/* Reads the number at `next`, which may open with a minus sign. */
struct token lexer_number(struct lexer *lexer);

/* Whether the byte may continue a name. Every non-ASCII character may. */
static inline bool lexer_in_name(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (byte & 0x80);
}

#endif
