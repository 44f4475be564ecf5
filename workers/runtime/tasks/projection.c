#include "workers/runtime/tasks/projection.h"

#include <string.h>

/* One column of a source concept adds to one column of a target concept. */
struct link {
    int from, from_value, to, to_value;
    int from_column, to_column; /* within rows of the source and of the shared schema */
    enum concept_scope scope;
};

struct linker {
    const struct schema *source, *target;
    GArray *links;
};

static bool find_concept(const struct schema *schema, char *name, const char *what, int *found,
                         GError **error)
{
    return (*found = schema_need(schema, g_strstrip(name), what, error)) >= 0;
}

static bool find_value(const struct schema_concept *entry, char *name, int *found, GError **error)
{
    if (entry->kind != CONCEPT_CATEGORICAL)
        return error_input(error, "%s has no named values", entry->name);
    return (*found = schema_find_value(entry, g_strstrip(name))) >= 0 ||
           error_unknown(error, entry->name, name, (const char *const *)entry->values);
}

static bool are_alike(const struct schema_concept *a, const struct schema_concept *b)
{
    return a->kind == b->kind && a->scope == b->scope && a->kind != CONCEPT_POSITION;
}

static void add_link(GArray *links, struct link link)
{
    for (guint i = 0; i < links->len; i++) {
        const struct link *other = &g_array_index(links, struct link, i);
        if (other->to == link.to && other->from == link.from &&
            other->from_value == link.from_value)
            return;
    }
    g_array_append_val(links, link);
}

static void link_by_name(const struct linker *linker, int from, int to)
{
    const struct schema_concept *entry = &linker->source->concepts[from];
    for (int value = 0; value < entry->width; value++) {
        int same = entry->kind == CONCEPT_NUMERIC
                       ? 0
                       : schema_find_value(&linker->target->concepts[to], entry->values[value]);
        if (same >= 0)
            add_link(linker->links,
                     (struct link){.from = from, .from_value = value, .to = to, .to_value = same});
    }
}

/* Stores in sources[c] the source concept of the target concept c that the entry is about. */
static bool read_entry(const struct linker *linker, const char *entry, int *sources, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(entry, "->", 0);
    char *values = g_strv_length(sides) == 2 ? sides[0] : NULL, *value = values ? sides[1] : NULL;
    char *from_name = strsep(&values, "="), *to_name = strsep(&value, "=");
    struct link link = {0};
    if (!from_name || (values == NULL) != (value == NULL))
        return error_input(error,
                           "expected 'CONCEPT -> CONCEPT' or 'CONCEPT=VALUE,... -> CONCEPT=VALUE'");
    if (!find_concept(linker->source, from_name, "concept of the source data", &link.from, error) ||
        !find_concept(linker->target, to_name, "concept of the target data", &link.to, error))
        return false;
    const struct schema_concept *from = &linker->source->concepts[link.from];
    const struct schema_concept *to = &linker->target->concepts[link.to];
    if (!are_alike(from, to) || (sources[link.to] >= 0 && sources[link.to] != link.from))
        return error_input(
            error, "%s can come from only one concept, which must be of its own kind", to->name);
    sources[link.to] = link.from;
    if (value && !find_value(to, value, &link.to_value, error))
        return false;
    while (values) {
        if (!find_value(from, strsep(&values, ","), &link.from_value, error))
            return false;
        guint before = linker->links->len;
        add_link(linker->links, link);
        if (linker->links->len == before)
            return error_input(error, "%s=%s is mapped twice", from->name,
                               from->values[link.from_value]);
    }
    return true;
}

/* Adds a target concept to the shared schema if anything leads to it, and places its links. */
static void share(const struct linker *linker, int to, struct schema *shared)
{
    const struct schema_concept *entry = &linker->target->concepts[to];
    int index = -1;
    for (guint i = 0; i < linker->links->len; i++) {
        struct link *link = &g_array_index(linker->links, struct link, i);
        if (link->to != to)
            continue;
        if (index < 0)
            index = schema_add_concept(
                shared, entry->name, entry->kind, entry->scope,
                entry->kind == CONCEPT_CATEGORICAL ? (const char *const *)entry->values : NULL);
        link->from_column = linker->source->concepts[link->from].column + link->from_value;
        link->to_column = shared->concepts[index].column + link->to_value;
        link->scope = entry->scope;
    }
}

struct projection *projection_create(const struct schema *source, const struct schema *target,
                                     const json_t *mapping, const json_t **culprit, GError **error)
{
    g_autoptr(Projection) projection = g_new(struct projection, 1);
    *projection =
        (struct projection){schema_create(), g_array_new(FALSE, FALSE, sizeof(struct link))};
    struct linker linker = {source, target, projection->links};
    int sources[SCHEMA_MAX_CONCEPTS];
    memset(sources, -1, sizeof sources);
    for (size_t i = 0; i < json_array_size(mapping); i++)
        if (!read_entry(&linker, json_string_value(json_array_get(mapping, i)), sources, error)) {
            if (culprit)
                *culprit = json_array_get(mapping, i);
            return NULL;
        }
    for (int to = 0; to < target->concept_count; to++) {
        int from = sources[to] >= 0 ? sources[to] : schema_find(source, target->concepts[to].name);
        if (from >= 0 && are_alike(&source->concepts[from], &target->concepts[to]))
            link_by_name(&linker, from, to);
        share(&linker, to, projection->shared);
    }
    return g_steal_pointer(&projection);
}

void projection_destroy(struct projection *projection)
{
    if (!projection)
        return;
    schema_unref(projection->shared);
    g_array_unref(projection->links);
    g_free(projection);
}

static void normalise(struct facts *facts)
{
    for (int c = 0; c < facts->schema->concept_count; c++) {
        const struct schema_concept *entry = &facts->schema->concepts[c];
        struct facts_rows rows = facts_rows(facts, entry->scope);
        for (size_t r = 0; entry->kind == CONCEPT_CATEGORICAL && r < rows.count; r++) {
            float *probabilities = rows.values + r * rows.width + entry->column, sum = 0;
            for (int value = 0; value < entry->width; value++)
                sum += probabilities[value];
            for (int value = 0; sum > 0 && value < entry->width; value++)
                probabilities[value] /= sum;
        }
    }
}

struct facts *projection_apply(const struct projection *projection, const struct facts *facts)
{
    struct facts *projected = facts_create(projection->shared);
    for (size_t scene = 0; scene < facts->scene_count; scene++) {
        facts_add_scene(projected, facts_objects_in(facts, scene));
        for (int i = 0; i < facts_objects_in(facts, scene); i++)
            memcpy(facts_object(projected, scene, i), facts_object(facts, scene, i),
                   OBJECT_FIXED_COLUMNS * sizeof(float));
    }
    for (guint i = 0; i < projection->links->len; i++) {
        const struct link *link = &g_array_index(projection->links, struct link, i);
        struct facts_rows from = facts_rows(facts, link->scope),
                          to = facts_rows(projected, link->scope);
        for (size_t r = 0; r < from.count; r++)
            to.values[r * to.width + link->to_column] +=
                from.values[r * from.width + link->from_column];
    }
    normalise(projected);
    return projected;
}

static double total_of(struct facts_rows rows, int column, enum concept_scope scope)
{
    double total = 0;
    for (const float *row = rows.values; row < rows.values + rows.count * rows.width;
         row += rows.width)
        total += row[column] * (scope == CONCEPT_OF_OBJECT ? row[OBJECT_PRESENCE] : 1);
    return total;
}

void projection_remove_priors(struct facts *facts, const struct facts *reference)
{
    for (int c = 0; c < facts->schema->concept_count; c++) {
        const struct schema_concept *entry = &facts->schema->concepts[c];
        struct facts_rows rows = facts_rows(facts, entry->scope);
        for (int column = entry->column;
             entry->kind == CONCEPT_CATEGORICAL && column < entry->column + entry->width;
             column++) {
            /* Counting one more keeps a value that the model hardly knows from taking over. */
            float seen =
                (float)(1 + total_of(facts_rows(reference, entry->scope), column, entry->scope));
            for (size_t r = 0; r < rows.count; r++)
                rows.values[r * rows.width + column] /= seen;
        }
    }
    normalise(facts);
}
