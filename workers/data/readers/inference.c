#include "workers/data/readers/inference.h"

#include <math.h>
#include <string.h>

#include "workers/data/readers/cells.h"
#include "workers/data/words.h"

/* Text with more values than this, most of which occur once, is no concept. */
enum { FEW_VALUES = 20 };

struct concept_column {
    enum concept_kind kind;
    int offset;     /* in a row of facts */
    float *numbers; /* for each row, the number or the value's index; NaN if unknown */
};

struct inference {
    size_t rows;
    GArray *concepts;
};

/* One column while it is being read. */
struct survey {
    const struct tabular *table;
    int column;
    char *name;
    const json_t *declared; /* or NULL */
    size_t text_count;
    char **cells; /* each of the column's texts, folded; NULL where missing or unused */
    size_t known, numeric, truths; /* counts of rows */
    char decimal_mark;
    GPtrArray *values; /* NULL-terminated */
    float *numbers;
};

static const json_t *find_declared(const json_t *description, const char *name)
{
    const char *key;
    json_t *kind;
    json_object_foreach (json_object_get(description, "concepts"), key, kind) {
        g_autofree char *folded = words_fold(key);
        if (g_str_equal(folded, name))
            return kind;
    }
    return NULL;
}

static void take_cells(struct survey *survey, const json_t *missing)
{
    size_t points = 0, doubtful = 0;
    survey->text_count = tabular_texts(survey->table, survey->column);
    survey->cells = g_new0(char *, survey->text_count);
    g_autofree size_t *uses = g_new0(size_t, survey->text_count);
    for (size_t row = 0; row < tabular_rows(survey->table); row++)
        uses[tabular_code(survey->table, row, survey->column)]++;
    for (size_t code = 0; code < survey->text_count; code++) {
        g_autofree char *cell = words_fold(tabular_text(survey->table, survey->column, code));
        if (!uses[code] || (cell_is_missing(cell) && !description_lists(survey->declared, cell)) ||
            description_lists(missing, cell))
            continue;
        survey->known += uses[code];
        survey->numeric += cell_looks_numeric(cell) ? uses[code] : 0;
        survey->truths += cell_truth(cell) >= 0 ? uses[code] : 0;
        if (cell_has_decimal_comma(cell))
            survey->decimal_mark = ',';
        points += strchr(cell, '.') != NULL;
        doubtful += cell_has_thousands_point(cell);
        survey->cells[code] = g_steal_pointer(&cell);
    }
    /* Semicolons come from places where a point may separate thousands: refuse rather than guess.
     */
    if (doubtful && doubtful == points && tabular_separator(survey->table) == ';')
        survey->decimal_mark = ',';
}

static void clear_survey(struct survey *survey)
{
    for (size_t code = 0; code < survey->text_count; code++)
        g_free(survey->cells[code]);
    g_free(survey->cells);
    g_free(survey->name);
    g_free(survey->numbers);
    g_ptr_array_unref(survey->values);
}

static bool names_classes(const char *name)
{
    return words_find(
               WORDS("class", "label", "category", "target", "class_id", "label_id", "category_id"),
               name) >= 0;
}

static bool names_identifiers(const char *name)
{
    return !names_classes(name) &&
           (words_find(WORDS("", "id", "index"), name) >= 0 || g_str_has_suffix(name, "_id") ||
            g_str_has_suffix(name, " id") || g_str_has_prefix(name, "unnamed:"));
}

static bool names_remarks(const char *name)
{
    return words_find(WORDS("note", "notes", "comment", "comments", "remark", "remarks"), name) >=
           0;
}

static bool is_numeric(const struct survey *survey)
{
    if (survey->declared)
        return json_is_string(survey->declared) &&
               g_ascii_strcasecmp(json_string_value(survey->declared), "numeric") == 0;
    return survey->numeric && 2 * survey->numeric >= survey->known &&
           survey->truths < survey->known && !names_classes(survey->name);
}

/* Turns a text that is not missing into what `numbers` holds. */
typedef bool text_reader(const struct survey *survey, size_t code, float *number, GError **error);

/* Reads each text once, at the first row that has it, so that an error names the earliest row. */
static bool read_rows(struct survey *survey, text_reader *read, GError **error)
{
    g_autofree float *numbers = g_new(float, survey->text_count);
    for (size_t code = 0; code < survey->text_count; code++)
        numbers[code] = NAN;
    for (size_t row = 0; row < tabular_rows(survey->table); row++) {
        size_t code = tabular_code(survey->table, row, survey->column);
        if (survey->cells[code] && isnan(numbers[code]) &&
            !read(survey, code, &numbers[code], error))
            return tabular_blame(survey->table, row, survey->column, error);
        survey->numbers[row] = numbers[code];
    }
    return true;
}

static bool read_number(const struct survey *survey, size_t code, float *number, GError **error)
{
    double exact;
    if (!cell_number(survey->cells[code], survey->decimal_mark, &exact))
        return error_input(error,
                           "'%s' is not a plain number such as 1234%c5; correct it, or in a "
                           "description list it under 'missing' or declare the column categorical",
                           tabular_text(survey->table, survey->column, code), survey->decimal_mark);
    *number = (float)exact;
    return true;
}

/* Gives each value one spelling: yes and no for truths, 2 for 2.0, and no full stop at the end. */
static void respell(struct survey *survey)
{
    bool truths = survey->truths == survey->known && !survey->declared &&
                  !(names_classes(survey->name) && survey->numeric);
    for (size_t code = 0; code < survey->text_count; code++) {
        char *cell = survey->cells[code];
        if (cell && truths) {
            survey->cells[code] = g_strdup(cell_truth(cell) ? "yes" : "no");
            g_free(cell);
        } else if (cell && g_str_has_suffix(cell, ".0") && cell_looks_numeric(cell) &&
                   !description_lists(survey->declared, cell)) {
            cell[strlen(cell) - 2] = '\0';
        } else if (cell && cell[0] && cell[1] && g_str_has_suffix(cell, ".") &&
                   !description_lists(survey->declared, cell)) {
            cell[strlen(cell) - 1] = '\0';
        }
    }
}

static int in_natural_order(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void list_values(struct survey *survey)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(survey->declared); i++)
        g_ptr_array_add(survey->values,
                        words_fold(json_string_value(json_array_get(survey->declared, i))));
    if (json_is_array(survey->declared))
        return;
    for (size_t code = 0; code < survey->text_count; code++)
        if (survey->cells[code] && g_hash_table_add(seen, survey->cells[code]))
            g_ptr_array_add(survey->values, g_strdup(survey->cells[code]));
    g_ptr_array_sort(survey->values, in_natural_order);
}

static bool read_value(const struct survey *survey, size_t code, float *number, GError **error)
{
    const char *const *values = (const char *const *)survey->values->pdata;
    int value = words_find(values, survey->cells[code]);
    *number = (float)value;
    return value >= 0 || error_unknown(error, "value", survey->cells[code], values);
}

static bool read_values(struct survey *survey, GError **error)
{
    if (survey->values->len > SCHEMA_MAX_VALUES)
        return error_input(error, "%s: %s has %u values, which is over the limit of %d",
                           tabular_path(survey->table), survey->name, survey->values->len,
                           SCHEMA_MAX_VALUES);
    return read_rows(survey, read_value, error);
}

/* Why the column is no concept, or NULL. */
static const char *unfit(const struct survey *survey, bool numeric)
{
    size_t values = survey->values->len;
    if (!survey->known && !values)
        return "it is empty";
    if (survey->declared)
        return NULL;
    if (names_identifiers(survey->name))
        return "it is named like an identifier";
    if (names_remarks(survey->name))
        return "it is named like a column of remarks";
    if (!numeric && values == 1)
        return "it has only one value";
    if (!numeric &&
        (values > SCHEMA_MAX_VALUES || (values > FEW_VALUES && 2 * values > survey->known)))
        return "it has too many different values";
    return NULL;
}

static bool add_concept(struct inference *columns, struct survey *survey, enum concept_scope scope,
                        struct schema *schema, struct dataset *dataset, GError **error)
{
    bool numeric = is_numeric(survey);
    if (!numeric) {
        respell(survey);
        list_values(survey);
    }
    const char *reason = unfit(survey, numeric);
    if (reason) {
        dataset_note(dataset, "'%s' is not used: %s", survey->name, reason);
        return true;
    }
    if (!(numeric ? read_rows(survey, read_number, error) : read_values(survey, error)))
        return false;
    if (schema_find(schema, survey->name) >= 0)
        return error_input(error, "%s: two concepts are named '%s'", tabular_path(survey->table),
                           survey->name);
    if (schema->concept_count == SCHEMA_MAX_CONCEPTS)
        return error_input(error, "%s: more than %d concepts", tabular_path(survey->table),
                           SCHEMA_MAX_CONCEPTS);
    enum concept_kind kind = numeric ? CONCEPT_NUMERIC : CONCEPT_CATEGORICAL;
    int index = schema_add_concept(schema, survey->name, kind, scope,
                                   numeric ? NULL : (const char *const *)survey->values->pdata);
    struct concept_column added = {kind, schema->concepts[index].column,
                                   g_steal_pointer(&survey->numbers)};
    g_array_append_val(columns->concepts, added);
    return true;
}

static int by_name(const void *a, const void *b, void *table)
{
    return g_ascii_strcasecmp(tabular_name(table, *(const int *)a),
                              tabular_name(table, *(const int *)b));
}

/* So that the order in which a file has its columns changes nothing. */
static GArray *columns_by_name(const struct tabular *table)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(int));
    for (int column = 0; column < tabular_columns(table); column++)
        g_array_append_val(order, column);
    g_array_sort_with_data(order, by_name, (void *)table);
    return order;
}

struct inference *inference_read(const struct tabular *table, enum concept_scope scope,
                                 struct schema *schema, struct dataset *dataset, GError **error)
{
    g_autoptr(Inference) columns = g_new(struct inference, 1);
    *columns = (struct inference){tabular_rows(table),
                                  g_array_new(FALSE, FALSE, sizeof(struct concept_column))};
    g_autoptr(GArray) order = columns_by_name(table);
    for (unsigned i = 0; i < order->len; i++) {
        int column = g_array_index(order, int, i);
        if (dataset_ignores(dataset, tabular_name(table, column)))
            continue;
        struct survey survey = {table,
                                column,
                                words_fold(tabular_name(table, column)),
                                .decimal_mark = '.',
                                .values = g_ptr_array_new_null_terminated(1, g_free, TRUE),
                                .numbers = g_new(float, columns->rows)};
        survey.declared = find_declared(dataset->description, survey.name);
        take_cells(&survey, json_object_get(dataset->description, "missing"));
        bool done = add_concept(columns, &survey, scope, schema, dataset, error);
        clear_survey(&survey);
        if (!done)
            return NULL;
    }
    return g_steal_pointer(&columns);
}

void inference_destroy(struct inference *columns)
{
    if (!columns)
        return;
    for (unsigned i = 0; i < columns->concepts->len; i++)
        g_free(g_array_index(columns->concepts, struct concept_column, i).numbers);
    g_array_unref(columns->concepts);
    g_free(columns);
}

void inference_fill(const struct inference *columns, size_t row, float *facts)
{
    for (unsigned i = 0; i < columns->concepts->len; i++) {
        const struct concept_column *entry =
            &g_array_index(columns->concepts, struct concept_column, i);
        float number = row < columns->rows ? entry->numbers[row] : NAN;
        if (entry->kind == CONCEPT_NUMERIC)
            facts[entry->offset] = number;
        else if (!isnan(number))
            facts[entry->offset + (int)number] = 1;
    }
}

bool inference_set_json(struct tabular *table, size_t row, const char *name, const json_t *value,
                        GError **error)
{
    if (json_is_string(value))
        return tabular_set(table, row, name, json_string_value(value), error);
    if (!json_is_number(value) && !json_is_boolean(value))
        return true;
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    return tabular_set(table, row, name, text, error);
}
