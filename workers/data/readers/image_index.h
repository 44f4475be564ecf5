/* Finds the image file that a table or an annotation means.
 *
 * A name may have either kind of slash, any letter case and no ending. It may leave out leading
 * folders, or have extra ones, as long as only one file fits.
 */
#ifndef WORKERS_DATA_READERS_IMAGE_INDEX_H
#define WORKERS_DATA_READERS_IMAGE_INDEX_H

#include "base/error.h"

struct image_index;

/* With `copies`, files of the same name in several folders are one image, and the first is used. */
struct image_index *image_index_create(const char *folder, bool copies, GError **error);
void image_index_destroy(struct image_index *index); /* accepts NULL */

typedef struct image_index ImageIndex;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImageIndex, image_index_destroy)

/* Returns the file's path, which the index owns. */
const char *image_index_find(const struct image_index *index, const char *name, GError **error);

/* The same, but a file that was claimed before is bad input. */
const char *image_index_claim(struct image_index *index, const char *name, GError **error);

/* Returns a new list of the unclaimed files that share a folder with a claimed one. */
GPtrArray *image_index_leftovers(const struct image_index *index);

#endif
