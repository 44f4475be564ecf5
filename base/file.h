/* Whole files, and the files that belong to the program itself. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <string.h>

#include "base/error.h"

/* Returns the contents with a NUL appended, for the caller to free; `size` may be NULL.
 * A missing or unreadable file, or one of more than `limit` bytes, is bad input. */
char *file_read(const char *path, size_t limit, size_t *size, GError **error);

/* The bytes of UTF-8's byte order mark at the start of `text`: 3 or 0. */
static inline size_t file_mark_size(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

/* Whether FOLDER/NAME exists. */
bool file_exists_in(const char *folder, const char *name);

/* Replaces `path` atomically and durably, making its folders. A crash leaves the old file or the
 * new one, never a mixture. */
bool file_write(const char *path, const void *bytes, size_t size, GError **error);
bool file_write_text(const char *path, const char *text, GError **error);

/* The same without waiting for the disk, for a file that can be made again. A crash may leave a
 * part of it. */
bool file_write_quickly(const char *path, const void *bytes, size_t size, GError **error);

/* Removes as much of a folder as it can, following no link, and returns whether it is gone. */
bool file_remove_tree(const char *folder);

/* The path of `name` in the running program's folder, for the caller to free. */
char *file_beside_program(const char *name);

/* Loads the optional module libgroundwork-NAME.so from the program's folder and returns its
 * `symbol`. The module stays loaded. */
void *file_load_module(const char *name, const char *symbol, GError **error);

#endif
