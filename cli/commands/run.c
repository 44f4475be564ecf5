/* groundwork run: carries out a job file, or what is left of it. */
#include <unistd.h>

#include "base/tree.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/runs/campaign.h"
#include "cli/runs/digest.h"
#include "cli/runs/reporting.h"
#include "cli/runs/run_rules.h"
#include "coordinator/folder.h"
#include "coordinator/hosts.h"
#include "coordinator/status.h"
#include "coordinator/task_log.h"
#include "proto/process.h"
#include "workers/runtime/kinds.h"

enum { FAILURES_SHOWN = 3, LOG_LINES_SHOWN = 8 };

static char *folder, *cache, *launcher, *hostfile, *listen_address, **overrides;
static char *workers_text;

static const GOptionEntry options[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, "The run folder (default runs/JOB)", "DIR"},
    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &overrides, "Override a key of the job",
     "KEY=VALUE"},
    {"workers", 0, 0, G_OPTION_ARG_STRING, &workers_text,
     "Workers on each node (default one a core; 0 waits for 'worker --join')", "N"},
    {"cache", 0, 0, G_OPTION_ARG_FILENAME, &cache, "Share models and facts with other runs", "DIR"},
    {"launcher", 0, 0, G_OPTION_ARG_STRING, &launcher,
     "local, srun (the default in a Slurm allocation) or mpirun", "NAME"},
    {"hostfile", 0, 0, G_OPTION_ARG_FILENAME, &hostfile, "Start workers on these hosts with mpirun",
     "FILE"},
    {"listen", 0, 0, G_OPTION_ARG_STRING, &listen_address,
     "The address or interface for workers (default loopback, unless other hosts are launched)",
     "ADDRESS"},
    {0},
};

static bool describe(const struct campaign *campaign, GError **error)
{
    g_autoptr(json_t) job = job_resolved(campaign->job);
    g_autoptr(json_t) about = json_pack("{ss so ss sO}", "build", kinds_build(), "job",
                                        tree_string(campaign->job->source), "scale",
                                        campaign->job->scale, "data", campaign->data);
    g_autofree char *store = cache ? g_canonicalize_filename(cache, NULL) : NULL;
    if (store)
        json_object_set_new(about, "cache", tree_string(store));
    return folder_describe(folder, campaign->graph, about, error) &&
           tree_write(folder, "job.json", job, error);
}

static bool report_failures(const struct run_summary *summary, GError **error)
{
    g_autoptr(json_t) status = status_read(folder, NULL);
    const json_t *failed = json_object_get(status, "failed");
    for (size_t i = 0; i < MIN(json_array_size(failed), FAILURES_SHOWN); i++) {
        const json_t *task = json_array_get(failed, i);
        g_auto(GStrv) log = task_log_read(folder, tree_text(task, "id"), NULL);
        int lines = log ? (int)g_strv_length(log) : 0;
        fprintf(stderr, "\nThe log of %s (%.8s) ends:\n", tree_text(task, "label"),
                tree_text(task, "id"));
        for (int line = MAX(lines - LOG_LINES_SHOWN, 0); line < lines; line++)
            fprintf(stderr, "  %s\n", log[line]);
    }
    return error_failed(error,
                        "%zu tasks failed and %zu more depended on them; 'groundwork status %s' "
                        "lists them, and running the job again retries them",
                        summary->failed, summary->blocked, folder);
}

/* The results stand without the page, so its failure does not fail the run. */
static void write_report(void)
{
    g_autoptr(GError) error = NULL;
    if (reporting_write_own(folder, &error))
        printf("Report: %s/" REPORT_FILE "\n", folder);
    else
        fprintf(stderr, "No report was written: %s\n", error->message);
}

static void suggest_verdicts(void)
{
    g_autoptr(GPtrArray) rules = run_rules_choose(folder, NULL, NULL);
    if (rules)
        printf("To judge new images: groundwork apply %s IMAGE...\n", folder);
}

static bool conclude(const struct ledger *ledger, const struct run_summary *summary, GError **error)
{
    if (!digest_results(ledger, stdout, error))
        return false;
    printf("Results: %s/results.csv\n", folder);
    write_report();
    suggest_verdicts();
    fflush(stdout);
    fprintf(stderr, "Ran %zu tasks and reused %zu in %.1f s", summary->ran, summary->reused,
            summary->seconds);
    if (summary->ran > 0)
        fprintf(stderr, "; %d workers, cores %.0f%% busy", summary->workers, 100 * summary->busy);
    fputc('\n', stderr);
    return summary->failed == 0 || report_failures(summary, error);
}

static bool run_locked(const struct campaign *campaign, struct launch **launch, double started,
                       GError **error)
{
    process_catch_stops();
    g_autoptr(Ledger) ledger = ledger_read(folder, cache, campaign->graph, error);
    if (!ledger || !describe(campaign, error) || !ledger_begin(ledger, error))
        return false;
    g_autofree char *pixels = cache ? g_build_filename(ledger->store->root, "pixels", NULL) : NULL;
    struct coordination request = {
        ledger, *launch, campaign->options, listen_address, kinds_build(), pixels, started};
    struct run_summary summary;
    bool settled = coordinator_run(&request, &summary, error);
    g_clear_pointer(launch, launch_destroy);
    if (!settled && digest_results(ledger, NULL, NULL)) /* what there is, if the disk allows */
        write_report();
    return settled && conclude(ledger, &summary, error);
}

static bool run(char **operands, GError **error)
{
    double started = process_now();
    guint64 count = 0;
    if (!option_whole("workers", workers_text, 0, HOSTS_MAX_CORES, &count, error))
        return false;
    int workers = workers_text ? (int)count : -1;
    if (!folder)
        folder = campaign_default_folder(operands[0]);
    if (!folder_check_usable(folder, error) || (cache && !folder_check_name(cache, error)))
        return false;
    g_autoptr(Launch) launch =
        launch_plan(&(struct launch_options){launcher, hostfile, workers}, folder, error);
    if (!launch)
        return false;
    g_autoptr(Campaign) campaign =
        campaign_load(operands[0], overrides, launch_is_local(launch) && workers != 0, error);
    int lock = campaign ? folder_lock(folder, error) : -1;
    if (lock < 0)
        return false;
    bool done = run_locked(campaign, &launch, started, error);
    close(lock);
    return done;
}

const struct command command_run = {
    .name = "run",
    .operands = "JOB",
    .summary = "Run a job's grid of models, rules and reasoners, or what is left of it",
    .examples =
        "  groundwork run quickstart\n"
        "  groundwork run my.yaml --out runs/my --set 'supervision=[1%,15%]'\n"
        "  groundwork run table1 --set scale=paper --hostfile hosts --cache /scratch/cache\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
