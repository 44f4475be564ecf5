#include "cli/campaign.h"

#include <string.h>

#include "coordinator/grid.h"
#include "workers/runtime/tasks/drill.h"

static const struct job_section sections[] = {
    {"run", false, JOB_FIXED, run_settings},
    {"drill", true, JOB_FIXED, drill_settings},
    {0},
};

const struct job_vocabulary campaign_vocabulary = {
    .sections = sections,
    .named_key = "rules",
    .path_keys = (const char *const[]){"data", "predictions", NULL},
};

struct campaign *campaign_load(const char *path, char *const *overrides, bool runs_here,
                               GError **error)
{
    (void)runs_here;
    g_autoptr(Campaign) campaign = g_new0(struct campaign, 1);
    campaign->graph = graph_create();
    campaign->data = json_array();
    if (!(campaign->job = job_load(path, overrides, &campaign_vocabulary, error)))
        return NULL;
    g_autoptr(json_t) run = job_fixed(campaign->job, "run");
    g_autoptr(json_t) drill = job_fixed(campaign->job, "drill");
    bool planned = settings_load(run_settings, run, &campaign->options, error) &&
                   drill_plan(drill, campaign->graph, error);
    return planned ? g_steal_pointer(&campaign) : NULL;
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
