/* HAM10000, as Kaggle, Harvard Dataverse and the ISIC 2018 challenge lay it out. Only the columns
 * named here are read: the others, such as how a diagnosis was confirmed, give it away. */
#include "workers/data/readers/cells.h"
#include "workers/data/readers/listing.h"
#include "workers/data/words.h"

static const char *const diagnoses[] = {"akiec", "bcc", "bkl", "df", "mel", "nv", "vasc", NULL};
static const char *const malignant[] = {"akiec", "bcc", "mel", NULL};
static const char *const kept[] = {"image_id", "lesion_id", "dx", "localization",
                                   "sex",      "age",       NULL};

static const char known_concepts[] =
    "{\"dx\": [\"akiec\", \"bcc\", \"bkl\", \"df\", \"mel\", \"nv\", \"vasc\"],"
    " \"malignant\": [\"no\", \"yes\"]}";

static bool named(const char *path, const char *const *names)
{
    g_autofree char *name = g_path_get_basename(path);
    return words_find(names, name) >= 0;
}

static bool is_metadata(const char *path)
{
    return named(path,
                 WORDS("HAM10000_metadata.csv", "HAM10000_metadata", "HAM10000_metadata.tab"));
}

static bool is_challenge_truth(const char *path)
{
    return named(path, WORDS("ISIC2018_Task3_Training_GroundTruth.csv"));
}

static bool is_challenge_groups(const char *path)
{
    return named(path, WORDS("ISIC2018_Task3_Training_LesionGroupings.csv"));
}

static char *find_file(const char *path, reader_filter *filter)
{
    g_autoptr(GPtrArray) files = reader_files(path, filter == is_metadata ? 0 : 1, filter);
    return files->len ? g_strdup(files->pdata[0]) : NULL;
}

static bool recognises(const char *path)
{
    g_autofree char *metadata = find_file(path, is_metadata);
    g_autofree char *truth = metadata ? NULL : find_file(path, is_challenge_truth);
    return metadata || truth;
}

static struct tabular *read_metadata(const char *path, GError **error)
{
    g_autoptr(Tabular) table = tabular_read(path, NULL, error);
    if (!table || tabular_need(table, "image_id", error) < 0 ||
        tabular_need(table, "dx", error) < 0)
        return NULL;
    for (int column = tabular_columns(table) - 1; column >= 0; column--)
        if (words_find(kept, tabular_name(table, column)) < 0)
            tabular_remove_column(table, column);
    return g_steal_pointer(&table);
}

/* The challenge has a column of 0 and 1 for each diagnosis. */
static bool gather_diagnosis(struct tabular *table, const char *diagnosis, int dx, GError **error)
{
    int column = tabular_need(table, diagnosis, error);
    for (size_t row = 0; column >= 0 && row < tabular_rows(table); row++) {
        int truth = cell_truth(tabular_cell(table, row, column));
        if (truth < 0 || (truth && *tabular_cell(table, row, dx))) {
            error_input(error, "expected 1.0 for one diagnosis and 0.0 for the others");
            return tabular_blame(table, row, column, error);
        }
        if (truth)
            tabular_put(table, row, dx, diagnosis);
    }
    if (column >= 0)
        tabular_remove_column(table, column);
    return column >= 0;
}

static bool join_lesions(struct tabular *table, const char *path, GError **error)
{
    g_autoptr(Tabular) groups = tabular_read(path, NULL, error);
    int image, lesion, own;
    if (!groups || (image = tabular_need(groups, "image", error)) < 0 ||
        (lesion = tabular_need(groups, "lesion_id", error)) < 0 ||
        (own = tabular_need(table, "image", error)) < 0)
        return false;
    g_autoptr(GHashTable) lesions = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = 0; row < tabular_rows(groups); row++)
        g_hash_table_insert(lesions, (void *)tabular_cell(groups, row, image),
                            (void *)tabular_cell(groups, row, lesion));
    int added = tabular_add_column(table, "lesion_id");
    for (size_t row = 0; row < tabular_rows(table); row++) {
        const char *name = g_hash_table_lookup(lesions, tabular_cell(table, row, own));
        if (!name)
            return error_input(error, "%s: has no lesion for %s", path,
                               tabular_cell(table, row, own));
        tabular_put(table, row, added, name);
    }
    return true;
}

static struct tabular *read_challenge(const char *folder, const char *path, GError **error)
{
    g_autoptr(Tabular) table = tabular_read(path, NULL, error);
    if (!table)
        return NULL;
    tabular_add_column(table, "dx");
    for (const char *const *diagnosis = diagnoses; *diagnosis; diagnosis++)
        if (!gather_diagnosis(table, *diagnosis, tabular_columns(table) - 1, error))
            return NULL;
    g_autofree char *groups = find_file(folder, is_challenge_groups);
    return !groups || join_lesions(table, groups, error) ? g_steal_pointer(&table) : NULL;
}

static void add_malignancy(struct tabular *table)
{
    int dx = tabular_find(table, "dx"), added = tabular_add_column(table, "malignant");
    for (size_t row = 0; row < tabular_rows(table); row++) {
        const char *diagnosis = tabular_cell(table, row, dx);
        if (words_find(diagnoses, diagnosis) >= 0)
            tabular_put(table, row, added, words_find(malignant, diagnosis) >= 0 ? "yes" : "no");
    }
}

static bool load(struct dataset *dataset, GError **error)
{
    g_autofree char *folder = reader_folder(dataset->path);
    g_autofree char *metadata = find_file(dataset->path, is_metadata);
    g_autofree char *truth = metadata ? NULL : find_file(dataset->path, is_challenge_truth);
    g_autoptr(Tabular) table =
        metadata ? read_metadata(metadata, error) : read_challenge(folder, truth, error);
    if (!table)
        return false;
    add_malignancy(table);
    json_object_update_missing_new(json_object_get(dataset->description, "concepts"),
                                   json_loads(known_concepts, 0, NULL));
    json_array_append_new(json_object_get(dataset->description, "missing"), json_string("unknown"));
    if (tabular_find(table, "lesion_id") < 0 && !description_text(dataset->description, "group"))
        dataset->lost_groups =
            "several images can show one lesion, and nothing here says which: add "
            "HAM10000_metadata.csv or ISIC2018_Task3_Training_LesionGroupings.csv";
    g_autoptr(ImageIndex) index =
        image_index_create(listing_image_folder(dataset, folder), true, error);
    return index && listing_load(dataset, table, index, false, error);
}

const struct reader reader_ham10000 = {
    .layout = "HAM10000",
    .expected = "a folder with HAM10000_metadata.csv or ISIC2018_Task3_Training_GroundTruth.csv",
    .recognises = recognises,
    .load = load,
};
