#include "coordinator/hosts.h"

#include <string.h>

#include "base/file.h"

enum { MAX_FILE_BYTES = 16 << 20 };

/* The number in a group of a match, or `fallback` if the group took no part. */
static int number_in(const GMatchInfo *match, int group, int fallback)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits && *digits ? (int)g_ascii_strtoll(digits, NULL, 10) : fallback;
}

GArray *hosts_from_slurm(const char *cpus_per_node, GError **error)
{
    if (!cpus_per_node || !*cpus_per_node) {
        error_input(error, "the srun launcher works only inside a Slurm allocation");
        return NULL;
    }
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(struct host));
    g_autoptr(GRegex) form =
        g_regex_new("^([1-9]\\d{0,3})(?:\\(x([1-9]\\d{0,3})\\))?$", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_strsplit(cpus_per_node, ",", 0);
    for (char **part = parts; *part; part++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(form, *part, 0, &match) ||
            hosts->len + number_in(match, 2, 1) > HOSTS_MAX) {
            error_input(error, "SLURM_JOB_CPUS_PER_NODE: '%s' is not a list of up to %d nodes",
                        cpus_per_node, HOSTS_MAX);
            return NULL;
        }
        struct host host = {.cores = number_in(match, 1, 1)};
        for (int repeats = number_in(match, 2, 1); repeats > 0; repeats--)
            g_array_append_val(hosts, host);
    }
    return g_steal_pointer(&hosts);
}

static bool add_host(GArray *hosts, const GMatchInfo *match)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    for (guint i = hosts->len; i-- > 0;) {
        struct host *known = &g_array_index(hosts, struct host, i);
        if (g_ascii_strcasecmp(known->name, name) == 0) {
            known->cores = MAX(known->cores, 1) + number_in(match, 2, 1);
            return known->cores <= HOSTS_MAX_CORES;
        }
    }
    struct host host = {.cores = number_in(match, 2, 0)};
    g_strlcpy(host.name, name, sizeof host.name);
    return g_array_append_val(hosts, host)->len <= HOSTS_MAX && host.cores <= HOSTS_MAX_CORES;
}

GArray *hosts_from_file(const char *path, GError **error)
{
    g_autofree char *text = file_read(path, MAX_FILE_BYTES, NULL, error);
    if (!text)
        return NULL;
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(struct host));
    g_autoptr(GRegex) form =
        g_regex_new("^(\\w[\\w.@-]{0,254})(?:\\s+slots\\s*=\\s*([1-9]\\d{0,3}))?"
                    "(?:\\s+max[-_]slots\\s*=\\s*\\d+)?$",
                    G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    char *rest = text + file_mark_size(text);
    for (int number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        line[strcspn(line, "#")] = '\0';
        g_autoptr(GMatchInfo) match = NULL;
        if (*g_strstrip(line) &&
            !(g_regex_match(form, line, 0, &match) && add_host(hosts, match))) {
            error_input(
                error, "%s:%d: expected 'HOST' or 'HOST slots=N', for at most %d hosts of %d cores",
                path, number, HOSTS_MAX, HOSTS_MAX_CORES);
            return NULL;
        }
    }
    if (hosts->len == 0) {
        error_input(error, "%s: names no host", path);
        return NULL;
    }
    return g_steal_pointer(&hosts);
}
