#include "coordinator/launch.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/cores.h"
#include "base/file.h"
#include "base/words.h"
#include "coordinator/hosts.h"
#include "proto/process.h"

enum { MAX_FRUITLESS_STARTS = 5, EXIT_SECONDS = 3 };

enum launcher { LAUNCH_LOCAL, LAUNCH_SRUN, LAUNCH_MPIRUN };

static const char *const launcher_names[] = {"local", "srun", "mpirun", NULL};

struct site {
    GPtrArray *argv;
    pid_t child; /* 0 when not running */
    int fruitless_starts;
    size_t tasks_done_at_start;
    double next_start;
};

struct launch {
    enum launcher launcher;
    struct site *sites;
    size_t site_count;
    int capacity;
};

/* A batch script or salloc shell has an allocation to spread over; a step of one has not. */
static bool is_in_allocation(void)
{
    return g_getenv("SLURM_JOB_CPUS_PER_NODE") && !g_getenv("SLURM_STEP_ID");
}

static bool choose_launcher(const struct launch_options *options, enum launcher *launcher,
                            GError **error)
{
    *launcher = options->hostfile ? LAUNCH_MPIRUN : is_in_allocation() ? LAUNCH_SRUN : LAUNCH_LOCAL;
    if (!options->launcher)
        return true;
    int index = words_find(launcher_names, options->launcher);
    if (index < 0)
        return error_unknown(error, "launcher", options->launcher, launcher_names);
    *launcher = (enum launcher)index;
    return (*launcher == LAUNCH_MPIRUN) == (options->hostfile != NULL) ||
           error_input(error, "--hostfile and --launcher mpirun go together");
}

static GArray *find_hosts(enum launcher launcher, const char *hostfile, GError **error)
{
    if (launcher == LAUNCH_MPIRUN)
        return hosts_from_file(hostfile, error);
    if (launcher == LAUNCH_SRUN)
        return hosts_from_slurm(g_getenv("SLURM_JOB_CPUS_PER_NODE"), error);
    struct host here = {.cores = cores_available()};
    return g_array_append_val(g_array_new(FALSE, FALSE, sizeof here), here);
}

static GPtrArray *command_for(enum launcher launcher, const struct host *host, size_t index,
                              int workers, const char *folder)
{
    GPtrArray *argv = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    if (launcher == LAUNCH_SRUN) {
        /* Training groups are further steps on the same cores, hence --overlap. */
        process_add_words(argv, "srun --quiet --overlap --nodes=1 --ntasks=1 --ntasks-per-node=1 "
                                "--cpu-bind=none --mpi=none --job-name=workers");
        process_add(argv, "--relative=%zu", index);
        process_add(argv, "--cpus-per-task=%d", host->cores);
    } else if (launcher == LAUNCH_MPIRUN) {
        process_add_words(argv, "mpirun --allow-run-as-root --bind-to none -n 1 --host");
        process_add(argv, "%s", host->name);
    }
    g_ptr_array_add(argv, file_beside_program("groundwork"));
    process_add_words(argv, "worker --launched");
    process_add(argv, "--join=%s", folder);
    if (workers > 0)
        process_add(argv, "--workers=%d", workers);
    if (launcher == LAUNCH_SRUN)
        process_add(argv, "--srun");
    return argv;
}

struct launch *launch_plan(const struct launch_options *options, const char *folder, GError **error)
{
    g_autoptr(Launch) launch = g_new0(struct launch, 1);
    if (!choose_launcher(options, &launch->launcher, error))
        return NULL;
    g_autoptr(GArray) hosts = find_hosts(launch->launcher, options->hostfile, error);
    if (!hosts)
        return NULL;
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    launch->site_count = options->workers == 0 ? 0 : hosts->len;
    launch->sites = g_new0(struct site, launch->site_count);
    for (size_t i = 0; i < launch->site_count; i++) {
        const struct host *host = &g_array_index(hosts, struct host, i);
        int workers = options->workers > 0 ? options->workers : host->cores;
        launch->sites[i].argv = command_for(launch->launcher, host, i, workers, absolute);
        launch->capacity += workers;
    }
    return g_steal_pointer(&launch);
}

void launch_destroy(struct launch *launch)
{
    if (!launch)
        return;
    /* Crews that were told to leave do so by themselves; srun and mpirun complain if hurried. */
    double deadline = process_now() + EXIT_SECONDS;
    for (size_t i = 0; i < launch->site_count; i++) {
        struct site *site = &launch->sites[i];
        int status;
        bool running = site->child != 0;
        while (running && (running = !process_poll(site->child, &status)) &&
               launch->launcher != LAUNCH_LOCAL && process_now() < deadline)
            g_usleep(2000);
        if (running && kill(site->child, SIGTERM) == 0)
            process_finish(site->child, deadline + EXIT_SECONDS);
        g_ptr_array_unref(site->argv);
    }
    g_free(launch->sites);
    g_free(launch);
}

bool launch_is_local(const struct launch *launch)
{
    return launch->launcher == LAUNCH_LOCAL ||
           (launch->launcher == LAUNCH_SRUN && launch->site_count == 1 &&
            g_getenv("SLURMD_NODENAME"));
}

int launch_capacity(const struct launch *launch)
{
    return launch->capacity;
}

char *const *launch_command(const struct launch *launch, size_t node)
{
    return node < launch->site_count ? (char *const *)launch->sites[node].argv->pdata : NULL;
}

static void notice_end(struct site *site, size_t index, size_t tasks_done)
{
    int status;
    if (!site->child || !process_poll(site->child, &status))
        return;
    site->child = 0;
    site->fruitless_starts = tasks_done > site->tasks_done_at_start && status != ERROR_INPUT << 8
                                 ? 1
                                 : site->fruitless_starts + 1;
    site->next_start = process_now() + 0.1 * (1 << site->fruitless_starts);
    g_autofree char *how = process_describe(status);
    fprintf(stderr, "groundwork: the launcher of node %zu %s\n", index + 1, how);
}

bool launch_tend(struct launch *launch, size_t tasks_done, GError **error)
{
    size_t given_up = 0;
    for (size_t i = 0; i < launch->site_count; i++) {
        struct site *site = &launch->sites[i];
        notice_end(site, i, tasks_done);
        given_up += site->fruitless_starts >= MAX_FRUITLESS_STARTS;
        if (site->child || site->fruitless_starts >= MAX_FRUITLESS_STARTS ||
            process_now() < site->next_start)
            continue;
        /* A killed srun or mpirun would leave its remote processes running. */
        struct process_request request = {(char **)site->argv->pdata, NULL,
                                          launch->launcher == LAUNCH_LOCAL ? SIGKILL : SIGTERM,
                                          fileno(stderr)};
        site->tasks_done_at_start = tasks_done;
        if (!(site->child = process_start(&request, error)))
            return false;
    }
    return given_up == 0 || given_up < launch->site_count ||
           error_failed(error, "no workers could be kept running; see the messages above");
}
