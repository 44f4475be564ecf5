/* A table with a row for each image: its file, perhaps its group and part, and its concepts.
 * With a NULL index the rows are cases without images. */
#ifndef WORKERS_DATA_READERS_LISTING_H
#define WORKERS_DATA_READERS_LISTING_H

#include "workers/data/readers/image_index.h"
#include "workers/data/readers/reader.h"
#include "workers/data/tabular.h"

/* Adds an entry for each row, and takes the columns of file, group and part out of the table. */
bool listing_add_entries(struct dataset *dataset, struct tabular *table, struct image_index *index,
                         GError **error);

/* Fills the whole data set. With `leftovers`, unlisted images beside listed ones join unlabelled.
 */
bool listing_load(struct dataset *dataset, struct tabular *table, struct image_index *index,
                  bool leftovers, GError **error);

/* The folder that the description names for the images, or else `usual`. */
const char *listing_image_folder(const struct dataset *dataset, const char *usual);

/* Indexes the images in that folder. *index is NULL if there are none, which is bad input only if
 * the description names the folder. */
bool listing_find_images(const struct dataset *dataset, const char *usual,
                         struct image_index **index, GError **error);

/* Whether some column is meant to name images. */
bool listing_names_images(const struct tabular *table, const struct image_index *index);

/* The column that gives each row a name of its own, or -1. */
int listing_find_identifiers(const struct tabular *table);

#endif
