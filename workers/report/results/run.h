/* One run folder as a report sees it: its tasks, what became of each, and when they ran.
 *
 * Nothing is written or locked, so the run may be live. The caller feeds in the journal.
 */
#ifndef WORKERS_REPORT_RESULTS_RUN_H
#define WORKERS_REPORT_RESULTS_RUN_H

#include "base/tree.h"

struct measure {
    const char *name; /* interned by GLib, so equal names are equal pointers */
    double value;
};

struct outcome {
    const struct run *run;
    const char *id, *kind, *label;
    enum { OUTCOME_PENDING, OUTCOME_FAILED, OUTCOME_DONE } state;
    const char *error;            /* if the task itself failed, and not one that it needed */
    const char *result, *summary; /* the first is JSON; both are NULL if absent */
    struct measure *measures;
    size_t measure_count;
    double labelled; /* images, if the result says; else 0 */
    GPtrArray
        *lines; /* NULL, or outcomes with measures of their own and one row of further cells */
    GPtrArray *parents;
    GPtrArray *rows; /* each a NULL-terminated array of columns' names and values in turn */
};

/* An attempt at a task. Times are in seconds. */
struct span {
    const char *kind; /* NULL if the task is not in the latest grid */
    const char *worker;
    int session, cores;
    double start, length;
    bool failed;
};

struct run {
    char *folder, *name; /* the second is for people */
    char *state;         /* as `groundwork status` has it */
    json_t *about, *job; /* run.json and job.json */
    GPtrArray *outcomes; /* parents first */
    GArray *spans;
    int sessions;
    bool is_one_task; /* the folder itself holds that task's files */
    GHashTable *by_id;
    GStringChunk *texts;
    struct json_view *view;
};

/* A run without tasks. */
struct run *run_create(const char *folder, const char *state);

/* Reads all but the journal. */
struct run *run_open(const char *folder, const char *state, GError **error);
void run_destroy(struct run *run); /* accepts NULL */

/* Returns false if the line of tasks.jsonl is not a task. */
bool run_note_task(struct run *run, const char *line);

/* The journal's records, in its order. `details` and `result` are JSON. */
void run_note_session(struct run *run);
void run_note_done(struct run *run, const char *id, const char *details, const char *result);
void run_note_failure(struct run *run, const char *id, const char *details, bool final);

/* After the last record: tasks that needed a failed one have failed too. */
void run_settle(struct run *run);

/* The entry of run.json's `data` whose last path component is `name`, or NULL. */
const json_t *run_data(const struct run *run, const char *name);

/* NaN if the task has no such measure. `name` must be interned. */
double outcome_measure(const struct outcome *outcome, const char *name);

/* The whole result as a new tree, or NULL. */
json_t *outcome_result(const struct outcome *outcome);

/* The path of a file in the task's folder of the store, for the caller to free. A name that leads
 * out of that folder gives the folder itself. */
char *outcome_path(const struct outcome *outcome, const char *file);

#endif
