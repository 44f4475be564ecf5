#include "workers/data/tabular.h"

#include <string.h>

struct column {
    const char *name;
    GPtrArray *cells; /* may be short, or hold NULL, where cells are empty */
};

struct tabular {
    const char *path;
    char separator;
    GArray *columns;
    GPtrArray *places;  /* one for each row */
    GStringChunk *text; /* owns every string */
};

static void clear_column(void *column)
{
    g_ptr_array_unref(((struct column *)column)->cells);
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
    const GPtrArray *cells = column_at(table, column)->cells;
    return row < cells->len && cells->pdata[row] ? cells->pdata[row] : "";
}

int tabular_find(const struct tabular *table, const char *name)
{
    for (int column = 0; column < tabular_columns(table); column++)
        if (g_ascii_strcasecmp(tabular_name(table, column), name) == 0)
            return column;
    return -1;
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

int tabular_add_column(struct tabular *table, const char *name)
{
    struct column column = {g_string_chunk_insert(table->text, name), g_ptr_array_new()};
    g_array_append_val(table->columns, column);
    return tabular_columns(table) - 1;
}

void tabular_put(struct tabular *table, size_t row, int column, const char *text)
{
    GPtrArray *cells = column_at(table, column)->cells;
    if (row >= cells->len)
        g_ptr_array_set_size(cells, (int)row + 1);
    cells->pdata[row] = g_string_chunk_insert(table->text, text);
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
