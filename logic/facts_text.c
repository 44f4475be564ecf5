/* Writes scenes. Text is appended piece by piece, as building JSON trees would cost more than
 * perceiving the images does. */
#include "logic/facts_text.h"

#include <math.h>

#include "base/words.h"
#include "logic/text.h"

enum { PROBABILITY_DECIMALS = 5, PIXEL_DECIMALS = 1, POSITION_DECIMALS = 4 };

const char *const facts_format_names[] = {"jsonl", "prolog", "csv", NULL};

static const char *const position_names[POSITION_COLUMNS] = {"x", "y", "spread"};

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared
#define EACH_CONCEPT(entry, schema, wanted)                                                        \
    for (const struct schema_concept *entry = (schema)->concepts;                                  \
         (entry) - (schema)->concepts < (schema)->concept_count; (entry)++)                        \
        if ((entry)->scope == (wanted))
// NOLINTEND(bugprone-macro-parentheses)

const char *facts_text_key_prefix(const char *name)
{
    static const char *const taken[] = {"image", "object",        "presence", "x",
                                        "y",     "probabilities", NULL};
    return words_find(taken, name) >= 0 ? "concept." : "";
}

static bool is_known(const struct schema_concept *entry, const float *row)
{
    if (entry->kind == CONCEPT_CATEGORICAL)
        return facts_value(entry, row) >= 0;
    for (int i = 0; i < entry->width; i++)
        if (!isfinite(row[entry->column + i]))
            return false;
    return true;
}

static bool is_shown(struct facts_style style, const float *row)
{
    return row[OBJECT_PRESENCE] >= FACTS_PRESENT ||
           (style.doubtful && style.format != FACTS_PROLOG);
}

/* Starts a member of the JSON object that is open. */
static void json_key(GString *out, const char *prefix, const char *name)
{
    if (out->str[out->len - 1] != '{')
        g_string_append_c(out, ',');
    size_t quote = out->len;
    text_append_json(out, name);
    if (*prefix)
        g_string_insert(out, (gssize)quote + 1, prefix);
    g_string_append_c(out, ':');
}

static void json_numbers(GString *out, const char *const *names, const float *numbers, int count,
                         int decimals)
{
    g_string_append_c(out, '{');
    for (int i = 0; i < count; i++) {
        json_key(out, "", names[i]);
        text_append_rounded(out, numbers[i], decimals);
    }
    g_string_append_c(out, '}');
}

static void json_concepts(GString *out, const struct schema *schema, enum concept_scope scope,
                          const float *row)
{
    bool any = false;
    EACH_CONCEPT(entry, schema, scope)
    {
        any = true;
        json_key(out, facts_text_key_prefix(entry->name), entry->name);
        if (!is_known(entry, row))
            g_string_append(out, "null");
        else if (entry->kind == CONCEPT_CATEGORICAL)
            text_append_json(out, entry->values[facts_value(entry, row)]);
        else if (entry->kind == CONCEPT_NUMERIC)
            text_append_exact(out, row[entry->column]);
        else
            json_numbers(out, position_names, row + entry->column, entry->width, POSITION_DECIMALS);
    }
    if (!any && scope == CONCEPT_OF_IMAGE)
        return;
    json_key(out, "", "probabilities");
    g_string_append_c(out, '{');
    EACH_CONCEPT(entry, schema, scope)
    {
        if (entry->kind != CONCEPT_CATEGORICAL || !is_known(entry, row))
            continue;
        json_key(out, facts_text_key_prefix(entry->name), entry->name);
        json_numbers(out, (const char *const *)entry->values, row + entry->column, entry->width,
                     PROBABILITY_DECIMALS);
    }
    g_string_append_c(out, '}');
}

/* The presence and the centre, each after its label. */
static void put_fixed_columns(GString *out, const float *row, struct facts_origin origin,
                              const char *const labels[OBJECT_FIXED_COLUMNS], const char *unknown)
{
    const float scales[] = {1, (float)origin.width, (float)origin.height};
    for (int i = 0; i < OBJECT_FIXED_COLUMNS; i++) {
        g_string_append(out, labels[i]);
        if (isfinite(row[i]))
            text_append_rounded(out, row[i] * scales[i],
                                i == OBJECT_PRESENCE ? PROBABILITY_DECIMALS : PIXEL_DECIMALS);
        else
            g_string_append(out, unknown);
    }
}

void facts_text_append_object(GString *out, const struct schema *schema, const float *row,
                              struct facts_origin origin)
{
    put_fixed_columns(out, row, origin, (const char *[]){"{\"presence\":", ",\"x\":", ",\"y\":"},
                      "null");
    json_concepts(out, schema, CONCEPT_OF_OBJECT, row);
    g_string_append_c(out, '}');
}

static void json_scene(GString *out, struct facts_style style, const struct facts *facts,
                       size_t scene, struct facts_origin origin)
{
    g_string_append(out, "{\"image\":");
    text_append_json(out, origin.path);
    g_string_append(out, ",\"objects\":[");
    for (int object = 0, shown = 0; object < facts_objects_in(facts, scene); object++) {
        const float *row = facts_object(facts, scene, object);
        if (!is_shown(style, row))
            continue;
        g_string_append(out, shown++ ? "," : "");
        facts_text_append_object(out, facts->schema, row, origin);
    }
    g_string_append(out, "],\"concepts\":{");
    json_concepts(out, facts->schema, CONCEPT_OF_IMAGE, facts_image(facts, scene));
    g_string_append(out, "}}\n");
}

/* Starts the fact `predicate(owner,name,`. */
static void prolog_open(GString *out, const char *predicate, const char *owner, const char *name)
{
    g_string_append(out, predicate);
    g_string_append(out, owner);
    g_string_append_c(out, ',');
    text_append_atom(out, name);
    g_string_append_c(out, ',');
}

static void prolog_concepts(GString *out, const struct schema *schema, enum concept_scope scope,
                            const char *owner, const float *row)
{
    EACH_CONCEPT(entry, schema, scope)
    {
        if (!is_known(entry, row))
            continue;
        prolog_open(out, "has(", owner, entry->name);
        if (entry->kind == CONCEPT_CATEGORICAL) {
            text_append_atom(out, entry->values[facts_value(entry, row)]);
        } else if (entry->kind == CONCEPT_NUMERIC) {
            text_append_exact(out, row[entry->column]);
        } else {
            for (int axis = POSITION_X; axis <= POSITION_Y; axis++) {
                g_string_append(out, axis == POSITION_X ? "point(" : ",");
                text_append_rounded(out, row[entry->column + axis], POSITION_DECIMALS);
            }
            g_string_append_c(out, ')');
        }
        g_string_append(out, ").\n");
    }
}

static void prolog_scene(GString *out, struct facts_style style, const struct facts *facts,
                         size_t scene, struct facts_origin origin)
{
    const struct schema *schema = facts->schema;
    char name[24], names[FACTS_MAX_OBJECTS][40];
    int shown[FACTS_MAX_OBJECTS], count = 0;
    g_snprintf(name, sizeof name, "s%zu", origin.number);
    g_string_append_printf(out, "image(%s,", name);
    text_append_atom(out, origin.path);
    g_string_append(out, ").\n");
    prolog_concepts(out, schema, CONCEPT_OF_IMAGE, name, facts_image(facts, scene));
    for (int object = 0; object < facts_objects_in(facts, scene); object++) {
        const float *row = facts_object(facts, scene, object);
        if (!is_shown(style, row))
            continue;
        g_snprintf(names[count], sizeof names[count], "%s_%d", name, count);
        g_string_append_printf(out, "contains(%s,%s).\n", name, names[count]);
        prolog_concepts(out, schema, CONCEPT_OF_OBJECT, names[count], row);
        shown[count++] = object;
    }
    for (int relation = 0; relation < schema->relation_count; relation++) {
        for (int pair = 0; pair < count * count; pair++) {
            int a = pair / count, b = pair % count;
            if (facts_related(facts, scene, relation, shown[a], shown[b]) <= 0.5f)
                continue;
            prolog_open(out, "related(", names[a], schema->relations[relation].name);
            g_string_append(out, names[b]);
            g_string_append(out, ").\n");
        }
    }
}

static void csv_heading(GString *out, const struct schema_concept *entry, const char *suffix)
{
    g_autofree char *heading = g_strconcat(facts_text_key_prefix(entry->name), entry->name,
                                           suffix ? "." : NULL, suffix, NULL);
    g_string_append_c(out, ',');
    text_append_cell(out, heading);
}

static void csv_headings(GString *out, const struct schema *schema, enum concept_scope scope)
{
    EACH_CONCEPT(entry, schema, scope)
    {
        if (entry->kind != CONCEPT_POSITION)
            csv_heading(out, entry, NULL);
        if (entry->kind == CONCEPT_CATEGORICAL)
            csv_heading(out, entry, "probability");
        for (int i = 0; entry->kind == CONCEPT_POSITION && i < POSITION_COLUMNS; i++)
            csv_heading(out, entry, position_names[i]);
    }
}

/* `row` is NULL to leave the cells empty. */
static void csv_concepts(GString *out, const struct schema *schema, enum concept_scope scope,
                         const float *row)
{
    EACH_CONCEPT(entry, schema, scope)
    {
        int cells = entry->kind == CONCEPT_CATEGORICAL ? 2 : entry->width;
        for (int cell = 0; cell < cells; cell++) {
            g_string_append_c(out, ',');
            if (!row || !is_known(entry, row))
                continue;
            const float *numbers = row + entry->column;
            if (entry->kind == CONCEPT_NUMERIC)
                text_append_exact(out, *numbers);
            else if (entry->kind == CONCEPT_POSITION)
                text_append_rounded(out, numbers[cell], POSITION_DECIMALS);
            else if (cell == 0)
                text_append_cell(out, entry->values[facts_value(entry, row)]);
            else
                text_append_rounded(out, numbers[facts_value(entry, row)], PROBABILITY_DECIMALS);
        }
    }
}

static void csv_row(GString *out, const struct facts *facts, size_t scene,
                    struct facts_origin origin, int number, const float *row)
{
    text_append_cell(out, origin.path);
    g_string_append_c(out, ',');
    if (row) {
        text_append_rounded(out, (float)number, 0);
        put_fixed_columns(out, row, origin, (const char *[]){",", ",", ","}, "");
    } else {
        g_string_append(out, ",,,");
    }
    csv_concepts(out, facts->schema, CONCEPT_OF_OBJECT, row);
    csv_concepts(out, facts->schema, CONCEPT_OF_IMAGE, facts_image(facts, scene));
    g_string_append_c(out, '\n');
}

static void csv_scene(GString *out, struct facts_style style, const struct facts *facts,
                      size_t scene, struct facts_origin origin)
{
    int shown = 0;
    for (int object = 0; object < facts_objects_in(facts, scene); object++)
        if (is_shown(style, facts_object(facts, scene, object)))
            csv_row(out, facts, scene, origin, shown++, facts_object(facts, scene, object));
    if (shown == 0)
        csv_row(out, facts, scene, origin, 0, NULL);
}

void facts_text_begin(GString *out, struct facts_style style, const struct schema *schema)
{
    if (style.format == FACTS_PROLOG) {
        g_string_append(out, ":- dynamic image/2, contains/2, has/3, related/3.\n"
                             ":- discontiguous image/2, contains/2, has/3, related/3.\n");
    } else if (style.format == FACTS_CSV) {
        g_string_append(out, "image,object,presence,x,y");
        csv_headings(out, schema, CONCEPT_OF_OBJECT);
        csv_headings(out, schema, CONCEPT_OF_IMAGE);
        g_string_append_c(out, '\n');
    }
}

void facts_text_append(GString *out, struct facts_style style, const struct facts *facts,
                       size_t scene, struct facts_origin origin)
{
    if (style.format == FACTS_JSONL)
        json_scene(out, style, facts, scene, origin);
    else if (style.format == FACTS_PROLOG)
        prolog_scene(out, style, facts, scene, origin);
    else
        csv_scene(out, style, facts, scene, origin);
}
