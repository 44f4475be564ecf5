#include "workers/data/readers/listing.h"

#include <string.h>

#include "workers/data/digest.h"
#include "workers/data/readers/cells.h"
#include "workers/data/readers/inference.h"
#include "workers/data/words.h"

enum { SAMPLE_ROWS = 100 };

/* Widest first. Spaces, hyphens and underscores in a column's name are disregarded. */
static const char *const group_names[] = {
    "group", "groupid", "patient", "patientid", "subject", "subjectid", "caseid", "lesionid", NULL};
static const char *const part_names[] = {"split", "partition", "subset", "set", NULL};

static const char *const identifier_names[] = {"id",      "case",  "casenum", "caseid",   "name",
                                               "imageid", "image", "file",    "filename", NULL};

enum { ROLE_IMAGE, ROLE_GROUP, ROLE_PART, ROLE_NAME, ROLES };

const char *listing_image_folder(const struct dataset *dataset, const char *usual)
{
    const char *given = description_text(dataset->description, "images");
    return given ? given : usual;
}

bool listing_find_images(const struct dataset *dataset, const char *usual,
                         struct image_index **index, GError **error)
{
    const char *given = listing_image_folder(dataset, NULL);
    *index = image_index_create(given ? given : usual, false, given ? error : NULL);
    return *index || !given;
}

static unsigned images_named(const struct tabular *table, int column,
                             const struct image_index *index)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < MIN(tabular_rows(table), SAMPLE_ROWS); row++) {
        const char *file = image_index_find(index, tabular_cell(table, row, column), NULL);
        if (file)
            g_hash_table_add(files, (void *)file);
    }
    return g_hash_table_size(files);
}

/* File names with their endings say more than bare numbers, which any column could hold. */
static int infer_image_column(const struct tabular *table, const struct image_index *index)
{
    int best = -1;
    unsigned best_score = 0;
    for (int column = 0; column < tabular_columns(table); column++) {
        g_autofree char *name = words_fold(tabular_name(table, column));
        bool named = strstr(name, "image") || strstr(name, "file") || strstr(name, "path");
        bool ending = image_named_as_one(tabular_cell(table, 0, column));
        unsigned found = images_named(table, column, index);
        unsigned score = (found || ending) * (SAMPLE_ROWS * (4 * ending + 2 * named) + 1) + found;
        if (score > best_score) {
            best = column;
            best_score = score;
        }
    }
    return best;
}

bool listing_names_images(const struct tabular *table, const struct image_index *index)
{
    return !tabular_rows(table) || infer_image_column(table, index) >= 0;
}

static int find_named(const struct tabular *table, const char *const *names)
{
    for (; *names; names++) {
        for (int column = 0; column < tabular_columns(table); column++) {
            g_auto(GStrv) pieces = g_strsplit_set(tabular_name(table, column), " _-", -1);
            g_autofree char *joined = g_strjoinv("", pieces);
            if (g_ascii_strcasecmp(joined, *names) == 0)
                return column;
        }
    }
    return -1;
}

int listing_find_identifiers(const struct tabular *table)
{
    for (const char *const *name = identifier_names; *name; name++) {
        int column = find_named(table, WORDS(*name));
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        size_t row = 0;
        while (column >= 0 && row < tabular_rows(table) &&
               g_hash_table_add(seen, (void *)tabular_cell(table, row, column)))
            row++;
        if (row == tabular_rows(table))
            return column;
    }
    return -1;
}

static int infer_part_column(const struct tabular *table)
{
    int column = find_named(table, part_names);
    for (size_t row = 0; column >= 0 && row < tabular_rows(table); row++)
        if (reader_part_named(tabular_cell(table, row, column)) >= 0)
            return column;
    return -1;
}

static bool check_image_column(const struct tabular *table, int column,
                               const struct image_index *index, GError **error)
{
    if (column < 0)
        return error_input(error, "%s: no column names an image that is there",
                           tabular_path(table));
    const char *heading = tabular_name(table, column);
    if (image_named_as_one(heading) || image_index_find(index, heading, NULL))
        return error_input(error, "%s: has no header that is as wide as its rows; '%s' is an image",
                           tabular_path(table), heading);
    return true;
}

static bool find_roles(struct dataset *dataset, const struct tabular *table,
                       const struct image_index *index, int roles[ROLES], GError **error)
{
    static const char *const keys[ROLE_NAME] = {"image_column", "group", "split"};
    roles[ROLE_NAME] = listing_find_identifiers(table);
    roles[ROLE_IMAGE] = index ? infer_image_column(table, index) : roles[ROLE_NAME];
    roles[ROLE_GROUP] = find_named(table, group_names);
    roles[ROLE_PART] = infer_part_column(table);
    for (int role = 0; role < ROLE_NAME; role++) {
        const char *name = description_text(dataset->description, keys[role]);
        if (name && role != ROLE_IMAGE && g_str_equal(name, "none"))
            roles[role] = -1;
        else if (name && (roles[role] = tabular_need(table, name, error)) < 0)
            return false;
    }
    if (index && !check_image_column(table, roles[ROLE_IMAGE], index, error))
        return false;
    for (int column = 0; !index && column < tabular_columns(table); column++)
        if (image_named_as_one(tabular_cell(table, 0, column)))
            dataset_note(dataset,
                         "'%s' names images, but there are none in the table's folder; a "
                         "description can give theirs as 'images'",
                         tabular_name(table, column));
    if (roles[ROLE_GROUP] >= 0)
        dataset->grouping =
            g_string_chunk_insert(dataset->names, tabular_name(table, roles[ROLE_GROUP]));
    return true;
}

static uint64_t group_named(const struct dataset *dataset, const char *text)
{
    g_autofree char *name = words_fold(text);
    if (cell_is_missing(name) ||
        description_lists(json_object_get(dataset->description, "missing"), name))
        return 0;
    return digest_bytes(name, strlen(name));
}

static bool add_row(struct dataset *dataset, const struct tabular *table, size_t row,
                    struct image_index *index, const int roles[ROLES], GError **error)
{
    struct dataset_entry entry = {
        .name = roles[ROLE_NAME] >= 0 ? tabular_cell(table, row, roles[ROLE_NAME]) : NULL};
    if (index && !(entry.file = image_index_claim(
                       index, tabular_cell(table, row, roles[ROLE_IMAGE]), error)))
        return tabular_blame(table, row, -1, error);
    if (!index && row + 1 == tabular_rows(table) &&
        words_find(WORDS("total", "grand total", "sum"), tabular_cell(table, row, 0)) >= 0) {
        error_input(error, "a row of totals is no case; remove it");
        return tabular_blame(table, row, -1, error);
    }
    if (roles[ROLE_GROUP] >= 0)
        entry.group = group_named(dataset, tabular_cell(table, row, roles[ROLE_GROUP]));
    const char *word = roles[ROLE_PART] >= 0 ? tabular_cell(table, row, roles[ROLE_PART]) : "";
    int part = cell_is_missing(word) ? DATASET_TRAIN : reader_part_named(word);
    if (part < 0) {
        error_unknown(error, "part", word, dataset_part_names);
        return tabular_blame(table, row, roles[ROLE_PART], error);
    }
    entry.part = part;
    return dataset_add(dataset, entry, error);
}

bool listing_add_entries(struct dataset *dataset, struct tabular *table, struct image_index *index,
                         GError **error)
{
    int roles[ROLES];
    if (!tabular_rows(table))
        return error_input(error, "%s: lists no %s", tabular_path(table),
                           index ? "images" : "cases");
    if (!find_roles(dataset, table, index, roles, error))
        return false;
    for (size_t row = 0; row < tabular_rows(table); row++)
        if (!add_row(dataset, table, row, index, roles, error))
            return false;
    for (int column = tabular_columns(table) - 1; column >= 0; column--)
        if (column == roles[ROLE_IMAGE] || column == roles[ROLE_GROUP] ||
            column == roles[ROLE_PART])
            tabular_remove_column(table, column);
    return true;
}

static bool add_leftovers(struct dataset *dataset, const struct image_index *index, GError **error)
{
    g_autoptr(GPtrArray) files = image_index_leftovers(index);
    bool divided = dataset->grouping;
    for (size_t image = 0; image < dataset->entries->len; image++)
        divided |= dataset_part(dataset, image) != DATASET_TRAIN;
    /* Nothing says which group or part they belong to, so training on them could leak. */
    if (divided && files->len)
        dataset_note(dataset, "%u images that have no row are not used", files->len);
    for (unsigned i = 0; !divided && i < files->len; i++)
        if (!dataset_add(dataset, (struct dataset_entry){.file = files->pdata[i]}, error))
            return false;
    return true;
}

bool listing_load(struct dataset *dataset, struct tabular *table, struct image_index *index,
                  bool leftovers, GError **error)
{
    if (!listing_add_entries(dataset, table, index, error) ||
        (leftovers && !add_leftovers(dataset, index, error)))
        return false;
    g_autoptr(Schema) schema = schema_create();
    g_autoptr(Inference) columns = inference_read(table, CONCEPT_OF_IMAGE, schema, dataset, error);
    if (!columns)
        return false;
    dataset->truth = facts_create(schema);
    for (size_t image = 0; image < dataset->entries->len; image++)
        inference_fill(columns, image,
                       facts_image(dataset->truth, facts_add_scene(dataset->truth, 0)));
    return true;
}
