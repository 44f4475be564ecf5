#include "workers/report/results/papers.h"

#include <math.h>
#include <string.h>

static const json_t *tables(void)
{
    static const unsigned char text[] = {
#include "papers.json.inc"
    };
    static json_t *parsed;
    if (g_once_init_enter(&parsed))
        g_once_init_leave(&parsed, json_loads((const char *)text, 0, NULL));
    return parsed;
}

/* Whether the record has the setting, in a column or from its job. `rule` means the rule's text. */
static bool has_setting(const struct record *record, const char *key, const json_t *wanted)
{
    const json_t *job = record->outcome->run->job;
    if (strcmp(key, "rule") == 0) {
        const char *name = record_text(record, COLUMN_RULE);
        const json_t *text = json_object_get(json_object_get(job, "rules"), name);
        return strcmp(text ? tree_text(json_object_get(job, "rules"), name) : name,
                      json_string_value(wanted)) == 0;
    }
    const struct cell *cell = record_cell(record, key);
    return json_is_string(wanted) ? cell && strcmp(cell->text, json_string_value(wanted)) == 0
                                  : record_number(record, key) == json_number_value(wanted);
}

static bool has_settings(const struct record *record, json_t *settings)
{
    const char *key;
    json_t *wanted;
    json_object_foreach (settings, key, wanted)
        if (!has_setting(record, key, wanted))
            return false;
    return true;
}

/* A part of a data set is no match, since a level is a share of the whole. */
static bool has_data(const struct record *record, const json_t *table)
{
    const json_t *data = run_data(record->outcome->run, record_text(record, COLUMN_DATASET));
    const char *layout = tree_text(data, "layout");
    return (*layout && strcmp(layout, tree_text(table, "stand_in")) == 0) ||
           (strcmp(layout, tree_text(table, "layout")) == 0 &&
            fmax(tree_real(data, "images"), tree_real(data, "cases")) >=
                tree_real(table, "images"));
}

/* A series on true facts has one figure, and any other has one for each of the table's levels. */
static size_t level_index(const struct record *record, const json_t *table)
{
    const struct cell *level = record->cells[COLUMN_SUPERVISION];
    size_t index = 0;
    json_t *percent;
    if (level)
        json_array_foreach (json_object_get(table, "levels"), index, percent)
            if (fabs(json_number_value(percent) - 100 * level->number) < 1e-6)
                break;
    return index;
}

static struct published find_in(const json_t *table, const struct record *record,
                                const char *metric)
{
    size_t index, level = level_index(record, table);
    json_t *series;
    json_array_foreach (json_object_get(table, "series"), index, series) {
        const json_t *mean = json_array_get(json_object_get(series, "mean"), level);
        const json_t *deviation = json_array_get(json_object_get(series, "std"), level);
        if (mean && strcmp(tree_text(series, "metric"), metric) == 0 &&
            has_settings(record, json_object_get(series, "where")))
            return (struct published){json_number_value(mean),
                                      deviation ? json_number_value(deviation) : NAN,
                                      tree_text(table, "note")};
    }
    return (struct published){0};
}

struct published papers_find(const struct record *record, const char *metric)
{
    struct published found = {0};
    for (size_t i = 0; !found.note && i < json_array_size(tables()); i++) {
        const json_t *table = json_array_get(tables(), i);
        if (has_settings(record, json_object_get(table, "where")) && has_data(record, table))
            found = find_in(table, record, metric);
    }
    return found;
}
