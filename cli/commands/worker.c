/* groundwork worker: adds this host's cores to a run. Its hidden options start the processes that
 * a crew is made of: single workers, and the ranks of a training group. */
#include "workers/runtime/worker.h"
#include "base/cores.h"
#include "cli/command.h"
#include "coordinator/hosts.h"
#include "workers/runtime/crew.h"

static char *folder, *crew, *gpu;
static int workers, seat, gpus;
static double wait_seconds = 300;
static gboolean srun;

static const GOptionEntry options[] = {
    {"join", 0, 0, G_OPTION_ARG_FILENAME, &folder, "The folder of the run", "DIR"},
    {"workers", 0, 0, G_OPTION_ARG_INT, &workers, "How many workers (default one a core)", "N"},
    {"wait", 0, 0, G_OPTION_ARG_DOUBLE, &wait_seconds,
     "How long to wait for a coordinator to start or come back (default 300)", "SECONDS"},
    {"srun", 0, 0, G_OPTION_ARG_NONE, &srun, "Start training groups with srun, not mpirun", NULL},
    {"crew", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &crew, NULL, NULL},
    {"seat", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &seat, NULL, NULL},
    {"gpus", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &gpus, NULL, NULL},
    {"gpu", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &gpu, NULL, NULL},
    {0},
};

static bool run(char **operands G_GNUC_UNUSED, GError **error)
{
    if (!folder)
        return error_input(error, "say which run to work for with --join DIR");
    if (workers < 0 || workers > HOSTS_MAX_CORES)
        return error_input(error, "--workers must be from 1 to %d", HOSTS_MAX_CORES);
    if (crew)
        return worker_run(&(struct seat){folder, crew, seat, workers, gpus, gpu, srun}, error);
    return crew_run(
        &(struct crew_options){folder, workers ? workers : cores_available(), wait_seconds, srun},
        error);
}

const struct command command_worker = {
    .name = "worker",
    .operands = "--join DIR",
    .summary = "Add this host's cores to a run, until the run has finished",
    .examples = "  groundwork worker --join runs/table1\n"
                "  groundwork worker --join /scratch/runs/table1 --workers 8 --wait 3600\n",
    .options = options,
    .run = run,
};
