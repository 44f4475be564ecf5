#include "workers/report/results/explained.h"

#include <math.h>
#include <string.h>

#define TASK_ID "explain"

bool explained_is_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, EXPLAINED_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

double explained_number(const struct tabular *table, size_t row, const char *column)
{
    const char *text = tabular_under(table, row, column);
    char *end;
    double number = g_ascii_strtod(text, &end);
    return end > text && isfinite(number) ? number : NAN;
}

json_t *explained_branch(json_t *parent, const char *key)
{
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

/* The scores of the test split, as an explain task would have reported them. */
static char *result_of(const struct tabular *table)
{
    g_autoptr(json_t) scores = json_object();
    for (size_t row = 0; row < tabular_rows(table); row++) {
        if (strcmp(tabular_under(table, row, "split"), "test") != 0)
            continue;
        json_t *methods = explained_branch(scores, tabular_under(table, row, "facts"));
        json_object_set_new(explained_branch(methods, tabular_under(table, row, "method")),
                            tabular_under(table, row, "metric"),
                            json_real(explained_number(table, row, "value")));
    }
    g_autoptr(json_t) result = json_pack("{s[]}", "lines");
    const char *facts, *method;
    json_t *methods, *metrics;
    json_object_foreach (scores, facts, methods)
        json_object_foreach (methods, method, metrics)
            json_array_append_new(json_object_get(result, "lines"),
                                  json_pack("{s{ss ss} sO}", "cells", "reasoner", method, "facts",
                                            facts, "metrics", metrics));
    return json_dumps(result, JSON_COMPACT);
}

/* Nothing in the folder vouches for its data, so its path keeps it apart from any other. */
static json_t *job_of(const char *folder, const json_t *about)
{
    json_t *job = json_pack("{so}", "folder", tree_string(folder)), *value;
    const char *key;
    json_object_foreach (json_object_get(about, "settings"), key, value) {
        g_autofree char *name = g_strconcat("explain.", key, NULL);
        json_object_set(job, name, value);
    }
    return job;
}

struct run *explained_open(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "metrics.csv", NULL);
    g_autoptr(json_t) about = tree_read(folder, EXPLAINED_FILE, error);
    g_autoptr(Tabular) table = about ? tabular_read(path, NULL, error) : NULL;
    if (!table)
        return NULL;
    const char *dataset = tree_text(about, "dataset");
    struct run *run = run_create(folder, "finished");
    run->is_one_task = true;
    run->job = job_of(folder, about);
    run->about =
        json_pack("{ss s[{ss ss}]}", "job", "explain", "data", "path", dataset, "layout", dataset);
    g_autoptr(json_t) task =
        json_pack("{ss ss s[{ss sO*}]}", "id", TASK_ID, "kind", "explain", "rows", "dataset",
                  dataset, "seed", json_object_get(about, "seed"));
    g_autofree char *line = json_dumps(task, JSON_COMPACT), *result = result_of(table);
    run_note_task(run, line);
    run_note_done(run, TASK_ID, "{}", result);
    return run;
}
