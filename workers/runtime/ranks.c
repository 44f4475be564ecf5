#include "workers/runtime/ranks.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/tree.h"
#include "proto/process.h"
#include "workers/runtime/rank_command.h"

#define TASK_FILE "task.json"
#define SAYS_PROGRESS "@progress "
#define SAYS_CPU "@cpu "
#define SAYS_ERROR "@error "

enum { TICK_MS = 100, MAX_LINE_BYTES = 1 << 16 };

/* Ranks may be silent for the run's patience, or this many times their longest pause so far. Before
 * their second report, when they are loading data, they get this many times the patience. */
enum { SILENCE_FACTOR = 10 };

struct watch {
    struct errand *errand;
    GString *line;
    int reports, tenths_logged;
    double silence, longest_pause;
    GError *error; /* the first that a rank reported */
};

static void hear_progress(struct watch *watch, const char *text)
{
    char *rest;
    double share = g_ascii_strtod(text, &rest);
    share = share > 0 ? MIN(share, 1) : 0;
    link_set_share(watch->errand->link, share);
    if (watch->reports++ > 0)
        watch->longest_pause = MAX(watch->longest_pause, watch->silence);
    watch->silence = 0;
    if (watch->reports == 1 || (int)(10 * share) > watch->tenths_logged)
        errand_log(watch->errand, "%.0f%%, loss%s", 100 * share, rest);
    watch->tenths_logged = (int)(10 * share);
}

static void hear(struct watch *watch, const char *line)
{
    if (g_str_has_prefix(line, SAYS_PROGRESS)) {
        hear_progress(watch, line + strlen(SAYS_PROGRESS));
    } else if (g_str_has_prefix(line, SAYS_CPU)) {
        double seconds = g_ascii_strtod(line + strlen(SAYS_CPU), NULL);
        watch->errand->cpu_outside += seconds > 0 && seconds < 1e9 ? seconds : 0;
    } else if (g_str_has_prefix(line, SAYS_ERROR)) {
        char *message;
        int status = (int)g_ascii_strtoll(line + strlen(SAYS_ERROR), &message, 10);
        if (!watch->error)
            watch->error = g_error_new_literal(ERROR_DOMAIN, status, g_strchug(message));
    } else if (*line) {
        errand_log(watch->errand, "%s", line);
    }
}

/* Returns false at the end of the output, and when there is none within the time. */
static bool listen_for(struct watch *watch, int output, int milliseconds)
{
    char bytes[4096];
    bool readable = poll(&(struct pollfd){output, POLLIN, 0}, 1, milliseconds) > 0;
    ssize_t count = readable ? read(output, bytes, sizeof bytes) : 0;
    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] != '\n' && watch->line->len < MAX_LINE_BYTES) {
            g_string_append_c(watch->line, bytes[i]);
            continue;
        }
        hear(watch, watch->line->str);
        g_string_truncate(watch->line, 0);
    }
    if (readable && count <= 0)
        g_usleep(2000); /* the launcher is about to exit */
    return count > 0;
}

static bool is_stalled(const struct watch *watch)
{
    double patience = watch->errand->patience;
    return watch->silence > (watch->reports < 2
                                 ? SILENCE_FACTOR * patience
                                 : MAX(patience, SILENCE_FACTOR * watch->longest_pause));
}

/* Returns the launcher's wait status. */
static int watch_until_end(struct watch *watch, pid_t launcher, int output)
{
    double stop_deadline = 0, before = process_now();
    int status;
    while (!process_poll(launcher, &status)) {
        listen_for(watch, output, TICK_MS);
        double now = process_now();
        /* Time for which this process was itself suspended does not count. */
        watch->silence += MIN(now - before, 2 * TICK_MS / 1000.0);
        before = now;
        if (stop_deadline == 0 && link_is_stopping(watch->errand->link)) {
            kill(launcher, SIGUSR1); /* which mpirun and srun pass on */
            stop_deadline = now + STOP_GRACE_SECONDS - 3;
        }
        if (is_stalled(watch) || (stop_deadline > 0 && now > stop_deadline)) {
            if (!watch->error)
                error_failed(&watch->error, "the ranks made no progress for %.0f s",
                             watch->silence);
            kill(launcher, SIGTERM);
            status = process_finish(launcher, now + 2);
            break;
        }
    }
    while (listen_for(watch, output, 0))
        continue;
    return status;
}

static bool judge(struct watch *watch, int status, const char *program, GError **error)
{
    g_autoptr(GError) reported = watch->error;
    if (status == 0 && !reported)
        return true;
    watch->errand->returned =
        link_is_stopping(watch->errand->link) || (reported && reported->code > ERROR_INPUT);
    if (reported) {
        g_propagate_error(error, g_steal_pointer(&reported));
        return false;
    }
    g_autofree char *how = process_describe(status);
    return error_failed(error, "%s %s", program, how);
}

bool ranks_run(struct errand *errand, GError **error)
{
    g_autoptr(json_t) task = json_copy(errand->task->body);
    json_object_update(task, (json_t *)errand->places);
    const json_t *placement = json_object_get(task, "group");
    int ranks = tree_int(placement, "ranks"), threads = tree_int(placement, "threads"), ends[2];
    g_auto(RankCommand) command = {0};
    if (!tree_write(errand->work, TASK_FILE, task, error) ||
        !rank_command_make(&command, errand->work, ranks, threads, errand->srun, error))
        return false;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(error, ERROR_FAILED, "pipe");
    char **argv = (char **)command.argv->pdata;
    g_autofree char *shown = g_strjoinv(" ", argv);
    errand_log(errand, "%s", shown);

    link_hold(errand->link);
    /* A launcher that is killed outright leaves its shared memory, or its step, behind. */
    struct process_request request = {argv, command.environment, ranks > 1 ? SIGTERM : SIGKILL,
                                      ends[1]};
    pid_t launcher = process_start(&request, error);
    close(ends[1]);
    g_autoptr(GString) line = g_string_new(NULL);
    struct watch watch = {.errand = errand, .line = line};
    bool done =
        launcher && judge(&watch, watch_until_end(&watch, launcher, ends[0]), argv[0], error);
    close(ends[0]);
    return done;
}

bool rank_report(void *group, double share, double loss)
{
    if (!group || ((const struct group *)group)->rank == 0) {
        printf(SAYS_PROGRESS "%.5f %.4f\n", share, loss);
        fflush(stdout);
    }
    return process_stop_count() == 0;
}

static bool take_place(const json_t *placement, const struct group *group, GError **error)
{
    g_autoptr(GString) visible = g_string_new(NULL);
    size_t index;
    json_t *gpu;
    json_array_foreach (json_object_get(placement, "gpus"), index, gpu)
        g_string_append_printf(visible, "%s%s", index ? "," : "", json_string_value(gpu));
    if (visible->len > 0)
        g_setenv("CUDA_VISIBLE_DEVICES", visible->str, TRUE);
    int size = group ? group->size : 1;
    return size == tree_int(placement, "ranks") ||
           error_input(error,
                       "%d ranks were started, but MPI joined only %d; under Slurm, set "
                       "SLURM_MPI_TYPE to a type that 'srun --mpi=list' and this MPI both have",
                       tree_int(placement, "ranks"), size);
}

bool rank_main(const char *work, rank_function *function, GError **error)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    process_catch_stops();
    const struct group *group = group_current();
    g_autoptr(json_t) task = tree_read(work, TASK_FILE, error);
    bool done = task && take_place(json_object_get(task, "group"), group, error) &&
                function(task, work, group, error);
    printf(SAYS_CPU "%.3f\n", process_cpu_seconds());
    if (!done)
        printf(SAYS_ERROR "%d %s\n",
               process_stop_count() > 0 ? STATUS_STOPPED : error_status(*error),
               g_strdelimit((*error)->message, "\n", ' '));
    fflush(stdout);
    return done;
}
