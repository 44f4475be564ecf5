/* Lines are read through a view, which is several times as fast as Jansson: a journal has up to
 * hundreds of megabytes, of which a page needs little beyond the metrics. */
#include "workers/report/results/run.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/json_view.h"

/* NULL if `text` is not JSON. It lasts until the run's next line is parsed. */
static const struct json_node *parse(struct run *run, const char *text)
{
    return json_view_parse(run->view, text, strlen(text), NULL);
}

/* NaN for anything but a finite number. */
static double number_of(const struct json_node *node)
{
    double number = node_is(node, NODE_NUMBER) ? g_ascii_strtod(node->text, NULL) : NAN;
    return isfinite(number) ? number : NAN;
}

static double number_in(const struct json_node *object, const char *key)
{
    double number = number_of(node_member(object, key));
    return isnan(number) ? 0 : number;
}

/* A copy that lasts as long as the run, and is shared with equal ones. */
static const char *keep(struct run *run, const char *text)
{
    return g_string_chunk_insert_const(run->texts, text);
}

static const char *text_in(struct run *run, const struct json_node *object, const char *key)
{
    const char *text = node_string(node_member(object, key));
    return keep(run, text ? text : "");
}

static const char *cell_text(struct run *run, const struct json_node *value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    bool real = value->kind == NODE_NUMBER && strpbrk(value->text, ".eE");
    return keep(run, real ? g_ascii_formatd(digits, sizeof digits, "%.10g", number_of(value))
                          : value->text);
}

static const char **read_row(struct run *run, const struct json_node *cells)
{
    const char **row = g_new0(const char *, 2 * (cells ? cells->count : 0) + 1), **next = row;
    NODE_EACH (cell, NODE_OBJECT, cells) {
        *next++ = keep(run, cell->key);
        *next++ = cell_text(run, cell);
    }
    return row;
}

bool run_note_task(struct run *run, const char *line)
{
    const struct json_node *task = parse(run, line);
    if (!node_string(node_member(task, "id")))
        return false;
    struct outcome *outcome = g_new(struct outcome, 1);
    *outcome = (struct outcome){run,
                                text_in(run, task, "id"),
                                g_intern_string(text_in(run, task, "kind")),
                                text_in(run, task, "label"),
                                .parents = g_ptr_array_new(),
                                .rows = g_ptr_array_new_with_free_func(g_free)};
    NODE_EACH (named, NODE_ARRAY, node_member(task, "parents")) {
        const char *id = node_string(named);
        struct outcome *parent = id ? g_hash_table_lookup(run->by_id, id) : NULL;
        if (parent)
            g_ptr_array_add(outcome->parents, parent);
    }
    NODE_EACH (row, NODE_ARRAY, node_member(task, "rows"))
        g_ptr_array_add(outcome->rows, read_row(run, row));
    g_ptr_array_add(run->outcomes, outcome);
    g_hash_table_insert(run->by_id, (void *)outcome->id, outcome);
    return true;
}

static bool read_tasks(struct run *run, GError **error)
{
    g_autofree char *path = g_build_filename(run->folder, "tasks.jsonl", NULL);
    FILE *file = fopen(path, "re"); /* missing if the run has only just begun */
    g_autofree char *line = NULL;
    size_t room = 0;
    bool sound = true;
    while (file && sound && getline(&line, &room, file) > 0)
        sound = run_note_task(run, line);
    if (file)
        fclose(file);
    return sound || error_input(error, "%s:%u: not a task", path, run->outcomes->len + 1);
}

static void free_outcome(void *data)
{
    struct outcome *outcome = data;
    g_free(outcome->measures);
    g_clear_pointer(&outcome->lines, g_ptr_array_unref);
    g_clear_pointer(&outcome->parents, g_ptr_array_unref);
    g_ptr_array_unref(outcome->rows);
    g_free(outcome);
}

struct run *run_create(const char *folder, const char *state)
{
    struct run *run = g_new(struct run, 1);
    *run = (struct run){g_canonicalize_filename(folder, NULL),
                        .state = g_strdup(state),
                        .outcomes = g_ptr_array_new_with_free_func(free_outcome),
                        .spans = g_array_new(FALSE, FALSE, sizeof(struct span)),
                        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
                        .texts = g_string_chunk_new(1 << 20),
                        .view = json_view_create()};
    run->name = g_filename_display_basename(run->folder);
    return run;
}

struct run *run_open(const char *folder, const char *state, GError **error)
{
    struct run *run = run_create(folder, state);
    run->about = tree_read(folder, "run.json", error);
    run->job = tree_read(folder, "job.json", NULL);
    if (!run->about || !read_tasks(run, error))
        g_clear_pointer(&run, run_destroy);
    return run;
}

void run_destroy(struct run *run)
{
    if (!run)
        return;
    g_free(run->folder);
    g_free(run->name);
    g_free(run->state);
    json_decref(run->about);
    json_decref(run->job);
    g_ptr_array_unref(run->outcomes);
    g_array_unref(run->spans);
    g_hash_table_unref(run->by_id);
    g_string_chunk_free(run->texts);
    json_view_destroy(run->view);
    g_free(run);
}

void run_note_session(struct run *run)
{
    run->sessions++;
    for (guint i = 0; i < run->outcomes->len; i++) {
        struct outcome *outcome = run->outcomes->pdata[i];
        if (outcome->state == OUTCOME_FAILED) {
            outcome->state = OUTCOME_PENDING;
            outcome->error = NULL;
        }
    }
}

static void add_span(struct run *run, const struct outcome *outcome,
                     const struct json_node *details, bool failed)
{
    struct span span = {outcome ? outcome->kind : NULL,
                        text_in(run, details, "worker"),
                        run->sessions,
                        (int)CLAMP(number_in(details, "cores"), 1, 1 << 20),
                        number_in(details, "start_ms") / 1000,
                        fmax(number_in(details, "ms"), 0) / 1000,
                        failed};
    if (*span.worker && span.start > 0)
        g_array_append_val(run->spans, span);
}

static void read_measures(struct outcome *outcome, const struct json_node *metrics)
{
    outcome->measures = g_renew(struct measure, outcome->measures, metrics ? metrics->count : 0);
    outcome->measure_count = 0;
    NODE_EACH (metric, NODE_OBJECT, metrics) {
        double value = number_of(metric);
        if (!isnan(value))
            outcome->measures[outcome->measure_count++] =
                (struct measure){g_intern_string(metric->key), value};
    }
}

static void read_lines(struct run *run, struct outcome *outcome, const struct json_node *lines)
{
    g_clear_pointer(&outcome->lines, g_ptr_array_unref);
    if (node_next(lines, NODE_ARRAY, NULL))
        outcome->lines = g_ptr_array_new_with_free_func(free_outcome);
    NODE_EACH (entry, NODE_ARRAY, lines) {
        struct outcome *line = g_new(struct outcome, 1);
        *line = (struct outcome){run,           outcome->id,
                                 outcome->kind, outcome->label,
                                 OUTCOME_DONE,  .rows = g_ptr_array_new_with_free_func(g_free)};
        g_ptr_array_add(line->rows, read_row(run, node_member(entry, "cells")));
        read_measures(line, node_member(entry, "metrics"));
        g_ptr_array_add(outcome->lines, line);
    }
}

void run_note_done(struct run *run, const char *id, const char *details, const char *result)
{
    struct outcome *outcome = g_hash_table_lookup(run->by_id, id);
    add_span(run, outcome, parse(run, details), false);
    if (!outcome)
        return;
    const struct json_node *parsed = parse(run, result);
    outcome->state = OUTCOME_DONE;
    outcome->result = g_string_chunk_insert(run->texts, result);
    outcome->labelled = number_in(parsed, "labelled");
    if (node_string(node_member(parsed, "summary")))
        outcome->summary = text_in(run, parsed, "summary");
    read_measures(outcome, node_member(parsed, "metrics"));
    read_lines(run, outcome, node_member(parsed, "lines"));
}

void run_note_failure(struct run *run, const char *id, const char *details, bool final)
{
    struct outcome *outcome = g_hash_table_lookup(run->by_id, id);
    const struct json_node *parsed = parse(run, details);
    add_span(run, outcome, parsed, true);
    if (outcome && final && outcome->state != OUTCOME_DONE) {
        outcome->state = OUTCOME_FAILED;
        outcome->error = text_in(run, parsed, "error");
    }
}

void run_settle(struct run *run)
{
    for (guint i = 0; i < run->outcomes->len; i++) {
        struct outcome *outcome = run->outcomes->pdata[i];
        for (guint p = 0; outcome->state == OUTCOME_PENDING && p < outcome->parents->len; p++)
            if (((struct outcome *)outcome->parents->pdata[p])->state == OUTCOME_FAILED)
                outcome->state = OUTCOME_FAILED;
    }
}

const json_t *run_data(const struct run *run, const char *name)
{
    size_t index;
    json_t *data;
    json_array_foreach (json_object_get(run->about, "data"), index, data) {
        g_autofree char *last = g_path_get_basename(tree_text(data, "path"));
        if (strcmp(last, name) == 0)
            return data;
    }
    return NULL;
}

double outcome_measure(const struct outcome *outcome, const char *name)
{
    for (size_t i = 0; i < outcome->measure_count; i++)
        if (outcome->measures[i].name == name)
            return outcome->measures[i].value;
    return NAN;
}

json_t *outcome_result(const struct outcome *outcome)
{
    return outcome->result ? json_loads(outcome->result, 0, NULL) : NULL;
}

char *outcome_path(const struct outcome *outcome, const char *file)
{
    const char *cache = tree_text(outcome->run->about, "cache");
    if (strstr(file, "..")) /* someone else's run must not put the reader's pictures on the page */
        file = ".";
    if (outcome->run->is_one_task)
        return g_build_filename(outcome->run->folder, file, NULL);
    return *cache ? g_build_filename(cache, outcome->id, file, NULL)
                  : g_build_filename(outcome->run->folder, "store", outcome->id, file, NULL);
}
