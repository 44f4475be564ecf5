/* Lines are parsed with yajl, which is several times as fast as Jansson: a journal has up to
 * hundreds of megabytes, of which a page needs little beyond the metrics. */
#include "workers/report/results/run.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <yajl/yajl_tree.h>

typedef struct yajl_val_s Parsed;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parsed, yajl_tree_free)

static yajl_val member(yajl_val object, const char *key, yajl_type type)
{
    return object ? yajl_tree_get(object, (const char *[]){key, NULL}, type) : NULL;
}

static double number_in(yajl_val object, const char *key)
{
    yajl_val number = member(object, key, yajl_t_number);
    return number && YAJL_IS_DOUBLE(number) ? YAJL_GET_DOUBLE(number) : 0;
}

/* A copy that lasts as long as the run, and is shared with equal ones. */
static const char *keep(struct run *run, const char *text)
{
    g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    return g_string_chunk_insert_const(run->texts, mended ? mended : text);
}

static const char *text_in(struct run *run, yajl_val object, const char *key)
{
    yajl_val string = member(object, key, yajl_t_string);
    return keep(run, string ? string->u.string : "");
}

static const char *cell_text(struct run *run, yajl_val value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (YAJL_IS_NUMBER(value))
        return keep(run, YAJL_IS_INTEGER(value) ? YAJL_GET_NUMBER(value)
                                                : g_ascii_formatd(digits, sizeof digits, "%.10g",
                                                                  YAJL_GET_DOUBLE(value)));
    return YAJL_IS_STRING(value) ? keep(run, value->u.string)
           : YAJL_IS_TRUE(value) ? "true"
                                 : "false";
}

static const char **read_row(struct run *run, yajl_val cells)
{
    size_t count = YAJL_IS_OBJECT(cells) ? cells->u.object.len : 0;
    const char **row = g_new0(const char *, 2 * count + 1);
    for (size_t i = 0; i < count; i++) {
        row[2 * i] = keep(run, cells->u.object.keys[i]);
        row[2 * i + 1] = cell_text(run, cells->u.object.values[i]);
    }
    return row;
}

bool run_note_task(struct run *run, const char *line)
{
    g_autoptr(Parsed) task = yajl_tree_parse(line, NULL, 0);
    if (!member(task, "id", yajl_t_string))
        return false;
    struct outcome *outcome = g_new(struct outcome, 1);
    *outcome = (struct outcome){run,
                                text_in(run, task, "id"),
                                g_intern_string(text_in(run, task, "kind")),
                                text_in(run, task, "label"),
                                .parents = g_ptr_array_new(),
                                .rows = g_ptr_array_new_with_free_func(g_free)};
    yajl_val parents = member(task, "parents", yajl_t_array);
    for (size_t i = 0; parents && i < parents->u.array.len; i++) {
        const char *id = YAJL_GET_STRING(parents->u.array.values[i]);
        struct outcome *parent = id ? g_hash_table_lookup(run->by_id, id) : NULL;
        if (parent)
            g_ptr_array_add(outcome->parents, parent);
    }
    yajl_val rows = member(task, "rows", yajl_t_array);
    for (size_t i = 0; rows && i < rows->u.array.len; i++)
        g_ptr_array_add(outcome->rows, read_row(run, rows->u.array.values[i]));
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
                        .texts = g_string_chunk_new(1 << 20)};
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

static void add_span(struct run *run, const struct outcome *outcome, yajl_val details, bool failed)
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

static void read_measures(struct outcome *outcome, yajl_val metrics)
{
    size_t count = metrics ? metrics->u.object.len : 0;
    outcome->measures = g_renew(struct measure, outcome->measures, count);
    outcome->measure_count = 0;
    for (size_t i = 0; i < count; i++)
        if (YAJL_IS_DOUBLE(metrics->u.object.values[i]))
            outcome->measures[outcome->measure_count++] =
                (struct measure){g_intern_string(metrics->u.object.keys[i]),
                                 YAJL_GET_DOUBLE(metrics->u.object.values[i])};
}

static void read_lines(struct run *run, struct outcome *outcome, yajl_val lines)
{
    g_clear_pointer(&outcome->lines, g_ptr_array_unref);
    if (lines && lines->u.array.len > 0)
        outcome->lines = g_ptr_array_new_with_free_func(free_outcome);
    for (size_t i = 0; lines && i < lines->u.array.len; i++) {
        struct outcome *line = g_new(struct outcome, 1);
        *line = (struct outcome){run,           outcome->id,
                                 outcome->kind, outcome->label,
                                 OUTCOME_DONE,  .rows = g_ptr_array_new_with_free_func(g_free)};
        g_ptr_array_add(line->rows,
                        read_row(run, member(lines->u.array.values[i], "cells", yajl_t_object)));
        read_measures(line, member(lines->u.array.values[i], "metrics", yajl_t_object));
        g_ptr_array_add(outcome->lines, line);
    }
}

void run_note_done(struct run *run, const char *id, const char *details, const char *result)
{
    struct outcome *outcome = g_hash_table_lookup(run->by_id, id);
    g_autoptr(Parsed) timing = yajl_tree_parse(details, NULL, 0);
    add_span(run, outcome, timing, false);
    if (!outcome)
        return;
    g_autoptr(Parsed) parsed = yajl_tree_parse(result, NULL, 0);
    outcome->state = OUTCOME_DONE;
    outcome->result = g_string_chunk_insert(run->texts, result);
    outcome->labelled = number_in(parsed, "labelled");
    if (member(parsed, "summary", yajl_t_string))
        outcome->summary = text_in(run, parsed, "summary");
    read_measures(outcome, member(parsed, "metrics", yajl_t_object));
    read_lines(run, outcome, member(parsed, "lines", yajl_t_array));
}

void run_note_failure(struct run *run, const char *id, const char *details, bool final)
{
    struct outcome *outcome = g_hash_table_lookup(run->by_id, id);
    g_autoptr(Parsed) parsed = yajl_tree_parse(details, NULL, 0);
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
    if (outcome->run->is_one_task)
        return g_build_filename(outcome->run->folder, file, NULL);
    return *cache ? g_build_filename(cache, outcome->id, file, NULL)
                  : g_build_filename(outcome->run->folder, "store", outcome->id, file, NULL);
}
