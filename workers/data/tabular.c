#include "workers/data/tabular.h"

#include <stdint.h>
#include <string.h>

/* A column of more different texts than this holds names or measurements, which seldom recur. */
enum { MOST_SHARED = 4096 };

struct column {
    const char *name;
    GPtrArray *texts;    /* the first is the empty one */
    GHashTable *code_of; /* from a text to its index, for the first MOST_SHARED */
    GArray *codes;       /* a uint32_t for each row; short where the last cells are empty */
};

struct tabular {
    const char *path;
    char separator;
    GArray *columns;
    GPtrArray *places;  /* one for each row */
    GStringChunk *text; /* owns every string */
};

static void clear_column(void *pointer)
{
    struct column *column = pointer;
    g_ptr_array_unref(column->texts);
    g_hash_table_unref(column->code_of);
    g_array_unref(column->codes);
}

struct tabular *tabular_create(const char *path)
{
    struct tabular *table = g_new0(struct tabular, 1);
    table->text = g_string_chunk_new(1 << 16);
    table->path = g_string_chunk_insert(table->text, path);
    table->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    g_array_set_clear_func(table->columns, clear_column);
    table->places = g_ptr_array_new();
    return table;
}

void tabular_destroy(struct tabular *table)
{
    if (!table)
        return;
    g_array_unref(table->columns);
    g_ptr_array_unref(table->places);
    g_string_chunk_free(table->text);
    g_free(table);
}

static struct column *column_at(const struct tabular *table, int column)
{
    g_assert(column >= 0 && column < tabular_columns(table));
    return &g_array_index(table->columns, struct column, column);
}

const char *tabular_path(const struct tabular *table)
{
    return table->path;
}

char tabular_separator(const struct tabular *table)
{
    return table->separator;
}

void tabular_set_separator(struct tabular *table, char separator)
{
    table->separator = separator;
}

size_t tabular_rows(const struct tabular *table)
{
    return table->places->len;
}

int tabular_columns(const struct tabular *table)
{
    return (int)table->columns->len;
}

const char *tabular_name(const struct tabular *table, int column)
{
    return column_at(table, column)->name;
}

const char *tabular_cell(const struct tabular *table, size_t row, int column)
{
    return tabular_text(table, column, tabular_code(table, row, column));
}

size_t tabular_texts(const struct tabular *table, int column)
{
    return column_at(table, column)->texts->len;
}

const char *tabular_text(const struct tabular *table, int column, size_t code)
{
    return column_at(table, column)->texts->pdata[code];
}

size_t tabular_code(const struct tabular *table, size_t row, int column)
{
    const GArray *codes = column_at(table, column)->codes;
    return row < codes->len ? g_array_index(codes, uint32_t, row) : 0;
}

int tabular_find(const struct tabular *table, const char *name)
{
    for (int column = 0; column < tabular_columns(table); column++)
        if (g_ascii_strcasecmp(tabular_name(table, column), name) == 0)
            return column;
    return -1;
}

const char *tabular_under(const struct tabular *table, size_t row, const char *name)
{
    int column = tabular_find(table, name);
    return column < 0 ? "" : tabular_cell(table, row, column);
}

int tabular_need(const struct tabular *table, const char *name, GError **error)
{
    int found = tabular_find(table, name);
    if (found >= 0)
        return found;
    g_autofree const char **names = g_new0(const char *, tabular_columns(table) + 1);
    for (int column = 0; column < tabular_columns(table); column++)
        names[column] = tabular_name(table, column);
    error_unknown(error, "column", name, names);
    g_prefix_error(error, "%s: ", table->path);
    return -1;
}

bool tabular_blame(const struct tabular *table, size_t row, int column, GError **error)
{
    if (column >= 0)
        g_prefix_error(error, "%s: ", tabular_name(table, column));
    g_prefix_error(error, "%s: ", (const char *)table->places->pdata[row]);
    return false;
}

size_t tabular_add_row(struct tabular *table, const char *place)
{
    g_ptr_array_add(table->places, g_string_chunk_insert(table->text, place));
    return table->places->len - 1;
}

static uint32_t encode(struct tabular *table, struct column *column, const char *text)
{
    void *known;
    if (g_hash_table_lookup_extended(column->code_of, text, NULL, &known))
        return GPOINTER_TO_UINT(known);
    uint32_t code = column->texts->len;
    char *copy = g_string_chunk_insert(table->text, text);
    g_ptr_array_add(column->texts, copy);
    if (code < MOST_SHARED)
        g_hash_table_insert(column->code_of, copy, GUINT_TO_POINTER(code));
    return code;
}

int tabular_add_column(struct tabular *table, const char *name)
{
    struct column column = {g_string_chunk_insert(table->text, name), g_ptr_array_new(),
                            g_hash_table_new(g_str_hash, g_str_equal),
                            g_array_new(FALSE, TRUE, sizeof(uint32_t))};
    encode(table, &column, "");
    g_array_append_val(table->columns, column);
    return tabular_columns(table) - 1;
}

void tabular_put(struct tabular *table, size_t row, int column, const char *text)
{
    GArray *codes = column_at(table, column)->codes;
    if (row >= codes->len) /* zeros are empty cells, so it may run ahead of the rows */
        g_array_set_size(codes, (unsigned)(row + row / 8 + 1));
    g_array_index(codes, uint32_t, row) = encode(table, column_at(table, column), text);
}

bool tabular_set(struct tabular *table, size_t row, const char *name, const char *text,
                 GError **error)
{
    int column = tabular_find(table, name);
    if (column < 0 && tabular_columns(table) == TABULAR_MAX_COLUMNS) {
        error_input(error, "more than %d different names", TABULAR_MAX_COLUMNS);
        return tabular_blame(table, row, -1, error);
    }
    tabular_put(table, row, column < 0 ? tabular_add_column(table, name) : column, text);
    return true;
}

void tabular_remove_column(struct tabular *table, int column)
{
    g_array_remove_index(table->columns, column);
}
