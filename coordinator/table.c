#include "coordinator/table.h"

#include <string.h>

#include "base/moments.h"
#include "coordinator/results.h"

enum { MAX_TEXT_CHARACTERS = 120 };

struct tally {
    int count, missing;
    struct moments numbers;
    json_t *texts; /* from each string to its count, or NULL */
};

struct line {
    json_t *cells;
    GHashTable *tallies; /* by column */
};

struct table {
    char *title;
    size_t fixed_labels;
    json_t *labels;  /* from a cell's name to an object from its values to their ranks */
    json_t *columns; /* the keys, in order of appearance */
    GHashTable *by_cells;
    GPtrArray *lines;
};

static void free_tally(void *tally)
{
    json_decref(((struct tally *)tally)->texts);
    g_free(tally);
}

static void free_line(void *data)
{
    struct line *line = data;
    json_decref(line->cells);
    g_hash_table_unref(line->tallies);
    g_free(line);
}

struct table *table_create(const char *title, const char *const *order)
{
    struct table *table = g_new(struct table, 1);
    *table = (struct table){g_strdup(title),
                            g_strv_length((char **)order),
                            json_object(),
                            json_object(),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            g_ptr_array_new_with_free_func(free_line)};
    for (; *order; order++)
        json_object_set_new(table->labels, *order, json_object());
    return table;
}

void table_destroy(struct table *table)
{
    if (!table)
        return;
    g_free(table->title);
    json_decref(table->labels);
    json_decref(table->columns);
    g_hash_table_unref(table->by_cells);
    g_ptr_array_unref(table->lines);
    g_free(table);
}

static char *text_of(const json_t *value)
{
    GString *text = g_string_new(NULL);
    results_append_value(text, value);
    return g_string_free(text, FALSE);
}

static struct line *line_for(struct table *table, json_t *cells)
{
    g_autofree char *key = json_dumps(cells, JSON_COMPACT);
    struct line *line = g_hash_table_lookup(table->by_cells, key);
    if (line)
        return line;
    line = g_new(struct line, 1);
    *line = (struct line){json_incref(cells),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_tally)};
    g_hash_table_insert(table->by_cells, g_steal_pointer(&key), line);
    g_ptr_array_add(table->lines, line);
    const char *name;
    json_t *value;
    json_object_foreach (cells, name, value) {
        if (!json_object_get(table->labels, name))
            json_object_set_new(table->labels, name, json_object());
        json_t *ranks = json_object_get(table->labels, name);
        g_autofree char *text = text_of(value);
        if (!json_object_get(ranks, text))
            json_object_set_new(ranks, text, json_integer((json_int_t)json_object_size(ranks) + 1));
    }
    return line;
}

void table_add(struct table *table, json_t *cells, const char *column, const json_t *value)
{
    struct line *line = line_for(table, cells);
    struct tally *tally = g_hash_table_lookup(line->tallies, column);
    if (!tally) {
        g_hash_table_insert(line->tallies, g_strdup(column), tally = g_new0(struct tally, 1));
        json_object_set(table->columns, column, json_true());
    }
    tally->missing += !value;
    tally->count += value != NULL;
    if (json_is_string(value)) {
        const char *text = json_string_value(value);
        tally->texts = tally->texts ? tally->texts : json_object();
        json_int_t seen = json_integer_value(json_object_get(tally->texts, text));
        json_object_set_new(tally->texts, text, json_integer(seen + 1));
    } else if (value) {
        moments_add(&tally->numbers, json_number_value(value));
    }
}

static json_int_t rank_of(const struct line *line, const char *label, const json_t *ranks)
{
    g_autofree char *text = text_of(json_object_get(line->cells, label));
    return json_integer_value(json_object_get(ranks, text));
}

static int by_labels(const void *left, const void *right, void *labels)
{
    const char *label;
    json_t *ranks;
    json_object_foreach ((json_t *)labels, label, ranks) {
        json_int_t a = rank_of(*(struct line *const *)left, label, ranks);
        json_int_t b = rank_of(*(struct line *const *)right, label, ranks);
        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}

static char *describe_texts(const struct tally *tally)
{
    const char *text, *commonest = "";
    json_t *count;
    json_int_t most = 0;
    json_object_foreach (tally->texts, text, count)
        if (json_integer_value(count) > most) {
            most = json_integer_value(count);
            commonest = text;
        }
    glong length = g_utf8_strlen(commonest, -1);
    g_autofree char *shown = g_utf8_substring(commonest, 0, MIN(length, MAX_TEXT_CHARACTERS));
    return g_strdup_printf("%d/%d  %s%s", (int)most, tally->count + tally->missing, shown,
                           length > MAX_TEXT_CHARACTERS ? "..." : "");
}

static char *describe(const struct tally *tally)
{
    if (!tally || tally->count == 0)
        return g_strdup(tally ? "missing" : "");
    if (tally->texts)
        return describe_texts(tally);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.3f", tally->numbers.mean);
    if (tally->count > 1)
        g_string_append_printf(text, " ± %.3f", moments_sample_deviation(tally->numbers));
    if (tally->missing > 0)
        g_string_append_printf(text, " (%d missing)", tally->missing);
    return g_string_free(text, FALSE);
}

static bool is_shown(const struct table *table, const char *label, size_t index)
{
    size_t values = json_object_size(json_object_get(table->labels, label));
    bool varies = values > 1 || index < table->fixed_labels;
    for (guint i = 0; !varies && i < table->lines->len; i++)
        varies = !json_object_get(((const struct line *)table->lines->pdata[i])->cells, label);
    return values > 0 && varies;
}

/* The texts of one line, or of the heading if `line` is NULL. */
static void lay_out(const struct table *table, const struct line *line, GPtrArray *texts)
{
    const char *name;
    json_t *ranks;
    size_t index = 0;
    json_object_foreach (table->labels, name, ranks)
        if (is_shown(table, name, index++))
            g_ptr_array_add(texts,
                            line ? text_of(json_object_get(line->cells, name)) : g_strdup(name));
    json_object_foreach (table->columns, name, ranks)
        g_ptr_array_add(texts,
                        line ? describe(g_hash_table_lookup(line->tallies, name)) : g_strdup(name));
}

static void print_aligned(const GPtrArray *texts, guint across, FILE *out)
{
    g_autofree glong *widths = g_new0(glong, across);
    for (guint i = 0; i < texts->len; i++)
        widths[i % across] = MAX(widths[i % across], g_utf8_strlen(texts->pdata[i], -1));
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < texts->len; i++) {
        int padding = (int)(widths[i % across] - g_utf8_strlen(texts->pdata[i], -1));
        g_string_append_printf(line, "  %s%*s", (const char *)texts->pdata[i], padding, "");
        if ((i + 1) % across != 0)
            continue;
        for (char *at = line->str; *at; at++) /* users' text must not steer the terminal */
            *at = g_ascii_iscntrl(*at) ? ' ' : *at;
        fprintf(out, "%s\n", g_strchomp(line->str));
        g_string_truncate(line, 0);
    }
}

void table_print(struct table *table, FILE *out)
{
    if (table->lines->len == 0)
        return;
    g_ptr_array_sort_with_data(table->lines, by_labels, table->labels);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    lay_out(table, NULL, texts);
    guint across = texts->len, shown = MIN(table->lines->len, TABLE_MAX_LINES);
    for (guint i = 0; i < shown; i++)
        lay_out(table, table->lines->pdata[i], texts);
    fprintf(out, "%s\n", table->title);
    print_aligned(texts, across, out);
    if (shown < table->lines->len)
        fprintf(out, "  and %u more lines\n", table->lines->len - shown);
    fputc('\n', out);
}
