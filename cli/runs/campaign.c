#include "cli/runs/campaign.h"

#include <string.h>

#include "coordinator/grid.h"
#include "coordinator/slurm.h"
#include "workers/data/splits/study.h"
#include "workers/explain/options.h"
#include "workers/perception/recipe.h"
#include "workers/reasoners/reasoner.h"
#include "workers/runtime/plan/planner.h"
#include "workers/runtime/tasks/drill.h"

static const struct job_section sections[] = {
    {SECTION_STUDY, false, JOB_SWEPT, study_settings},
    {SECTION_MODEL, true, JOB_SWEPT, recipe_settings},
    {SECTION_GRID, false, JOB_AXES, planner_axes},
    {SECTION_GRID, false, JOB_LISTS, planner_lists},
    {SECTION_TRANSFER, true, JOB_SWEPT, planner_transfer_settings},
    {SECTION_TRANSFER, true, JOB_LISTS, planner_transfer_lists},
    {SECTION_REASONING, true, JOB_SWEPT, reasoner_settings},
    {SECTION_EXPLAIN, true, JOB_SWEPT, explain_settings},
    {"run", false, JOB_FIXED, run_settings},
    {"drill", true, JOB_FIXED, drill_settings},
    {"slurm", true, JOB_FIXED, slurm_settings},
    {"slurm", true, JOB_LISTS, slurm_lists},
    {0},
};

const struct job_vocabulary campaign_vocabulary = {
    .sections = sections,
    .named_key = "rules",
    .path_keys = (const char *const[]){"data", "predictions", "from", "transfer.to",
                                       "explain.perception", NULL},
    .not_a_path = "^(rendered(-[a-z0-9]+)?(:[0-9:]+)?)?$",
};

static bool plan_study(struct campaign *campaign, bool runs_here, GError **error)
{
    g_autoptr(json_t) swept = grid_swept(campaign->job);
    g_autoptr(Planner) planner = planner_create(campaign->graph, swept, runs_here);
    if (!grid_walk(campaign->job, planner_add, planner, error))
        return false;
    campaign->data = planner_describe_data(planner);
    return campaign->graph->task_count > 0 ||
           error_input(error, "%s: with true facts and no rules there is nothing to do",
                       campaign->job->source);
}

static bool plan_drill(struct campaign *campaign, const json_t *drill, GError **error)
{
    const json_t *rule = json_array_get(json_object_get(campaign->job->values, "rules"), 0);
    if (rule) {
        error_input(error, "a job with a drill section runs only drills, so it cannot have rules");
        return job_blame(campaign->job, rule, error);
    }
    campaign->data = json_array();
    return drill_plan(drill, campaign->graph, error);
}

struct campaign *campaign_plan(struct job *job, bool runs_here, GError **error)
{
    g_autoptr(Campaign) campaign = g_new0(struct campaign, 1);
    campaign->graph = graph_create();
    campaign->job = job;
    g_autoptr(json_t) run = job_fixed(campaign->job, "run");
    g_autoptr(json_t) drill = job_fixed(campaign->job, "drill");
    bool planned = settings_load(run_settings, run, &campaign->options, error) &&
                   (json_object_size(drill) > 0 ? plan_drill(campaign, drill, error)
                                                : plan_study(campaign, runs_here, error));
    return planned ? g_steal_pointer(&campaign) : NULL;
}

struct campaign *campaign_load(const char *path, char *const *overrides, bool runs_here,
                               GError **error)
{
    struct job *job = job_load(path, overrides, &campaign_vocabulary, error);
    return job ? campaign_plan(job, runs_here, error) : NULL;
}

struct job *campaign_blank_job(void)
{
    static const char text[] = "include: []";
    return job_parse(text, strlen(text), "", NULL, NULL, &campaign_vocabulary, NULL);
}

void campaign_destroy(struct campaign *campaign)
{
    if (!campaign)
        return;
    job_destroy(campaign->job);
    graph_destroy(campaign->graph);
    json_decref(campaign->data);
    g_free(campaign);
}

char *campaign_default_folder(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    char *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return g_build_filename("runs", name, NULL);
}
