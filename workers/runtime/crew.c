#include "workers/runtime/crew.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "proto/process.h"
#include "workers/nn/device.h"
#include "workers/runtime/link.h"

enum { TICK_MS = 50 };

static const double RESTART_SECONDS = 0.2;

struct member {
    pid_t child; /* 0 when not running */
    double next_start;
    int frozen_ticks; /* 0 unless it is suspended */
};

struct crew {
    const struct crew_options *options;
    struct contact contact;
    char *name;
    char **gpus; /* entries of CUDA_VISIBLE_DEVICES */
    int gpu_count;
    struct member *members;
    double last_answered;
    int outcome; /* the exit status that ends the crew, or -1 */
};

static bool stopped(const struct crew_options *options, GError **error)
{
    return options->launched || process_stopped(error, "the workers have stopped");
}

/* Fails without an error if a stop comes first. */
static bool await_contact(struct crew *crew, GError **error)
{
    double deadline = process_now() + crew->options->wait;
    while (!contact_read(crew->options->folder, &crew->contact, error)) {
        if ((*error)->code == ERROR_INPUT || process_now() > deadline)
            return false;
        g_clear_error(error);
        if (process_stop_count() > 0)
            return false;
        poll(NULL, 0, 2 * TICK_MS);
    }
    return true;
}

/* Slurm names the allocation's devices in CUDA_VISIBLE_DEVICES; without it they are numbered. */
static void find_gpus(struct crew *crew)
{
    int count = crew->contact.tasks_per_gpu > 0 ? nn_device_gpu_count() : 0;
    const char *visible = g_getenv("CUDA_VISIBLE_DEVICES");
    g_auto(GStrv) named = g_strsplit(visible ? visible : "", ",", 0);
    crew->gpu_count = MIN(count, crew->options->workers);
    crew->gpus = g_new0(char *, crew->gpu_count + 1);
    for (int i = 0; i < crew->gpu_count; i++)
        crew->gpus[i] =
            i < (int)g_strv_length(named) ? g_strdup(named[i]) : g_strdup_printf("%d", i);
}

static bool start_member(struct crew *crew, int index, GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "OMP_NUM_THREADS", "1", TRUE);
    environment = g_environ_setenv(environment, "OMP_THREAD_LIMIT", "1", TRUE);
    environment = g_environ_setenv(environment, "OPENBLAS_NUM_THREADS", "1", TRUE);
    g_ptr_array_add(argv, file_beside_program("groundwork"));
    process_add(argv, "worker");
    process_add(argv, "--join=%s", crew->options->folder);
    process_add(argv, "--crew=%s", crew->name);
    process_add(argv, "--seat=%d", index);
    process_add(argv, "--workers=%d", crew->options->workers);
    process_add(argv, "--gpus=%d", crew->gpu_count);
    if (crew->options->srun)
        process_add(argv, "--srun");
    if (index < crew->gpu_count * crew->contact.tasks_per_gpu) {
        const char *gpu = crew->gpus[index % crew->gpu_count];
        process_add(argv, "--gpu=%s", gpu);
        environment = g_environ_setenv(environment, "CUDA_VISIBLE_DEVICES", gpu, TRUE);
    }
    struct process_request request = {(char **)argv->pdata, environment, SIGKILL, -1};
    crew->members[index] = (struct member){.child = process_start(&request, error)};
    return crew->members[index].child != 0;
}

static void notice_exit(struct crew *crew, struct member *member, int status)
{
    *member = (struct member){.next_start = process_now() + RESTART_SECONDS};
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (code == 0 || code == ERROR_INPUT)
        crew->outcome = code;
    else if (code != STATUS_UNANSWERED)
        crew->last_answered = process_now();
    else if (process_now() - crew->last_answered > crew->options->wait)
        crew->outcome = ERROR_FAILED;
    if (code == STATUS_UNANSWERED)
        member->next_start += 0.5;
}

static void watch_member(struct crew *crew, struct member *member)
{
    int status;
    if (waitpid(member->child, &status, WNOHANG | WUNTRACED | WCONTINUED) > 0) {
        if (WIFSTOPPED(status) || WIFCONTINUED(status))
            member->frozen_ticks = WIFSTOPPED(status);
        else
            notice_exit(crew, member, status);
    }
    /* Counted in ticks, which stand still when a whole job is suspended, this process included. */
    if (member->frozen_ticks > 0 &&
        ++member->frozen_ticks * TICK_MS > 1000 * crew->contact.patience)
        kill(member->child, SIGKILL);
}

static bool supervise(struct crew *crew, GError **error)
{
    while (crew->outcome < 0 && process_stop_count() == 0) {
        for (int i = 0; i < crew->options->workers && crew->outcome < 0; i++) {
            struct member *member = &crew->members[i];
            if (member->child)
                watch_member(crew, member);
            else if (process_now() >= member->next_start && !start_member(crew, i, error))
                return false;
        }
        if (crew->outcome < 0)
            poll(NULL, 0, TICK_MS);
    }
    if (crew->outcome == ERROR_INPUT)
        return error_input(error, "%s: the workers were turned away", crew->options->folder);
    if (crew->outcome == ERROR_FAILED)
        return error_failed(
            error, "%s: no coordinator has answered for %g s (last known: %s, port %d)",
            crew->options->folder, crew->options->wait, crew->contact.host, crew->contact.port);
    return crew->outcome == 0 || stopped(crew->options, error);
}

static void dismiss(struct crew *crew)
{
    double deadline = process_now() + STOP_GRACE_SECONDS;
    for (int i = 0; i < crew->options->workers; i++)
        if (crew->members[i].child)
            kill(crew->members[i].child, crew->members[i].frozen_ticks ? SIGKILL : SIGUSR1);
    for (int i = 0; i < crew->options->workers; i++)
        if (crew->members[i].child)
            process_finish(crew->members[i].child, deadline);
}

bool crew_run(const struct crew_options *options, GError **error)
{
    process_catch_stops();
    struct crew crew = {.options = options, .outcome = -1};
    if (!await_contact(&crew, error))
        return !*error && stopped(options, error);
    if (crew.contact.finished)
        return true;
    g_autofree char *host = g_strdup(g_get_host_name());
    g_strcanon(host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.", '_');
    /* Process ids repeat across containers that share a host name. */
    crew.name = g_strdup_printf("%s-%d-%04x", host, (int)getpid(), g_random_int() & 0xffff);
    crew.members = g_new0(struct member, options->workers);
    crew.last_answered = process_now();
    find_gpus(&crew);
    bool finished = supervise(&crew, error);
    dismiss(&crew);
    g_strfreev(crew.gpus);
    g_free(crew.members);
    g_free(crew.name);
    return finished;
}
