/* Names and numbers as they must be written so that another program reads them back as such. */
#ifndef LOGIC_TEXT_H
#define LOGIC_TEXT_H

#include <glib.h>
#include <stdbool.h>

/* The fewest digits that read back as the same float. */
void text_append_exact(GString *out, float number);

/* Rounded to at most `decimals` (up to 6) places; several times as fast as printf. */
void text_append_rounded(GString *out, float number, int decimals);

/* A JSON string. Bytes that are not UTF-8 become U+FFFD. */
void text_append_json(GString *out, const char *text);

/* A Prolog atom, in ASCII, quoted where it must be. */
void text_append_atom(GString *out, const char *text);

/* Whether a shell takes `text` as it is, for one word. */
bool text_is_shell_word(const char *text);

/* A word of a shell's command line, quoted where it must be, for the caller to free. */
char *text_shell_word(const char *text);

/* A CSV cell. Text that a spreadsheet would run as a formula gets an apostrophe before it. */
void text_append_cell(GString *out, const char *text);

/* Between two of `quote`, which is doubled inside. */
void text_append_quoted(GString *out, const char *text, char quote);

#endif
