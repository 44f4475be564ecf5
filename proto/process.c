#include "proto/process.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static atomic_int stop_count, last_signal;

struct lineage {
    pid_t parent;
    int orphan_signal, output;
};

static void detach_child(void *data)
{
    const struct lineage *lineage = data;
    /* Not left to GLib, which closes a descriptor that is given for both. */
    if (lineage->output >= 0) {
        dup2(lineage->output, STDOUT_FILENO);
        dup2(lineage->output, STDERR_FILENO);
    }
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, lineage->orphan_signal);
    if (getppid() != lineage->parent)
        _exit(ERROR_FAILED);
}

pid_t process_start(const struct process_request *request, GError **error)
{
    struct lineage lineage = {getpid(), request->orphan_signal, request->output};
    GPid child = 0;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD;
    if (!g_spawn_async(NULL, request->argv, request->environment, flags, detach_child, &lineage,
                       &child, error))
        return 0;
    return child;
}

bool process_poll(pid_t child, int *status)
{
    return waitpid(child, status, WNOHANG) != 0;
}

int process_finish(pid_t child, double deadline)
{
    int status = 0;
    while (!process_poll(child, &status)) {
        if (process_now() >= deadline)
            kill(-child, SIGKILL);
        g_usleep(2000);
    }
    return status;
}

char *process_describe(int status)
{
    if (WIFSIGNALED(status))
        return g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(status),
                               g_strsignal(WTERMSIG(status)));
    return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
}

void process_add(GPtrArray *argv, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(argv, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void process_add_words(GPtrArray *argv, const char *words)
{
    g_autofree char **split = g_strsplit(words, " ", 0);
    for (char **word = split; *word; word++)
        g_ptr_array_add(argv, *word);
}

static void count_stop(int signal)
{
    last_signal = signal;
    /* Slurm follows its warning with SIGTERM, which must not cut a checkpoint short. */
    if (signal == SIGINT || stop_count == 0)
        stop_count++;
}

void process_catch_stops(void)
{
    struct sigaction action = {.sa_handler = count_stop, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &action, NULL);
}

int process_stop_count(void)
{
    return stop_count;
}

bool process_stopped(GError **error, const char *message)
{
    g_set_error_literal(error, ERROR_DOMAIN,
                        last_signal == SIGINT ? STATUS_INTERRUPTED : STATUS_STOPPED, message);
    return false;
}

double process_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

double process_cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}
