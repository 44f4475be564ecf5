/* Derm7pt, with its dermoscopic images or without. Only the seven criteria and the diagnosis are
 * read: the score, the management and the difficulty give the diagnosis away. */
#include <string.h>

#include "workers/data/readers/listing.h"
#include "workers/data/words.h"

static const struct {
    const char *name, *values[9];
} criteria[] = {
    {"pigment_network", {"absent", "typical", "atypical"}},
    {"streaks", {"absent", "regular", "irregular"}},
    {"pigmentation",
     {"absent", "diffuse regular", "localized regular", "diffuse irregular",
      "localized irregular"}},
    {"regression_structures", {"absent", "blue areas", "white areas", "combinations"}},
    {"dots_and_globules", {"absent", "regular", "irregular"}},
    {"blue_whitish_veil", {"absent", "present"}},
    {"vascular_structures",
     {"absent", "arborizing", "comma", "hairpin", "within regression", "wreath", "dotted",
      "linear irregular"}},
};

enum { CRITERIA = G_N_ELEMENTS(criteria) };

static bool is_meta(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_ascii_strcasecmp(name, "meta.csv") == 0 &&
           reader_starts_with_any(
               path, WORDS("seven_point_score", "SEVEN_POINT_SCORE", "Seven_Point_Score"));
}

static bool recognises(const char *path)
{
    g_autoptr(GPtrArray) files = reader_files(path, 2, is_meta);
    return files->len;
}

/* Sets parts[row] for each row of meta.csv that one index file lists. */
static bool read_part(const char *path, enum dataset_part part, int *parts, size_t rows,
                      GError **error)
{
    g_autoptr(Tabular) table = tabular_read(path, NULL, error);
    int column = table ? tabular_need(table, "indexes", error) : -1;
    for (size_t i = 0; column >= 0 && i < tabular_rows(table); i++) {
        const char *text = tabular_cell(table, i, column);
        guint64 row = 0;
        if (!g_ascii_string_to_unsigned(text, 10, 0, rows - 1, &row, NULL))
            error_input(error, "'%s' is no row of meta.csv, which has 0 to %zu", text, rows - 1);
        else if (parts[row] >= 0)
            error_input(error, "row %s is already in the part '%s'", text,
                        dataset_part_names[parts[row]]);
        else {
            parts[row] = (int)part;
            continue;
        }
        return tabular_blame(table, i, column, error);
    }
    return column >= 0;
}

/* Returns each row's part, or -1 for a row that no index file lists. */
static int *read_parts(const char *folder, size_t rows, GError **error)
{
    static const char *const files[] = {"train_indexes.csv", "valid_indexes.csv",
                                        "test_indexes.csv"};
    g_autofree int *parts = g_new(int, rows);
    for (size_t row = 0; row < rows; row++)
        parts[row] = -1;
    for (enum dataset_part part = 0; part < DATASET_PARTS; part++) {
        g_autofree char *path = g_build_filename(folder, files[part], NULL);
        if (!read_part(path, part, parts, rows, error))
            return NULL;
    }
    return g_steal_pointer(&parts);
}

static struct facts *create_truth(void)
{
    g_autoptr(Schema) schema = schema_create();
    for (int i = 0; i < CRITERIA; i++)
        schema_add_concept(schema, criteria[i].name, CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                           criteria[i].values);
    schema_add_concept(schema, "diagnosis", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       WORDS("non-melanoma", "melanoma"));
    return facts_create(schema);
}

static bool add_facts(struct facts *truth, const struct tabular *table, size_t row, GError **error)
{
    float *facts = facts_image(truth, facts_add_scene(truth, 0));
    for (int i = 0; i <= CRITERIA; i++) {
        const struct schema_concept *entry = &truth->schema->concepts[i];
        int column = tabular_need(table, entry->name, error);
        if (column < 0)
            return false;
        g_autofree char *cell = words_fold(tabular_cell(table, row, column));
        if (!*cell)
            continue;
        int value =
            i == CRITERIA ? g_str_has_prefix(cell, "melanoma") : schema_find_value(entry, cell);
        if (value < 0) {
            error_unknown(error, "value", cell, (const char *const *)entry->values);
            return tabular_blame(table, row, column, error);
        }
        facts[entry->column + value] = 1;
    }
    return true;
}

static bool add_entry(struct dataset *dataset, const struct tabular *table, size_t row,
                      enum dataset_part part, struct image_index *index, GError **error)
{
    int number = tabular_need(table, "case_num", error);
    int image = number >= 0 && index ? tabular_need(table, "derm", error) : number;
    if (image < 0)
        return false;
    struct dataset_entry entry = {.part = part, .name = tabular_cell(table, row, number)};
    /* The index files count rows, so a table that was sorted anew would get another split. */
    if (!g_ascii_isdigit(*entry.name) ||
        (row && strverscmp(tabular_cell(table, row - 1, number), entry.name) >= 0)) {
        error_input(error,
                    "expected the cases' numbers in order, since the index files count rows");
        return tabular_blame(table, row, number, error);
    }
    if (index && !(entry.file = image_index_claim(index, tabular_cell(table, row, image), error)))
        return tabular_blame(table, row, image, error);
    return dataset_add(dataset, entry, error);
}

static bool load(struct dataset *dataset, GError **error)
{
    g_autoptr(GPtrArray) files = reader_files(dataset->path, 2, is_meta);
    g_autofree char *folder = g_path_get_dirname(files->pdata[0]);
    g_autofree char *images = g_build_filename(folder, "..", "images", NULL);
    g_autoptr(Tabular) table = tabular_read(files->pdata[0], NULL, error);
    if (!table)
        return false;
    size_t rows = tabular_rows(table);
    if (!rows)
        return error_input(error, "%s: lists no cases", tabular_path(table));
    g_autofree int *parts = read_parts(folder, rows, error);
    g_autoptr(ImageIndex) index = NULL;
    if (!parts || !listing_find_images(dataset, images, &index, error))
        return false;
    dataset->truth = create_truth();
    dataset->usual_target = "diagnosis";
    for (size_t row = 0; row < rows; row++)
        if (parts[row] >= 0 && (!add_entry(dataset, table, row, parts[row], index, error) ||
                                !add_facts(dataset->truth, table, row, error)))
            return false;
    if (dataset->entries->len < rows)
        dataset_note(dataset, "%zu cases are in no index file and are not used",
                     rows - dataset->entries->len);
    return true;
}

const struct reader reader_derm7pt = {
    .layout = "Derm7pt",
    .expected = "a folder with meta/meta.csv and the three index files beside it",
    .recognises = recognises,
    .load = load,
};
