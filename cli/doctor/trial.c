#include "cli/doctor/trial.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "proto/process.h"

#define OUTPUT_FILE "output"

enum { LINES_SHOWN = 12, MAX_OUTPUT_BYTES = 16 << 20, TICK_US = 5000, GRACE_SECONDS = 3 };

struct trial {
    char *folder, *earlier;
    double seconds;
};

struct trial *trial_create(double seconds, GError **error)
{
    g_autofree char *made = g_dir_make_tmp("groundwork-doctor-XXXXXX", error);
    if (!made)
        return NULL;
    g_autoptr(Trial) trial = g_new(struct trial, 1);
    *trial = (struct trial){g_canonicalize_filename(made, NULL), g_get_current_dir(), seconds};
    if (chdir(trial->folder) == 0)
        return g_steal_pointer(&trial);
    error_errno(error, ERROR_FAILED, trial->folder);
    return NULL;
}

void trial_destroy(struct trial *trial)
{
    if (!trial)
        return;
    int returned G_GNUC_UNUSED = chdir(trial->earlier);
    file_remove_tree(trial->folder);
    g_free(trial->folder);
    g_free(trial->earlier);
    g_free(trial);
}

static pid_t start(const struct trial *trial, const char *line, GError **error)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 0);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "XDG_CACHE_HOME", trial->folder, TRUE);
    char **argv = words;
    for (char *equals; (equals = strchr(*argv, '=')); argv++) {
        *equals = '\0';
        environment = g_environ_setenv(environment, *argv, equals + 1, TRUE);
    }
    if (g_str_equal(*argv, "groundwork")) {
        g_free(*argv);
        *argv = file_beside_program("groundwork");
    }
    int output = open(OUTPUT_FILE, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (output < 0)
        return error_errno(error, ERROR_FAILED, trial->folder);
    pid_t child =
        process_start(&(struct process_request){argv, environment, SIGTERM, output}, error);
    close(output);
    return child;
}

/* Returns NULL if the child succeeded, or else how it ended. */
static char *await(const struct trial *trial, pid_t child)
{
    double deadline = process_now() + trial->seconds;
    int status;
    while (!process_poll(child, &status)) {
        if (process_now() > deadline || process_stop_count() > 0) {
            kill(child, SIGTERM);
            process_finish(child, process_now() + GRACE_SECONDS);
            return g_strdup_printf("had not finished after %g s", trial->seconds);
        }
        g_usleep(TICK_US);
    }
    return status == 0 ? NULL : process_describe(status);
}

char *trial_output(const struct trial *trial, const char *line, GError **error)
{
    pid_t child = start(trial, line, error);
    g_autofree char *failure = child ? await(trial, child) : NULL;
    g_autofree char *output = child ? file_read(OUTPUT_FILE, MAX_OUTPUT_BYTES, NULL, error) : NULL;
    if (!output || !failure)
        return g_steal_pointer(&output);
    g_auto(GStrv) lines = g_strsplit(g_strstrip(output), "\n", 0);
    guint count = g_strv_length(lines);
    g_autofree char *end = g_strjoinv("\n", lines + count - MIN(count, LINES_SHOWN));
    error_failed(error, "the trial %s%s%s", failure, *end ? ":\n" : "", end);
    return NULL;
}

bool trial_run(const struct trial *trial, const char *line, GError **error)
{
    g_autofree char *output = trial_output(trial, line, error);
    return output != NULL;
}
