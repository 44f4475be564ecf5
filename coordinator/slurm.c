#include "coordinator/slurm.h"

#include <string.h>

#include "coordinator/hosts.h"

/* Slurm may send its warning this much earlier than it was asked to. */
enum { EARLY_SECONDS = 60 };

#define OPTION(field, type) #field, type, offsetof(struct slurm_request, field)

const struct setting slurm_settings[] = {
    {OPTION(partition, SETTING_TEXT), "", "the partition, or several with commas", 0, 0, NULL},
    {OPTION(account, SETTING_TEXT), "", "the account to charge", 0, 0, NULL},
    {OPTION(time, SETTING_TEXT), "", "the time limit of one allocation", 0, 0, NULL},
    {OPTION(nodes, SETTING_INT), "1", "nodes of the allocation", 1, HOSTS_MAX, NULL},
    {OPTION(cores, SETTING_INT), "0", "cores on each node; 0 takes whole nodes, or 4 in an array",
     0, HOSTS_MAX_CORES, NULL},
    {OPTION(gpus, SETTING_TEXT), "", "GPUs on each node, as COUNT or TYPE:COUNT", 0, 0, NULL},
    {OPTION(memory, SETTING_TEXT), "", "memory on each node, such as 64G", 0, 0, NULL},
    {OPTION(array, SETTING_INT), "0", "small jobs to submit in place of one allocation", 0,
     HOSTS_MAX, NULL},
    {OPTION(listen, SETTING_TEXT), "", "the address or interface for workers", 0, 0, NULL},
    {OPTION(warning, SETTING_INT), "60", "seconds before the time limit at which to checkpoint", 30,
     G_MAXUINT16, NULL},
    {OPTION(requeues, SETTING_INT), "100", "restarts after which it no longer requeues itself", 0,
     1e6, NULL},
    {0},
};

const struct setting slurm_lists[] = {
    {"modules", SETTING_TEXT, 0, "", "environment modules to load", 0, 0, NULL},
    {"directives", SETTING_TEXT, 0, "", "further options of sbatch, as --name=value", 0, 0, NULL},
    {0},
};

static const struct form {
    const char *key, *pattern, *expected;
} forms[] = {
    {"partition", "[^[:cntrl:]]*", "one line of text"},
    {"account", "[^[:cntrl:]]*", "one line of text"},
    {"listen", "[^[:cntrl:]]*", "one line of text"},
    {"time", "((\\d{1,4}-)?\\d{1,6}(:\\d{1,2}){0,2})?", "MINUTES, HH:MM:SS or DAYS-HH:MM:SS"},
    {"gpus", "(([\\w.-]+:)?\\d{1,4})?", "COUNT or TYPE:COUNT"},
    {"memory", "(\\d{1,9}([KMGTkmgt][Bb]?)?)?", "a size such as 64G"},
    {"modules", "[^-[:cntrl:] ][^[:cntrl:] ]*", "one module's name"},
    {"directives", "--[a-z][a-z-]*(=[^[:cntrl:]]*)?", "--name or --name=value"},
};

static bool matches(const char *pattern, const char *text)
{
    g_autofree char *whole = g_strdup_printf("\\A(?:%s)\\z", pattern);
    return g_regex_match_simple(whole, text, G_REGEX_RAW, 0);
}

static bool check_form(const struct form *form, const json_t *value, GError **error)
{
    const char *text = json_string_value(value);
    if (!text)
        return true;
    g_autofree char *shown = g_strescape(text, NULL);
    if (!matches(form->pattern, text))
        return error_input(error, "slurm.%s: expected %s, not '%s'", form->key, form->expected,
                           shown);
    return strcmp(form->key, "directives") != 0 ||
           !matches("--(array|signal|wrap|no-requeue)(=.*)?", text) ||
           error_input(error,
                       "slurm.directives: '%s' would break the script; see the keys array, "
                       "warning and requeues",
                       shown);
}

static bool check_forms(const json_t *given, const json_t **culprit, GError **error)
{
    for (const struct form *form = forms; form < forms + G_N_ELEMENTS(forms); form++) {
        const json_t *value = json_object_get(given, form->key);
        if (!check_form(form, *culprit = value, error))
            return false;
        for (size_t i = 0; i < json_array_size(value); i++)
            if (!check_form(form, *culprit = json_array_get(value, i), error))
                return false;
    }
    return true;
}

/* Without days, one or two fields start with minutes; all other forms start with hours. */
static gint64 seconds_of(const char *time)
{
    const char *dash = strchr(time, '-');
    g_auto(GStrv) fields = g_strsplit(dash ? dash + 1 : time, ":", 0);
    gint64 seconds = dash ? 86400 * g_ascii_strtoll(time, NULL, 10) : 0;
    gint64 unit = dash || g_strv_length(fields) == 3 ? 3600 : 60;
    for (char **field = fields; *field; field++, unit /= 60)
        seconds += unit * g_ascii_strtoll(*field, NULL, 10);
    return seconds;
}

bool slurm_request_load(const json_t *given, struct slurm_request *request, const json_t **culprit,
                        GError **error)
{
    g_autoptr(json_t) scalars = json_deep_copy(given);
    for (const struct setting *list = slurm_lists; list->name; list++)
        json_object_del(scalars, list->name);
    *culprit = NULL;
    if (!settings_load(slurm_settings, scalars, request, error) ||
        !check_forms(given, culprit, error))
        return false;
    request->modules = json_object_get(given, "modules");
    request->directives = json_object_get(given, "directives");
    *culprit = json_object_get(given, "nodes");
    if (request->array > 0 && request->nodes > 1)
        return error_input(error, "the jobs of an array have one node each, so nodes must be 1");
    *culprit = json_object_get(given, "time");
    gint64 seconds = seconds_of(request->time);
    return seconds == 0 || seconds >= request->warning + EARLY_SECONDS ||
           error_input(error,
                       "slurm.time: %s leaves no time to work before the warning; ask for at "
                       "least %d minutes (with one colon it means minutes and seconds)",
                       request->time, (request->warning + EARLY_SECONDS + 59) / 60);
}
