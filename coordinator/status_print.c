/* A status as a person reads it. */
#include <string.h>

#include "base/tree.h"
#include "coordinator/status.h"

enum { MAX_LISTED = 20 };

static void print_counts(const char *kind, const json_t *counts, FILE *out)
{
    fprintf(out, "  %-10s", kind);
    for (const char *const *state = status_states; *state; state++)
        if (counts)
            fprintf(out, " %8d", tree_int(counts, *state));
        else
            fprintf(out, " %8s", *state);
    fputc('\n', out);
}

static void print_tasks(const json_t *status, const char *state, FILE *out)
{
    const json_t *tasks = json_object_get(status, state);
    size_t total = json_array_size(tasks);
    if (total > 0)
        fprintf(out, "\n%s:\n", state);
    for (size_t i = 0; i < MIN(total, MAX_LISTED); i++) {
        const json_t *task = json_array_get(tasks, i);
        fprintf(out, "  %.8s  %s: ", tree_text(task, "id"), tree_text(task, "label"));
        if (json_object_get(task, "error"))
            fprintf(out, "%s\n", tree_text(task, "error"));
        else
            fprintf(out, "%.0f%% after %.0f s on %s\n", 100 * tree_real(task, "share"),
                    tree_real(task, "seconds"), tree_text(task, "worker"));
    }
    if (total > MAX_LISTED)
        fprintf(out, "  and %zu more\n", total - MAX_LISTED);
}

void status_print(const json_t *status, FILE *out)
{
    const char *state = tree_text(status, "state"), *kind;
    json_t *all = json_object_get(status, "tasks"), *counts;
    double seconds = tree_real(status, "seconds"), share = tree_real(status, "share");
    fprintf(out, "%s: %d of %d tasks done", state, tree_int(all, "done"), tree_int(all, "total"));
    if (strcmp(state, "running") == 0) {
        fprintf(out, ", %d workers", tree_int(status, "workers"));
        if (share > 0.01)
            fprintf(out, ", about %.0f min left", 0.5 + seconds * (1 - share) / share / 60);
    } else if (strcmp(state, "finished") != 0) {
        fputs("; running the job again carries on", out);
    } else if (tree_int(status, "ran") > 0) {
        fprintf(out, "; the last start took %.1f s, cores %.0f%% busy", seconds,
                100 * tree_real(status, "busy"));
    }
    fputs("\n\n", out);
    print_counts("", NULL, out);
    json_object_foreach (json_object_get(status, "kinds"), kind, counts)
        print_counts(kind, counts, out);
    print_tasks(status, "running", out);
    print_tasks(status, "failed", out);
}
