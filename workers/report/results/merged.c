#include "workers/report/results/merged.h"

#include <math.h>
#include <string.h>

#include "workers/report/results/setups.h"

enum { RENDERED_WHOLE = 70000 }; /* on rendered data, a level is a share of this */

struct merged {
    const char *names[COLUMN_COUNT];
    GHashTable *by_text[COLUMN_COUNT];
    GPtrArray *cells[COLUMN_COUNT]; /* by first appearance */
    GPtrArray *records;
};

static void free_cell(void *cell)
{
    g_free((char *)((struct cell *)cell)->text);
    g_free(cell);
}

static double number_of(const char *text)
{
    char *end;
    double number = g_ascii_strtod(text, &end);
    return end == text || !isfinite(number) ? NAN
           : strcmp(end, "%") == 0          ? number / 100
           : *end                           ? NAN
                                            : number;
}

static const struct cell *cell_for(struct merged *merged, int column, const char *text)
{
    struct cell *cell = g_hash_table_lookup(merged->by_text[column], text);
    if (cell)
        return cell;
    double number = number_of(text);
    g_autofree char *level = column == COLUMN_SUPERVISION && number <= 1
                                 ? g_strdup_printf("%.8g%%", 100 * number)
                                 : NULL;
    if (level && strcmp(level, text) != 0) /* 0.01 and 1% are one level */
        return cell_for(merged, column, level);
    cell = g_new(struct cell, 1);
    *cell = (struct cell){merged->names[column], g_strdup(text), number, 0,
                          (int)merged->cells[column]->len + 1};
    g_ptr_array_add(merged->cells[column], cell);
    g_hash_table_insert(merged->by_text[column], (void *)cell->text, cell);
    return cell;
}

/* Returns -1 if a new column is one too many. */
static int column_for(struct merged *merged, const char *name)
{
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (merged->names[column] && column != COLUMN_RUN &&
            strcmp(merged->names[column], name) == 0)
            return column;
    for (int column = COLUMN_FIRST_SWEPT; column < COLUMN_FACTS; column++)
        if (!merged->names[column]) {
            merged->names[column] = name;
            return column;
        }
    return -1;
}

/* Returns false if one of the row's columns is one too many. */
static bool set_cells(struct merged *merged, struct record *record, const char *const *row)
{
    for (; *row; row += 2) {
        int column = column_for(merged, row[0]);
        if (column < 0)
            return false;
        record->cells[column] = cell_for(merged, column, row[1]);
        record->columns |= UINT64_C(1) << column;
    }
    return true;
}

/* `setup` is NULL if all runs have the same one. */
static bool add_run(struct merged *merged, const struct run *run, const char *setup, GError **error)
{
    const struct cell *own = setup ? cell_for(merged, COLUMN_RUN, setup) : NULL;
    for (guint i = 0; i < run->outcomes->len; i++) {
        const struct outcome *outcome = run->outcomes->pdata[i];
        for (guint r = 0; r < outcome->rows->len; r++) {
            struct record *record = g_new(struct record, 1);
            *record = (struct record){outcome, COLUMN(RUN), .cells[COLUMN_RUN] = own};
            g_ptr_array_add(merged->records, record);
            if (!set_cells(merged, record, outcome->rows->pdata[r]))
                return error_input(error, "%s: a report holds at most %d swept settings",
                                   run->folder, COLUMN_FACTS - COLUMN_FIRST_SWEPT);
        }
    }
    return true;
}

static guint hash_point(const void *data)
{
    const struct record *record = data;
    guint hash = g_direct_hash(record->outcome->kind);
    for (int column = 0; column < COLUMN_COUNT; column++)
        hash = hash * 31 + g_direct_hash(record->cells[column]);
    return hash;
}

static gboolean same_point(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    return a->outcome->kind == b->outcome->kind && a->outcome->run != b->outcome->run &&
           memcmp(a->cells, b->cells, sizeof a->cells) == 0;
}

/* Of the runs that have a point, the first that got furthest with it speaks for all. */
static void drop_repeats(struct merged *merged)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_point, same_point);
    GPtrArray *kept = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < merged->records->len; i++) {
        struct record *record = merged->records->pdata[i];
        struct record *earlier = g_hash_table_lookup(seen, record);
        if (!earlier) {
            g_hash_table_add(seen, record);
            g_ptr_array_add(kept, g_steal_pointer(&merged->records->pdata[i]));
        } else if (record->outcome->state > earlier->outcome->state) {
            earlier->outcome = record->outcome;
        }
    }
    g_ptr_array_unref(merged->records);
    merged->records = kept;
}

/* A task without a result gets the lines of another seed, so that each counts it as missing. */
static void expand_setting(struct merged *merged, const GPtrArray *seeds)
{
    const GPtrArray *usual = NULL;
    for (guint i = 0; !usual && i < seeds->len; i++)
        usual = ((struct record *)seeds->pdata[i])->outcome->lines;
    for (guint i = 0; usual && i < seeds->len; i++) {
        struct record *record = seeds->pdata[i], task = *record;
        const GPtrArray *lines = task.outcome->lines ? task.outcome->lines : usual;
        for (guint l = 0; l < lines->len; l++) {
            const struct outcome *line = lines->pdata[l];
            if (l > 0)
                g_ptr_array_add(merged->records, record = g_memdup2(&task, sizeof task));
            record->outcome = task.outcome->lines ? line : task.outcome;
            set_cells(merged, record, line->rows->pdata[0]);
        }
    }
}

/* An explain task reports a line for each method, which becomes a record of its own. */
static void expand_lines(struct merged *merged)
{
    g_autoptr(GPtrArray) records = merged_records(merged, "explain");
    g_autoptr(GPtrArray) settings = records_split(records, COLUMNS_OF_SETTING);
    for (guint i = 0; i < settings->len; i++)
        expand_setting(merged, settings->pdata[i]);
}

/* A swept path has a column, which says nothing new if each name stands for one path. */
static void drop_paths(struct merged *merged, const char *paths, enum column names)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    int column = COLUMN_FIRST_SWEPT;
    while (column < COLUMN_FACTS && g_strcmp0(merged->names[column], paths) != 0)
        column++;
    for (guint i = 0; column < COLUMN_FACTS && i < merged->records->len; i++) {
        const struct cell **cells = ((struct record *)merged->records->pdata[i])->cells;
        const struct cell *earlier = g_hash_table_lookup(known, cells[names]);
        if (cells[column] && earlier && earlier != cells[column])
            return;
        if (cells[column])
            g_hash_table_insert(known, (void *)cells[names], (void *)cells[column]);
    }
    for (guint i = 0; column < COLUMN_FACTS && i < merged->records->len; i++)
        ((struct record *)merged->records->pdata[i])->cells[column] = NULL;
}

static void count_labels(const struct merged *merged)
{
    for (guint i = 0; i < merged->records->len; i++) {
        const struct record *record = merged->records->pdata[i];
        struct cell *level = (struct cell *)record->cells[COLUMN_SUPERVISION];
        if (!level)
            continue;
        bool rendered = g_str_has_prefix(record_text(record, COLUMN_DATASET), "rendered");
        double count = record->outcome->labelled > 0 ? record->outcome->labelled
                       : level->number > 1           ? level->number
                       : rendered                    ? round(level->number * RENDERED_WHOLE)
                                                     : 0;
        if (count > 0)
            level->labelled = level->labelled == 0 || level->labelled == count ? count : NAN;
    }
}

static int by_number(const void *left, const void *right, void *by_labelled)
{
    const struct cell *a = *(struct cell *const *)left, *b = *(struct cell *const *)right;
    double difference = *(bool *)by_labelled ? a->labelled - b->labelled : a->number - b->number;
    return (difference > 0) - (difference < 0);
}

static void rank_cells(GPtrArray *cells, bool may_be_numbers)
{
    bool numeric = may_be_numbers, counted = true;
    for (guint i = 0; i < cells->len; i++) {
        numeric &= !isnan(((struct cell *)cells->pdata[i])->number);
        counted &= ((struct cell *)cells->pdata[i])->labelled > 0;
    }
    if (numeric)
        g_ptr_array_sort_with_data(cells, by_number, &counted);
    for (guint i = 0; i < cells->len; i++)
        ((struct cell *)cells->pdata[i])->rank = (int)i + 1;
}

struct merged *merged_create(const GPtrArray *runs, GError **error)
{
    struct merged *merged = g_new(struct merged, 1);
    *merged =
        (struct merged){{"dataset", "target", "rule", "model", [COLUMN_FACTS] = "facts",
                         "supervision", "train_size", "stage", "run", "reasoner", "fold", "seed"},
                        .records = g_ptr_array_new_with_free_func(g_free)};
    for (int column = 0; column < COLUMN_COUNT; column++) {
        merged->by_text[column] = g_hash_table_new(g_str_hash, g_str_equal);
        merged->cells[column] = g_ptr_array_new_with_free_func(free_cell);
    }
    g_auto(GStrv) setups = setups_name(runs);
    bool compares = false;
    for (guint i = 1; i < runs->len; i++)
        compares |= strcmp(setups[i], setups[0]) != 0;
    for (guint i = 0; i < runs->len; i++)
        if (!add_run(merged, runs->pdata[i], compares ? setups[i] : NULL, error)) {
            merged_destroy(merged);
            return NULL;
        }
    drop_paths(merged, "data", COLUMN_DATASET);
    drop_paths(merged, "to", COLUMN_TARGET);
    if (runs->len > 1)
        drop_repeats(merged);
    expand_lines(merged);
    count_labels(merged);
    for (int column = 0; column < COLUMN_COUNT; column++)
        rank_cells(merged->cells[column], column != COLUMN_RULE && column != COLUMN_RUN);
    return merged;
}

void merged_destroy(struct merged *merged)
{
    if (!merged)
        return;
    for (int column = 0; column < COLUMN_COUNT; column++) {
        g_hash_table_unref(merged->by_text[column]);
        g_ptr_array_unref(merged->cells[column]);
    }
    g_ptr_array_unref(merged->records);
    g_free(merged);
}

GPtrArray *merged_records(const struct merged *merged, const char *kind)
{
    GPtrArray *records = g_ptr_array_new();
    const char *interned = g_intern_string(kind);
    for (guint i = 0; i < merged->records->len; i++)
        if (!kind || ((struct record *)merged->records->pdata[i])->outcome->kind == interned)
            g_ptr_array_add(records, merged->records->pdata[i]);
    return records;
}
