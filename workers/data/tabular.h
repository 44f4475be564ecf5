/* Tables of text, read from CSV files as spreadsheets and scripts write them.
 *
 * The separator may be a comma, semicolon, tab or bar. Title rows above the header, blank rows and
 * a byte order mark are skipped. Names and cells are trimmed and in Unicode's composed form.
 */
#ifndef WORKERS_DATA_TABULAR_H
#define WORKERS_DATA_TABULAR_H

#include "base/error.h"

enum { TABULAR_MAX_BYTES = 1 << 28, TABULAR_MAX_COLUMNS = 1024 };

struct tabular;

/* `encoding` is a name that iconv knows, or NULL for UTF-8. */
struct tabular *tabular_read(const char *path, const char *encoding, GError **error);

/* An empty table, which messages call `path`. */
struct tabular *tabular_create(const char *path);
void tabular_destroy(struct tabular *table); /* accepts NULL */

typedef struct tabular Tabular;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tabular, tabular_destroy)

const char *tabular_path(const struct tabular *table);
char tabular_separator(const struct tabular *table); /* 0 if it was not read from a file */
size_t tabular_rows(const struct tabular *table);
int tabular_columns(const struct tabular *table);

/* Names and cells may be empty, but never NULL. They last as long as the table. */
const char *tabular_name(const struct tabular *table, int column);
const char *tabular_cell(const struct tabular *table, size_t row, int column);

/* The cell under a heading, or "" if there is no such column. */
const char *tabular_under(const struct tabular *table, size_t row, const char *name);

/* Equal cells of a column usually share one text, so work on texts need not be repeated for each
 * row. A cell's code is the index of its text. A text may belong to no cell. */
size_t tabular_texts(const struct tabular *table, int column);
const char *tabular_text(const struct tabular *table, int column, size_t code);
size_t tabular_code(const struct tabular *table, size_t row, int column);

/* Each returns the column, ignoring letter case, or -1. tabular_need also explains. */
int tabular_find(const struct tabular *table, const char *name);
int tabular_need(const struct tabular *table, const char *name, GError **error);

/* Prefixes *error with the row's "file:line: " and, unless it is -1, the column. Returns false. */
bool tabular_blame(const struct tabular *table, size_t row, int column, GError **error);

/* Appends an empty row, which messages place at `place`, and returns its index. */
size_t tabular_add_row(struct tabular *table, const char *place);

/* Sets a cell, adding its column if that is new. Fails only past TABULAR_MAX_COLUMNS. */
bool tabular_set(struct tabular *table, size_t row, const char *name, const char *text,
                 GError **error);

void tabular_remove_column(struct tabular *table, int column);

/* For the reader of files: the separator, a column whose name may be empty, and a cell by its
 * column. */
void tabular_set_separator(struct tabular *table, char separator);
int tabular_add_column(struct tabular *table, const char *name);
void tabular_put(struct tabular *table, size_t row, int column, const char *text);

#endif
