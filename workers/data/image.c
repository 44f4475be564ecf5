#include "workers/data/image.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "workers/data/codecs/plain_png.h"
#include "workers/data/digest.h"
#include "workers/data/words.h"

enum { MAX_FILE_BYTES = 1 << 30, TAIL_BYTES = 1024 };

static bool decode(struct raster *raster, const uint8_t *file, size_t size, GError **error)
{
    if (plain_png_starts(file, size))
        return plain_png_decode(raster, file, size) || raster_from_png(raster, file, size, error);
    if (size >= 2 && file[0] == 0xff && file[1] == 0xd8)
        return raster_from_jpeg(raster, file, size, error);
    return error_input(error, size ? "not a PNG or JPEG image" : "the file is empty");
}

static bool read_raster(const char *path, struct raster *raster, GError **error)
{
    size_t size;
    g_autofree char *file = file_read(path, MAX_FILE_BYTES, &size, error);
    if (!file)
        return false;
    if (decode(raster, (const uint8_t *)file, size, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

bool image_load(const char *path, struct image_size size, uint8_t *rgb, struct image_size *original,
                GError **error)
{
    g_auto(Raster) raster = {.wanted = size};
    if (!read_raster(path, &raster, error))
        return false;
    raster_flatten(&raster);
    raster_scale(&raster, size, rgb);
    if (original)
        *original = raster.original;
    return true;
}

bool image_check(const char *path, uint64_t *digest, GError **error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return error_errno(error, ERROR_INPUT, path);
    uint8_t tail[TAIL_BYTES];
    off_t size = lseek(file, 0, SEEK_END);
    ssize_t got = pread(file, tail, sizeof tail, MAX(size - TAIL_BYTES, 0));
    close(file);
    bool ends =
        got >= 2 && (plain_png_ends(tail, got) || memcmp(tail + got - 2, "\xff\xd9", 2) == 0);
    /* Cameras append data of their own, so only decoding tells that from a loss. */
    g_auto(Raster) raster = {.wanted = {1, 1}};
    if (!ends && !read_raster(path, &raster, error))
        return false;
    *digest = digest_join(digest_bytes(tail, MAX(got, 0)), size);
    if (!ends)
        *digest =
            digest_join(*digest, digest_bytes(raster.memory, raster.stride * raster.size.height));
    return true;
}

bool image_save(const char *path, struct image_size size, const uint8_t *rgb, GError **error)
{
    g_autoptr(GByteArray) file = plain_png_encode(size, rgb);
    FILE *stream = fopen(path, "wbe");
    if (!stream)
        return error_errno(error, ERROR_FAILED, path);
    bool whole = fwrite(file->data, file->len, 1, stream) == 1;
    return (fclose(stream) == 0 && whole) || error_errno(error, ERROR_FAILED, path);
}

bool image_named_as_one(const char *name)
{
    return words_end_in(name, WORDS(".png", ".jpg", ".jpeg"));
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Follows links, but not in circles. Hidden entries, such as macOS's "._" twins, are skipped. */
static bool collect(FTS *walk, GPtrArray *files, GError **error)
{
    for (FTSENT *entry; (entry = fts_read(walk));) {
        bool top = entry->fts_level == FTS_ROOTLEVEL;
        if (!top && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_errno && entry->fts_info != FTS_SLNONE) {
            errno = entry->fts_errno;
            return error_errno(error, ERROR_INPUT, entry->fts_path);
        } else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
                   entry->fts_info != FTS_DC && (top || image_named_as_one(entry->fts_name))) {
            g_ptr_array_add(files, g_strdup(entry->fts_path));
        }
    }
    return true;
}

bool image_find(const char *path, GPtrArray *files, GError **error)
{
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, by_name);
    if (!walk)
        return error_errno(error, ERROR_INPUT, path);
    unsigned before = files->len;
    bool done = collect(walk, files, error);
    fts_close(walk);
    if (done && files->len == before)
        return error_input(error, "%s: no PNG or JPEG images in this folder", path);
    return done;
}
