/* Fitzpatrick17k with SkinCon's concepts, with its images or without.
 *
 * No split is published. This one is stratified, 70/10/20, and follows from the images' names
 * alone, so neither the order of the rows nor missing images move a case to another part.
 */
#include <string.h>

#include "workers/data/digest.h"
#include "workers/data/readers/cells.h"
#include "workers/data/readers/listing.h"
#include "workers/data/words.h"

/* The 32 of SkinCon's 48 that the NeRD paper uses. */
static const char *const concepts[] = {"Vesicle",
                                       "Papule",
                                       "Macule",
                                       "Plaque",
                                       "Pustule",
                                       "Bulla",
                                       "Patch",
                                       "Nodule",
                                       "Ulcer",
                                       "Crust",
                                       "Erosion",
                                       "Excoriation",
                                       "Atrophy",
                                       "Exudate",
                                       "Fissure",
                                       "Induration",
                                       "Xerosis",
                                       "Telangiectasia",
                                       "Scale",
                                       "Scar",
                                       "Friable",
                                       "Pedunculated",
                                       "Exophytic/Fungating",
                                       "Warty/Papillomatous",
                                       "Dome-shaped",
                                       "Brown(Hyperpigmentation)",
                                       "White(Hypopigmentation)",
                                       "Purple",
                                       "Yellow",
                                       "Black",
                                       "Erythema",
                                       "Umbilicated"};
static const char *const partitions[] = {"malignant", "benign", "non-neoplastic", NULL};

enum { CONCEPTS = G_N_ELEMENTS(concepts) };
enum { COLUMN_IMAGE = CONCEPTS, COLUMN_UNUSABLE, COLUMNS };

struct photo {
    char *name;
    uint64_t digest;
    uint32_t concepts; /* a bit each */
    bool malignant;
    enum dataset_part part;
};

static bool named(const char *path, const char *wanted)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_ascii_strcasecmp(name, wanted) == 0;
}

static bool is_annotations(const char *path)
{
    return named(path, "annotations_fitzpatrick17k.csv");
}

static bool is_labels(const char *path)
{
    return named(path, "fitzpatrick17k.csv");
}

static bool recognises(const char *path)
{
    g_autoptr(GPtrArray) files = reader_files(path, 0, is_annotations);
    return files->len;
}

/* Returns a table from the images' names to their index in `partitions`, plus one. */
static GHashTable *read_labels(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) files = reader_files(folder, 1, is_labels);
    if (!files->len) {
        error_input(error,
                    "%s: has SkinCon's concepts, but not fitzpatrick17k.csv with the diagnoses",
                    folder);
        return NULL;
    }
    g_autoptr(Tabular) table = tabular_read(files->pdata[0], NULL, error);
    int name = table ? tabular_need(table, "md5hash", error) : -1;
    int label = name >= 0 ? tabular_need(table, "three_partition_label", error) : -1;
    if (label < 0)
        return NULL;
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < tabular_rows(table); row++) {
        int partition = words_find(partitions, tabular_cell(table, row, label));
        if (partition < 0) {
            error_unknown(error, "value", tabular_cell(table, row, label), partitions);
            tabular_blame(table, row, label, error);
            return NULL;
        }
        g_hash_table_insert(labels, g_ascii_strdown(tabular_cell(table, row, name), -1),
                            GINT_TO_POINTER(partition + 1));
    }
    return g_steal_pointer(&labels);
}

static int read_flag(const struct tabular *table, size_t row, int column, GError **error)
{
    int flag = cell_truth(tabular_cell(table, row, column));
    if (flag < 0) {
        error_input(error, "expected 0 or 1");
        tabular_blame(table, row, column, error);
    }
    return flag;
}

/* Takes the photo's name out of `labels`, so that a second row about it is refused. */
static bool add_photo(const struct tabular *table, size_t row, const int columns[COLUMNS],
                      GHashTable *labels, GArray *photos, GError **error)
{
    int unusable = read_flag(table, row, columns[COLUMN_UNUSABLE], error);
    if (unusable)
        return unusable > 0;
    struct photo photo = {0};
    for (int i = 0; i < CONCEPTS; i++) {
        int flag = read_flag(table, row, columns[i], error);
        if (flag < 0)
            return false;
        photo.concepts |= (uint32_t)flag << i;
    }
    const char *file = tabular_cell(table, row, columns[COLUMN_IMAGE]);
    g_autofree char *name = g_ascii_strdown(file, (gssize)strcspn(file, "."));
    int partition = GPOINTER_TO_INT(g_hash_table_lookup(labels, name));
    if (!g_hash_table_remove(labels, name)) {
        error_input(error, "'%s' is not in fitzpatrick17k.csv, or is listed twice here", file);
        return tabular_blame(table, row, columns[COLUMN_IMAGE], error);
    }
    photo.malignant = partition == 1;
    photo.digest = digest_bytes(name, strlen(name));
    photo.name = g_steal_pointer(&name);
    g_array_append_val(photos, photo);
    return true;
}

static bool read_photos(const char *path, GHashTable *labels, GArray *photos, GError **error)
{
    g_autoptr(Tabular) table = tabular_read(path, NULL, error);
    if (!table)
        return false;
    int columns[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) {
        const char *name = i < CONCEPTS        ? concepts[i]
                           : i == COLUMN_IMAGE ? "ImageID"
                                               : "Do not consider this image";
        if ((columns[i] = tabular_need(table, name, error)) < 0)
            return false;
    }
    for (size_t row = 0; row < tabular_rows(table); row++)
        if (!add_photo(table, row, columns, labels, photos, error))
            return false;
    return true;
}

static void clear_photo(void *photo)
{
    g_free(((struct photo *)photo)->name);
}

static int by_digest(const void *a, const void *b)
{
    uint64_t first = ((const struct photo *)a)->digest, second = ((const struct photo *)b)->digest;
    return (first > second) - (first < second);
}

/* Deals each class out in tens: seven for training, one for validation and two for the test. */
static void divide(GArray *photos)
{
    size_t dealt[2] = {0};
    g_array_sort(photos, by_digest);
    for (unsigned i = 0; i < photos->len; i++) {
        struct photo *photo = &g_array_index(photos, struct photo, i);
        size_t place = dealt[photo->malignant]++ % 10;
        photo->part = place < 7 ? DATASET_TRAIN : place == 7 ? DATASET_VAL : DATASET_TEST;
    }
}

static struct facts *create_truth(void)
{
    g_autoptr(Schema) schema = schema_create();
    for (int i = 0; i < CONCEPTS; i++)
        schema_add_concept(schema, concepts[i], CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                           WORDS("no", "yes"));
    schema_add_concept(schema, "diagnosis", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       WORDS("benign", "malignant"));
    return facts_create(schema);
}

static void add_facts(struct facts *truth, const struct photo *photo)
{
    float *facts = facts_image(truth, facts_add_scene(truth, 0));
    for (int i = 0; i <= CONCEPTS; i++)
        facts[truth->schema->concepts[i].column +
              (i < CONCEPTS ? photo->concepts >> i & 1 : photo->malignant)] = 1;
}

/* The images are fetched one by one from the web, so some are usually missing. */
static bool add_entries(struct dataset *dataset, const GArray *photos,
                        const struct image_index *index, GError **error)
{
    for (unsigned i = 0; i < photos->len; i++) {
        const struct photo *photo = &g_array_index(photos, struct photo, i);
        struct dataset_entry entry = {.part = photo->part, .name = photo->name};
        if (index && !(entry.file = image_index_find(index, photo->name, NULL)))
            continue;
        if (!dataset_add(dataset, entry, error))
            return false;
        add_facts(dataset->truth, photo);
    }
    return true;
}

static bool load(struct dataset *dataset, GError **error)
{
    g_autoptr(GPtrArray) files = reader_files(dataset->path, 0, is_annotations);
    g_autofree char *folder = reader_folder(dataset->path);
    g_autoptr(GHashTable) labels = read_labels(folder, error);
    g_autoptr(GArray) photos = g_array_new(FALSE, FALSE, sizeof(struct photo));
    g_array_set_clear_func(photos, clear_photo);
    g_autoptr(ImageIndex) index = NULL;
    if (!labels || !read_photos(files->pdata[0], labels, photos, error) ||
        !listing_find_images(dataset, folder, &index, error))
        return false;
    if (!photos->len)
        return error_input(error, "%s: lists no usable images", (const char *)files->pdata[0]);
    divide(photos);
    dataset->truth = create_truth();
    dataset->usual_target = "diagnosis";
    if (!add_entries(dataset, photos, index, error))
        return false;
    if (!dataset->entries->len) /* the folder's pictures are of something else */
        return add_entries(dataset, photos, NULL, error);
    if (dataset->entries->len < photos->len)
        dataset_note(dataset, "%u cases are not used, since their images are missing",
                     photos->len - dataset->entries->len);
    return true;
}

const struct reader reader_skincon = {
    .layout = "Fitzpatrick17k with SkinCon",
    .expected = "a folder with fitzpatrick17k.csv and annotations_fitzpatrick17k.csv",
    .recognises = recognises,
    .load = load,
};
