/* groundwork worker: adds this host's cores to a run. Its hidden options start the processes that
 * a crew is made of: single workers, and the ranks of a training group. */
#include "workers/runtime/worker.h"
#include "base/cores.h"
#include "cli/command.h"
#include "cli/options.h"
#include "coordinator/hosts.h"
#include "workers/runtime/crew.h"
#include "workers/runtime/tasks/training.h"

static char *folder, *crew, *gpu, *work, *workers_text, *wait_text;
static int seat, gpus;
static gboolean srun, launched;

static const GOptionEntry options[] = {
    {"join", 0, 0, G_OPTION_ARG_FILENAME, &folder, "The folder of the run", "DIR"},
    {"workers", 0, 0, G_OPTION_ARG_STRING, &workers_text, "How many workers (default one a core)",
     "N"},
    {"wait", 0, 0, G_OPTION_ARG_STRING, &wait_text,
     "How long to wait for a coordinator to start or come back (default 300)", "SECONDS"},
    {"srun", 0, 0, G_OPTION_ARG_NONE, &srun, "Start training groups with srun, not mpirun", NULL},
    {"train", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &work, NULL, NULL},
    {"launched", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &launched, NULL, NULL},
    {"crew", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &crew, NULL, NULL},
    {"seat", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &seat, NULL, NULL},
    {"gpus", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &gpus, NULL, NULL},
    {"gpu", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &gpu, NULL, NULL},
    {0},
};

static bool run(char **operands G_GNUC_UNUSED, GError **error)
{
    if (work)
        return rank_main(work, training_rank, error);
    if (!folder)
        return error_input(error, "say which run to work for with --join DIR");
    guint64 workers = cores_available();
    double wait_seconds = 300;
    if (!option_whole("workers", workers_text, 1, HOSTS_MAX_CORES, &workers, error) ||
        !option_real("wait", wait_text, 0, 1e7, &wait_seconds, error))
        return false;
    if (crew)
        return worker_run(&(struct seat){folder, crew, seat, (int)workers, gpus, gpu, srun}, error);
    return crew_run(&(struct crew_options){folder, (int)workers, wait_seconds, srun, launched},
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
