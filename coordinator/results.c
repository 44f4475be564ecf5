#include "coordinator/results.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/tree.h"
#include "logic/text.h"

#define PLAIN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_."

enum { MAX_STEM_BYTES = 160 };

struct writer {
    const struct ledger *ledger;
    GPtrArray *columns;
    GString *results, *rules, *cells;
};

void results_append_value(GString *out, const json_t *value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (json_is_string(value))
        g_string_append(out, json_string_value(value));
    else if (json_is_boolean(value))
        g_string_append(out, json_is_true(value) ? "true" : "false");
    else if (json_is_number(value))
        g_string_append(out,
                        g_ascii_formatd(digits, sizeof digits, "%.10g", json_number_value(value)));
}

static void append_cell(GString *out, const json_t *value, char separator)
{
    if (json_is_string(value))
        text_append_cell(out, json_string_value(value));
    else
        results_append_value(out, value);
    g_string_append_c(out, separator);
}

static GPtrArray *find_columns(const struct graph *graph, const char *const *leading)
{
    GPtrArray *columns = g_ptr_array_new();
    for (; *leading; leading++)
        g_ptr_array_add(columns, (void *)*leading);
    for (size_t i = 0; i < graph->row_count; i++) {
        const char *name;
        json_t *value;
        json_object_foreach (graph->rows[i].cells, name, value)
            if (!g_ptr_array_find_with_equal_func(columns, name, g_str_equal, NULL))
                g_ptr_array_add(columns, (void *)name);
    }
    return columns;
}

/* A file name that says which row this is, and that the task's id makes unique. */
static char *stem_of(const struct writer *writer, const struct row *row)
{
    GString *stem = g_string_new(NULL);
    for (guint i = 0; i < writer->columns->len; i++) {
        const char *column = writer->columns->pdata[i];
        const json_t *value = json_object_get(row->cells, column);
        if (!value)
            continue;
        size_t start = stem->len;
        if (!json_is_string(value))
            g_string_append(stem, column);
        results_append_value(stem, value);
        if (stem->len > start && stem->str[stem->len - 1] == '%')
            g_string_append(g_string_truncate(stem, stem->len - 1), "pct");
        g_strcanon(stem->str + start, PLAIN_CHARACTERS, '_');
        g_string_append_c(stem, '-');
    }
    g_string_truncate(stem, MAX_STEM_BYTES);
    g_string_append_len(stem, writer->ledger->graph->tasks[row->task]->id.text, 8);
    return g_string_free(stem, FALSE);
}

/* Returns the path of FOLDER/STEM.ENDING in the run folder, after making FOLDER. An empty ending
 * has no dot. */
static char *path_in(const struct writer *writer, const char *folder, const char *stem,
                     const char *ending)
{
    g_autofree char *parent = g_build_filename(writer->ledger->folder, folder, NULL);
    g_autofree char *plain = g_strcanon(g_strdup(ending), PLAIN_CHARACTERS, '_');
    mkdir(parent, 0777);
    return g_strdup_printf("%s/%s%s%s", parent, stem, *plain ? "." : "", plain);
}

/* There may be thousands, and the journal holds each, so they are not flushed one by one. */
static bool write_text(const char *path, const json_t *text, GError **error)
{
    struct stat status;
    size_t size = json_string_length(text);
    return size == 0 || (stat(path, &status) == 0 && status.st_size > 0) ||
           g_file_set_contents_full(
               path, json_string_value(text), (gssize)size,
               G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, error);
}

/* The part of a path below the run folder, or NULL if it lies elsewhere. */
static const char *within_run(const struct ledger *ledger, const char *path)
{
    size_t length = strlen(ledger->folder);
    return g_str_has_prefix(path, ledger->folder) && path[length] == '/' ? path + length + 1 : NULL;
}

static void append_model(GString *out, const struct ledger *ledger, const char *stored)
{
    if (!*stored)
        return;
    g_autofree char *path = store_path(ledger->store, stored, NULL);
    text_append_cell(out, within_run(ledger, path) ? within_run(ledger, path) : path);
}

static bool write_rule(struct writer *writer, const struct row *row, const json_t *result,
                       GError **error)
{
    g_autofree char *stem = stem_of(writer, row);
    g_string_append(writer->rules, writer->cells->str);
    append_cell(writer->rules, json_object_get(result, "summary"), ',');
    g_string_append_printf(writer->rules, "rules/%s,", stem);
    append_cell(writer->rules, json_object_get(json_object_get(result, "metrics"), "f1"), ',');
    append_model(writer->rules, writer->ledger, tree_text(result, "model"));
    g_string_append_c(writer->rules, '\n');
    const char *ending;
    json_t *text;
    json_object_foreach (json_object_get(result, "texts"), ending, text) {
        g_autofree char *path = path_in(writer, "rules", stem, ending);
        if (!write_text(path, text, error))
            return false;
    }
    return true;
}

/* A convenience, which a file system without links goes without. With `file` NULL the link is to
 * the task's whole output. */
static void link_output(const struct writer *writer, const struct row *row, const char *folder,
                        const char *file)
{
    const struct ledger *ledger = writer->ledger;
    g_autofree char *stem = stem_of(writer, row);
    g_autofree char *path = path_in(writer, folder, stem, file ? strchr(file, '.') + 1 : "");
    g_autofree char *target =
        store_path(ledger->store, ledger->graph->tasks[row->task]->id.text, file);
    const char *inside = within_run(ledger, target);
    g_autofree char *relative = inside ? g_strconcat("../", inside, NULL) : NULL;
    unlink(path);
    if (symlink(inside ? relative : target, path) != 0)
        errno = 0;
}

/* Writes the `metrics` of a result, or of one of its lines, whose `cells` go with the row's. */
static void write_metrics(struct writer *writer, const struct row *row, const json_t *line)
{
    g_string_truncate(writer->cells, 0);
    for (guint i = 0; i < writer->columns->len; i++) {
        const json_t *own =
            json_object_get(json_object_get(line, "cells"), writer->columns->pdata[i]);
        append_cell(writer->cells,
                    own ? own : json_object_get(row->cells, writer->columns->pdata[i]), ',');
    }
    const char *metric;
    json_t *value;
    json_object_foreach (json_object_get(line, "metrics"), metric, value) {
        g_string_append(writer->results, writer->cells->str);
        text_append_cell(writer->results, metric);
        append_cell(g_string_append_c(writer->results, ','), value, '\n');
    }
}

static bool write_row(struct writer *writer, const struct row *row, const json_t *result,
                      GError **error)
{
    const json_t *lines = json_object_get(result, "lines");
    for (size_t i = 0; i < json_array_size(lines); i++)
        write_metrics(writer, row, json_array_get(lines, i));
    write_metrics(writer, row, result);
    if (strchr(tree_text(result, "file"), '.'))
        link_output(writer, row, "models", tree_text(result, "file"));
    const char *folder = tree_text(result, "folder");
    if (*folder && folder[strspn(folder, G_CSET_a_2_z)] == '\0')
        link_output(writer, row, folder, NULL);
    return !json_object_get(result, "summary") || write_rule(writer, row, result, error);
}

static bool save(const struct ledger *ledger, const char *name, const GString *text, GError **error)
{
    g_autofree char *path = g_build_filename(ledger->folder, name, NULL);
    return file_write(path, text->str, text->len, error);
}

bool results_write(const struct ledger *ledger, const char *const *leading, results_visitor *visit,
                   void *context, GError **error)
{
    const struct graph *graph = ledger->graph;
    g_autoptr(GPtrArray) columns = find_columns(graph, leading);
    g_autoptr(GString) results = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++)
        g_string_append_printf(results, "%s,", (const char *)columns->pdata[i]);
    g_autoptr(GString) rules =
        g_string_append(g_string_new(results->str), "learned,files,f1,model_file\n");
    g_autoptr(GString) cells = g_string_new(NULL);
    g_string_append(results, "metric,value\n");
    struct writer writer = {ledger, columns, results, rules, cells};
    for (const struct row *row = graph->rows; row < graph->rows + graph->row_count; row++) {
        const char *text = ledger->results[row->task];
        g_autoptr(json_t) result = text ? json_loads(text, 0, NULL) : NULL;
        if (!write_row(&writer, row, result, error))
            return false;
        if (visit)
            visit(context, graph->tasks[row->task]->kind, row->cells, result);
    }
    return save(ledger, "results.csv", results, error) && save(ledger, "rules.csv", rules, error);
}
