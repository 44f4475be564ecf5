#include "coordinator/grid.h"

#include <string.h>

#include "base/tree.h"

struct dial {
    const struct job_key *key;
    const json_t *values; /* NULL or empty when the key is not given */
    size_t position;
};

struct walk {
    const struct job *job;
    grid_visitor *visit;
    void *context;
    struct dial *dials; /* the keys that can vary, section by section */
    size_t dial_count, visited;
    json_t *point;
    GHashTable *sections; /* from the addresses of a section's values to its object */
    bool *matched;        /* for each entry of `exclude` */
};

static json_t *reading_of(const struct dial *dial)
{
    return json_array_get(dial->values, dial->position);
}

static bool is_value(const struct dial *dial, const json_t *wanted)
{
    const json_t *value = reading_of(dial);
    if (json_is_object(wanted))
        return json_equal(json_object_get(wanted, "name"), json_object_get(value, "name"));
    if (value)
        return json_equal(value, wanted);
    g_autoptr(json_t) fallback = json_string(dial->key->setting->fallback);
    g_autoptr(json_t) checked = setting_check(dial->key->setting, fallback, NULL);
    return json_equal(checked, wanted);
}

static bool matches(const struct walk *walk, const json_t *entry)
{
    for (const struct dial *dial = walk->dials; dial < walk->dials + walk->dial_count; dial++) {
        const json_t *choices = json_object_get(entry, dial->key->name);
        bool any = !choices;
        for (size_t i = 0; !any && i < json_array_size(choices); i++)
            any = is_value(dial, json_array_get(choices, i));
        if (!any)
            return false;
    }
    return true;
}

static bool is_excluded(struct walk *walk)
{
    bool excluded = false;
    for (size_t i = 0; i < json_array_size(walk->job->exclude); i++)
        if (matches(walk, json_array_get(walk->job->exclude, i)))
            excluded = walk->matched[i] = true;
    return excluded;
}

static json_t *section_object(struct walk *walk, const struct dial *first, size_t count)
{
    const void **addresses = g_new(const void *, count + 1);
    for (size_t i = 0; i < count; i++)
        addresses[i] = reading_of(&first[i]);
    addresses[count] = first->key->section;
    g_autoptr(GBytes) signature = g_bytes_new_take(addresses, (count + 1) * sizeof *addresses);
    json_t *object = g_hash_table_lookup(walk->sections, signature);
    if (object)
        return object;
    object = json_object();
    for (size_t i = 0; i < count; i++)
        if (reading_of(&first[i]))
            json_object_set(object, first[i].key->setting->name, reading_of(&first[i]));
    g_hash_table_insert(walk->sections, g_steal_pointer(&signature), object);
    return object;
}

static void set_point(struct walk *walk)
{
    for (size_t at = 0, count; at < walk->dial_count; at += count) {
        const struct dial *first = &walk->dials[at];
        const struct job_section *section = first->key->section;
        for (count = 1; section->mode == JOB_SWEPT && at + count < walk->dial_count &&
                        first[count].key->section == section;)
            count++;
        if (section->mode == JOB_SWEPT)
            json_object_set(walk->point, section->name, section_object(walk, first, count));
        else if (reading_of(first))
            json_object_set(walk->point, first->key->name, reading_of(first));
        else
            json_object_del(walk->point, first->key->name);
    }
}

static bool turn_dials(struct walk *walk)
{
    for (size_t i = walk->dial_count; i-- > 0;) {
        struct dial *dial = &walk->dials[i];
        if (++dial->position < json_array_size(dial->values))
            return true;
        dial->position = 0;
    }
    return false;
}

/* Sets the dials to the job's values, or to those of an entry of `include`. Returns the number of
 * points that they span. */
static double set_dials(struct walk *walk, const json_t *entry)
{
    double points = 1;
    for (struct dial *dial = walk->dials; dial < walk->dials + walk->dial_count; dial++) {
        const json_t *own = json_object_get(entry, dial->key->name);
        dial->values = own ? own : json_object_get(walk->job->values, dial->key->name);
        points *= (double)MAX(json_array_size(dial->values), 1);
    }
    return points;
}

static bool walk_product(struct walk *walk, const json_t *entry, GError **error)
{
    set_dials(walk, entry);
    do {
        if (!entry && is_excluded(walk))
            continue;
        set_point(walk);
        walk->visited++;
        const json_t *culprit = NULL;
        if (!walk->visit(walk->context, walk->point, &culprit, error))
            return job_blame(walk->job, culprit, error);
    } while (turn_dials(walk));
    return true;
}

/* An exclusion that matches nothing is a slip, unless the grid was narrowed since it was written.
 */
static bool check_exclusions(const struct walk *walk, GError **error)
{
    const struct job *job = walk->job;
    for (size_t i = 0; i < json_array_size(job->exclude); i++)
        if (!walk->matched[i] && json_object_size(job->overridden) == 0) {
            error_input(error, "this entry of exclude matches no point of the grid");
            return job_blame(job, json_array_get(job->exclude, i), error);
        }
    return walk->visited > 0 ||
           error_input(error, "%s: exclude leaves nothing to run", job->source);
}

bool grid_walk(const struct job *job, grid_visitor *visit, void *context, GError **error)
{
    g_autofree struct dial *dials = g_new0(struct dial, job->key_count);
    g_autofree bool *matched = g_new0(bool, json_array_size(job->exclude));
    g_autoptr(json_t) point = json_object();
    g_autoptr(GHashTable) sections = g_hash_table_new_full(
        g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, tree_release);
    struct walk walk = {job, visit, context, dials, 0, 0, point, sections, matched};
    for (const struct job_key *key = job->keys; key < job->keys + job->key_count; key++)
        if (key->section->mode < JOB_FIXED)
            dials[walk.dial_count++].key = key;
        else if (key->section->mode == JOB_LISTS && json_object_get(job->values, key->name))
            json_object_set(point, key->name, json_object_get(job->values, key->name));

    double points = set_dials(&walk, NULL);
    size_t entries = json_array_size(job->include);
    if (points * (double)json_array_size(job->exclude) > 100.0 * GRID_MAX_POINTS)
        return error_input(error, "%s: exclude is too long for a grid of this size", job->source);
    for (size_t i = 0; i < entries; i++)
        points += set_dials(&walk, json_array_get(job->include, i));
    if (points > GRID_MAX_POINTS)
        return error_input(error, "%s: the grid has %.0f points, over the limit of %d", job->source,
                           points, GRID_MAX_POINTS);
    bool walked = walk_product(&walk, NULL, error);
    for (size_t i = 0; walked && i < entries; i++)
        walked = walk_product(&walk, json_array_get(job->include, i), error);
    return walked && check_exclusions(&walk, error);
}

static bool is_swept(const struct job *job, const struct job_key *key)
{
    bool swept = json_object_get(job->listed, key->name) != NULL;
    for (size_t i = 0; !swept && i < json_array_size(job->include); i++)
        swept = json_object_get(json_array_get(job->include, i), key->name) != NULL;
    return swept && key->section->mode < JOB_FIXED;
}

static const char *column_of(const struct job *job, const struct job_key *key)
{
    for (const struct job_key *other = job->keys; other < job->keys + job->key_count; other++)
        if (other != key && strcmp(other->setting->name, key->setting->name) == 0 &&
            other->section->mode < JOB_FIXED)
            return key->name;
    return key->setting->name;
}

json_t *grid_swept(const struct job *job)
{
    json_t *swept = json_object();
    for (const struct job_key *key = job->keys; key < job->keys + job->key_count; key++) {
        if (!is_swept(job, key))
            continue;
        if (!json_object_get(swept, key->section->name))
            json_object_set_new(swept, key->section->name, json_object());
        json_object_set_new(json_object_get(swept, key->section->name), key->setting->name,
                            json_string(column_of(job, key)));
    }
    return swept;
}
