/* A user's CSV file of whole-image concepts, with images or without. */
#include "workers/data/readers/listing.h"
#include "workers/data/words.h"

static bool named_as_table(const char *path)
{
    return words_end_in(path, WORDS(".csv", ".tsv", ".tab"));
}

static bool recognises(const char *path)
{
    g_autoptr(GPtrArray) tables = reader_files(path, 0, named_as_table);
    return tables->len;
}

static bool load(struct dataset *dataset, GError **error)
{
    g_autoptr(GPtrArray) tables = reader_files(dataset->path, 0, named_as_table);
    const char *path = tables->pdata[0];
    if (tables->len > 1)
        return error_input(error, "%s: has several tables, such as %s and %s; give the path of one",
                           dataset->path, path, (const char *)tables->pdata[1]);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(Tabular) table =
        tabular_read(path, description_text(dataset->description, "encoding"), error);
    g_autoptr(ImageIndex) index = NULL;
    if (!table || !listing_find_images(dataset, folder, &index, error))
        return false;
    if (index && (description_text(dataset->description, "image_column") ||
                  listing_names_images(table, index)))
        return listing_load(dataset, table, index, true, error);
    dataset->layout = "a table of concepts";
    if (index)
        dataset_note(dataset, "no column names an image that is there");
    return listing_load(dataset, table, NULL, false, error);
}

const struct reader reader_table = {
    .layout = "images with a table",
    .expected = "a CSV file, or a folder with one, with a row for each image or case",
    .recognises = recognises,
    .load = load,
};
