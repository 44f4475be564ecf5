/* A folder of images for each class, perhaps within train/, val/ and test/. With just the classes
 * benign and malignant, as in Kaggle's melanoma set, the concept is HAM10000's `malignant`. */
#include <string.h>

#include "workers/data/readers/listing.h"
#include "workers/data/words.h"

static bool recognises(const char *path)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    return g_file_test(path, G_FILE_TEST_IS_DIR) && image_find(path, files, NULL);
}

/* The length of the leading folders that hold every image, up to one that names a part. */
static size_t shared_length(const GPtrArray *files, size_t length)
{
    const char *first = files->pdata[0], *last = files->pdata[files->len - 1];
    for (const char *slash;; length = slash - first) {
        length += strspn(first + length, "/");
        if (!(slash = strchr(first + length, '/')) || strncmp(first, last, slash - first + 1) != 0)
            return length;
        g_autofree char *name = g_strndup(first + length, slash - first - length);
        if (reader_part_named(name) >= 0)
            return length;
    }
}

static struct tabular *list_images(const char *folder, const GPtrArray *files, GHashTable *classes)
{
    struct tabular *table = tabular_create(folder);
    int image = tabular_add_column(table, "image"), split = tabular_add_column(table, "split");
    int class = tabular_add_column(table, "class");
    size_t shared = shared_length(files, strlen(folder));
    for (unsigned i = 0; i < files->len; i++) {
        const char *file = files->pdata[i], *below = file + strlen(folder);
        size_t row = tabular_add_row(table, file);
        tabular_put(table, row, image, below + strspn(below, "/"));
        g_auto(GStrv) steps = g_strsplit(file + shared, "/", 3);
        char **step = steps;
        if (step[1] && reader_part_named(*step) >= 0)
            tabular_put(table, row, split, *step++);
        if (step[1] && words_find(WORDS("unlabelled", "unlabeled"), *step) < 0) {
            tabular_put(table, row, class, *step);
            g_hash_table_add(classes, words_fold(*step));
        }
    }
    return table;
}

static void call_it_malignancy(struct tabular *table)
{
    int class = tabular_find(table, "class"), added = tabular_add_column(table, "malignant");
    for (size_t row = 0; row < tabular_rows(table); row++) {
        int truth = words_find(WORDS("benign", "malignant"), tabular_cell(table, row, class));
        tabular_put(table, row, added, truth < 0 ? "" : truth ? "yes" : "no");
    }
    tabular_remove_column(table, class);
}

static bool load(struct dataset *dataset, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!image_find(dataset->path, files, error))
        return false;
    g_autoptr(Tabular) table = list_images(dataset->path, files, classes);
    if (g_hash_table_size(classes) < 2 || g_hash_table_contains(classes, "images"))
        return error_input(error,
                           "%s: has images but no labels: put a table (saved as CSV) or COCO JSON "
                           "in this folder, or "
                           "sort the images into a folder for each class",
                           dataset->path);
    if (g_hash_table_size(classes) == 2 && g_hash_table_contains(classes, "benign") &&
        g_hash_table_contains(classes, "malignant"))
        call_it_malignancy(table);
    else
        json_object_update_missing_new(json_object_get(dataset->description, "concepts"),
                                       json_pack("{ss}", "class", "categorical"));
    g_autoptr(ImageIndex) index = image_index_create(dataset->path, false, error);
    return index && listing_load(dataset, table, index, false, error);
}

const struct reader reader_class_folders = {
    .layout = "a folder for each class",
    .expected = "CLASS/IMAGE, or train/CLASS/IMAGE beside val/ or test/",
    .recognises = recognises,
    .load = load,
};
