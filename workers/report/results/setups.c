#include "workers/report/results/setups.h"

#include <string.h>

#define RULE_PREFIX "rule "

enum { MOST_NAMES = 3, HASH_DIGITS = 8 };

/* Keys of a job that always have a column, or that change no result. */
static const char *const harmless[] = {
    "seeds",      "supervision",  "reasoners",     "facts",          "rules", "model",   "models",
    "train_size", "exclude",      "data",          "data_hint",      "ranks", "threads", "attempts",
    "patience",   "task_minutes", "tasks_per_gpu", "transfer.stage", NULL};

static void set_text(json_t *settings, const char *prefix, const char *key, const json_t *value)
{
    g_autofree char *name = g_strconcat(prefix, key, NULL);
    g_autofree char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
    bool swept = json_is_array(value) && strcmp(key, "include") != 0 &&
                 !g_str_has_suffix(key, "candidates") && !g_str_has_suffix(key, "mapping");
    json_object_set_new(settings, name,
                        json_string(swept                   ? "swept"
                                    : json_is_string(value) ? json_string_value(value)
                                                            : dump));
}

/* Adds a short form of a hash to those under a name, since a sweep can give it several. */
static void add_hash(json_t *settings, const char *name, const char *hash)
{
    g_autofree char *brief = g_strndup(hash, HASH_DIGITS);
    const char *known = tree_text(settings, name);
    g_autofree char *all = g_strconcat(known, *known ? " " : "", brief, NULL);
    if (!strstr(known, brief))
        json_object_set_new(settings, name, tree_string(all));
}

/* The `hash` of a source with `tests` changes with the seeds, and so says nothing here. */
static void add_data(json_t *settings, const json_t *data)
{
    g_autofree char *file = g_path_get_basename(tree_text(data, "path"));
    g_autofree char *name = g_strconcat("contents of ", file, NULL);
    json_t *tests = json_object_get(data, "tests"), *hash;
    const char *rule;
    add_hash(settings, name, tree_text(data, tests ? "contents" : "hash"));
    json_object_foreach (tests, rule, hash) {
        g_autofree char *key =
            g_strdup_printf(RULE_PREFIX "'%s', its test images in %s", rule, file);
        add_hash(settings, key, tree_text(tests, rule));
    }
}

static json_t *settings_of(const struct run *run)
{
    json_t *settings = json_pack("{ss}", "build", tree_text(run->about, "build")), *value;
    const char *key;
    json_object_foreach (run->job, key, value)
        if (!g_strv_contains(harmless, key) && !g_str_has_prefix(key, "slurm."))
            set_text(settings, "", key, value);
    json_object_foreach (json_object_get(run->job, "rules"), key, value)
        set_text(settings, RULE_PREFIX, key, value);
    size_t index;
    json_array_foreach (json_object_get(run->about, "data"), index, value)
        add_data(settings, value);
    return settings;
}

/* A rule that only one of them has is no obstacle. */
static bool agree_on(const char *key, const json_t *a, const json_t *b)
{
    const json_t *left = json_object_get(a, key), *right = json_object_get(b, key);
    return json_equal(left, right) || (!left && !right) ||
           (g_str_has_prefix(key, RULE_PREFIX) && !(left && right));
}

static bool agree(json_t *a, json_t *b)
{
    g_autoptr(json_t) both = json_copy(a);
    json_object_update(both, b);
    const char *key;
    json_t *value;
    json_object_foreach (both, key, value)
        if (!agree_on(key, a, b))
            return false;
    return true;
}

static void make_names_distinct(const GPtrArray *runs)
{
    g_autoptr(json_t) counts = json_object();
    for (guint i = 0; i < runs->len; i++) {
        const char *name = ((struct run *)runs->pdata[i])->name;
        json_object_set_new(counts, name, json_integer(tree_int(counts, name) + 1));
    }
    for (guint i = 0; i < runs->len; i++) {
        struct run *run = runs->pdata[i];
        if (tree_int(counts, run->name) < 2)
            continue;
        g_autofree char *shared = run->name;
        run->name = g_strdup_printf("%s #%u", shared, i + 1);
    }
}

static char *name_setup(const GPtrArray *runs, const size_t *setups, size_t setup)
{
    GString *name = g_string_new(NULL);
    int members = 0;
    for (guint i = 0; i < runs->len; i++)
        if (setups[i] == setup && members++ < MOST_NAMES)
            g_string_append_printf(name, "%s%s", members > 1 ? " + " : "",
                                   ((struct run *)runs->pdata[i])->name);
    if (members > MOST_NAMES)
        g_string_append_printf(name, " + %d more", members - MOST_NAMES);
    return g_string_free(name, FALSE);
}

/* From each point of the run's grid to the id of its task. */
static json_t *points_of(const struct run *run)
{
    json_t *points = json_object();
    for (guint i = 0; i < run->outcomes->len; i++) {
        const struct outcome *outcome = run->outcomes->pdata[i];
        for (guint r = 0; r < outcome->rows->len; r++) {
            g_autofree char *cells = g_strjoinv("\t", outcome->rows->pdata[r]);
            g_autofree char *key = g_strconcat(outcome->kind, "\t", cells, NULL);
            json_object_set_new(points, key, json_string(outcome->id));
        }
    }
    return points;
}

/* Different tasks for one point betray a difference that the jobs do not show, such as a starting
 * model that was replaced. */
static bool joins(const json_t *setup, const json_t *own)
{
    const json_t *known = json_object_get(setup, "points");
    const char *point;
    json_t *id;
    if (!agree(json_object_get(setup, "settings"), json_object_get(own, "settings")))
        return false;
    json_object_foreach (json_object_get(own, "points"), point, id)
        if (json_object_get(known, point) && !json_equal(json_object_get(known, point), id))
            return false;
    return true;
}

GStrv setups_name(const GPtrArray *runs)
{
    make_names_distinct(runs);
    g_autoptr(json_t) known = json_array();
    g_autofree size_t *setups = g_new0(size_t, runs->len);
    for (guint i = 0; runs->len > 1 && i < runs->len; i++) {
        g_autoptr(json_t) own = json_pack("{so so}", "settings", settings_of(runs->pdata[i]),
                                          "points", points_of(runs->pdata[i]));
        while (setups[i] < json_array_size(known) && !joins(json_array_get(known, setups[i]), own))
            setups[i]++;
        if (setups[i] == json_array_size(known))
            json_array_append(known, own);
        else
            json_object_update_recursive(json_array_get(known, setups[i]), own);
    }
    GStrv names = g_new0(char *, runs->len + 1);
    for (guint i = 0; i < runs->len; i++)
        names[i] = name_setup(runs, setups, setups[i]);
    return names;
}

json_t *setups_differences(const GPtrArray *runs)
{
    g_autoptr(json_t) each = json_array();
    g_autoptr(json_t) all = json_object();
    for (guint i = 0; i < runs->len; i++) {
        json_array_append_new(each, settings_of(runs->pdata[i]));
        json_object_update(all, json_array_get(each, i));
    }
    json_t *differences = json_object(), *value, *settings;
    const char *key;
    json_object_foreach (all, key, value) {
        g_autoptr(json_t) values = json_array();
        bool differs = false;
        size_t index;
        json_array_foreach (each, index, settings) {
            differs |= !agree_on(key, all, settings);
            json_array_append_new(values, json_string(tree_text(settings, key)));
        }
        if (differs)
            json_object_set(differences, key, values);
    }
    return differences;
}
