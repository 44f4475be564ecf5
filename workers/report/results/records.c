#include "workers/report/results/records.h"

#include <math.h>
#include <string.h>

GPtrArray *records_where(const GPtrArray *records, enum column column, const char *text)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < records->len; i++)
        if (strcmp(record_text(records->pdata[i], column), text) == 0)
            g_ptr_array_add(chosen, records->pdata[i]);
    return chosen;
}

GPtrArray *records_having(const GPtrArray *records, enum column column, bool having)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < records->len; i++)
        if ((((const struct record *)records->pdata[i])->cells[column] != NULL) == having)
            g_ptr_array_add(chosen, records->pdata[i]);
    return chosen;
}

static bool is_on_true_facts(const struct record *record)
{
    return record->cells[COLUMN_FACTS] && strcmp(record->cells[COLUMN_FACTS]->text, "truth") == 0;
}

static int by_columns(const void *left, const void *right, void *columns)
{
    const struct record *a = *(struct record *const *)left, *b = *(struct record *const *)right;
    for (uint64_t rest = *(uint64_t *)columns; rest; rest &= rest - 1) {
        int column = __builtin_ctzll(rest);
        if (a->cells[column] != b->cells[column])
            return (a->cells[column] ? a->cells[column]->rank : 0) -
                   (b->cells[column] ? b->cells[column]->rank : 0);
    }
    return 0;
}

static uint64_t columns_differing(const struct record *a, const struct record *b)
{
    uint64_t columns = 0;
    for (uint64_t rest = a->columns | b->columns; rest; rest &= rest - 1) {
        int column = __builtin_ctzll(rest);
        columns |= (uint64_t)(a->cells[column] != b->cells[column]) << column;
    }
    return columns;
}

GPtrArray *records_split(const GPtrArray *records, uint64_t columns)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(records->len);
    uint64_t differing = 0;
    for (guint i = 0; i < records->len; i++) {
        g_ptr_array_add(sorted, records->pdata[i]);
        differing |= columns_differing(records->pdata[0], records->pdata[i]);
    }
    columns &= differing;
    g_ptr_array_sort_with_data(sorted, by_columns, &columns);
    for (guint i = 0; i < sorted->len; i++) {
        if (i == 0 || by_columns(&sorted->pdata[i - 1], &sorted->pdata[i], &columns) != 0)
            g_ptr_array_add(groups, g_ptr_array_new());
        g_ptr_array_add(groups->pdata[groups->len - 1], sorted->pdata[i]);
    }
    return groups;
}

uint64_t records_varying(const GPtrArray *records)
{
    const struct record *first[2] = {NULL, NULL}; /* on predicted and on true facts */
    uint64_t columns = 0;
    for (guint i = 0; i < records->len; i++) {
        const struct record **like = &first[is_on_true_facts(records->pdata[i])];
        *like = *like ? *like : records->pdata[i];
        columns |= columns_differing(*like, records->pdata[i]);
    }
    for (int column = 0; first[0] && first[1] && column < COLUMN_COUNT; column++)
        if (column == COLUMN_SUPERVISION ||
            (first[1]->cells[column] && first[0]->cells[column] != first[1]->cells[column]))
            columns |= UINT64_C(1) << column;
    return columns & ~COLUMN(FACTS);
}

GPtrArray *records_metrics(const GPtrArray *records, const char *prefix)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < records->len; i++) {
        const struct outcome *outcome = ((const struct record *)records->pdata[i])->outcome;
        for (size_t m = 0; m < outcome->measure_count; m++) {
            char *name = (char *)outcome->measures[m].name;
            if (g_hash_table_add(seen, name) && g_str_has_prefix(name, prefix))
                g_ptr_array_add(names, name);
        }
    }
    return names;
}

bool record_is_stand_in(const struct record *record, enum column column)
{
    const struct cell *cell = column <= COLUMN_TARGET ? record->cells[column] : NULL;
    return cell && g_str_has_prefix(tree_text(run_data(record->outcome->run, cell->text), "layout"),
                                    "rendered");
}

const char *record_text(const struct record *record, enum column column)
{
    if (record->cells[column])
        return record->cells[column]->text;
    return column != COLUMN_SUPERVISION || !record->cells[COLUMN_FACTS] ? ""
           : is_on_true_facts(record)                                   ? "true facts"
                                                                        : "predicted facts";
}

const struct cell *record_cell(const struct record *record, const char *column)
{
    for (int i = 0; i < COLUMN_COUNT; i++)
        if (record->cells[i] && strcmp(record->cells[i]->column, column) == 0)
            return record->cells[i];
    return NULL;
}

double record_number(const struct record *record, const char *setting)
{
    const struct cell *cell = record_cell(record, setting);
    const char *key;
    json_t *value;
    if (cell)
        return cell->number;
    json_object_foreach (record->outcome->run->job, key, value)
        if (json_is_number(value) &&
            strcmp(strchr(key, '.') ? strchr(key, '.') + 1 : key, setting) == 0)
            return json_number_value(value);
    return NAN;
}

char *record_describe(const struct record *record, uint64_t columns)
{
    const uint64_t self_evident =
        COLUMN(DATASET) | COLUMN(RULE) | COLUMN(MODEL) | COLUMN(STAGE) | COLUMN(REASONER);
    GString *text = g_string_new(NULL);
    for (columns &= ~COLUMN(FACTS); columns; columns &= columns - 1) {
        int column = __builtin_ctzll(columns);
        const struct cell *cell = record->cells[column];
        if (!*record_text(record, column))
            continue;
        g_string_append(text, text->len ? ", " : "");
        if (!cell || self_evident >> column & 1)
            g_string_append(text, record_text(record, column));
        else if (column == COLUMN_SUPERVISION)
            g_string_append_printf(text, "%s labels", cell->text);
        else if (column == COLUMN_TRAIN_SIZE)
            g_string_append_printf(text, "%s examples", cell->text);
        else
            g_string_append_printf(text, "%s %s", column == COLUMN_TARGET ? "to" : cell->column,
                                   cell->text);
        g_string_append(text, record_is_stand_in(record, column) ? STAND_IN_MARK : "");
    }
    return g_string_free(text, FALSE);
}
