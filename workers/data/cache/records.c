/* A cache is two sparse files: NAME.data holds each record at its number, and NAME.sum a checksum
 * for each. A record counts as there only if the two agree, so whatever a crash leaves is repaired
 * by the next user. Locks merely divide the work, as processes that race write the same bytes.
 * Records are written with pwrite and mapped read-only, which makes a full disk an ordinary error.
 */
#include "workers/data/cache/records.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parallel.h"
#include "workers/data/readers/reader.h"

struct cache_file {
    char *path;
    int descriptor;
};

/* Work is divided into blocks of `batch` neighbouring images. */
struct cache {
    const struct record_kind *kind;
    struct cache_file data, sums;
    bool *wanted; /* for each image, whether it is yet to be made sure of */
    bool wait;    /* for blocks that another process is filling */
};

static bool open_file(struct cache_file *file, const char *stem, const char *ending, GError **error)
{
    file->path = g_strconcat(stem, ending, NULL);
    file->descriptor = open(file->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    return file->descriptor >= 0 || error_errno(error, ERROR_FAILED, file->path);
}

static void close_file(struct cache_file *file)
{
    if (file->path && file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->path);
}

static bool get(const struct cache_file *file, size_t index, void *record, size_t size)
{
    return pread(file->descriptor, record, size, (off_t)(index * size)) == (ssize_t)size;
}

static bool put(const struct cache_file *file, size_t index, const void *record, size_t size,
                GError **error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(file->descriptor, (const char *)record + done, size - done,
                               (off_t)(index * size + done));
        if (count < 0 && errno != EINTR)
            return error_errno(error, ERROR_FAILED, file->path);
        done += MAX(count, 0);
    }
    return true;
}

/* Never zero, which is what a hole in the file reads as. */
static uint32_t checksum(const void *record, size_t size)
{
    return libdeflate_crc32(0, record, size) | 1;
}

static bool is_there(const struct cache *cache, size_t image, void *scratch)
{
    size_t size = cache->kind->bytes;
    uint32_t sum;
    return get(&cache->sums, image, &sum, sizeof sum) && sum &&
           get(&cache->data, image, scratch, size) && sum == checksum(scratch, size);
}

static bool make_missing(const struct cache *cache, size_t first, GError **error)
{
    const struct record_kind *kind = cache->kind;
    g_autofree uint8_t *records = g_malloc(kind->bytes * kind->batch);
    g_autofree uint32_t *missing = g_new(uint32_t, kind->batch);
    size_t count = 0;
    for (size_t image = first; image < first + kind->batch; image++) {
        if (cache->wanted[image] && !is_there(cache, image, records))
            missing[count++] = (uint32_t)image;
        cache->wanted[image] = false;
    }
    bool done = !count || kind->make(kind->context, missing, count, records, error);
    for (size_t i = 0; done && i < count; i++) {
        uint32_t sum = checksum(records + i * kind->bytes, kind->bytes);
        done = put(&cache->data, missing[i], records + i * kind->bytes, kind->bytes, error) &&
               put(&cache->sums, missing[i], &sum, sizeof sum, error);
    }
    return done;
}

/* False only if another process holds the block: a file system without locks is no obstacle. */
static bool lock_block(const struct cache *cache, size_t block, short type)
{
    off_t length = cache->kind->batch * (off_t)sizeof(uint32_t);
    struct flock lock = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)block * length, .l_len = length};
    return fcntl(cache->sums.descriptor, cache->wait ? F_OFD_SETLKW : F_OFD_SETLK, &lock) == 0 ||
           cache->wait || (errno != EAGAIN && errno != EACCES);
}

static bool fill_block(void *context, size_t block, GError **error)
{
    const struct cache *cache = context;
    size_t first = block * cache->kind->batch;
    if (!memchr(cache->wanted + first, true, cache->kind->batch) ||
        !lock_block(cache, block, F_WRLCK))
        return true;
    bool done = make_missing(cache, first, error);
    lock_block(cache, block, F_UNLCK);
    return done;
}

static bool fill(struct cache *cache, size_t total, const uint32_t *images, size_t count,
                 int threads, GError **error)
{
    size_t blocks = total / cache->kind->batch + 1;
    g_autofree bool *wanted = g_new0(bool, blocks * cache->kind->batch);
    for (size_t i = 0; i < count; i++) {
        g_assert(images[i] < total);
        wanted[images[i]] = true;
    }
    cache->wanted = wanted;
    bool done = parallel_each(blocks, threads, cache->kind->label, fill_block, cache, error);
    cache->wait = true;
    return done && parallel_each(blocks, threads, NULL, fill_block, cache, error);
}

char *records_user_folder(void)
{
    return g_build_filename(g_get_user_cache_dir(), "groundwork", NULL);
}

/* For `groundwork cache`. The lock lasts as long as the file is open or mapped. */
static void mark_in_use(const struct cache_file *file)
{
    flock(file->descriptor, LOCK_SH | LOCK_NB);
    futimens(file->descriptor, NULL);
}

static bool open_files(struct cache *cache, const struct dataset *dataset, const char *folder,
                       GError **error)
{
    g_autofree char *own = records_user_folder();
    if (!folder)
        folder = own;
    if (g_mkdir_with_parents(folder, folder == own ? 0700 : 0777) != 0)
        return error_errno(error, ERROR_FAILED, folder);
    g_autofree char *stem =
        g_strdup_printf("%s/%s-%s", folder, dataset->family.text, cache->kind->name);
    if (!open_file(&cache->data, stem, ".data", error))
        return false;
    mark_in_use(&cache->data);
    return open_file(&cache->sums, stem, ".sum", error);
}

static const void *map(const struct cache_file *file, size_t bytes, GError **error)
{
    void *records = mmap(NULL, MAX(bytes, 1), PROT_READ, MAP_SHARED, file->descriptor, 0);
    if (records != MAP_FAILED)
        return records;
    error_errno(error, ERROR_FAILED, file->path);
    return NULL;
}

const void *records_open(const struct dataset *dataset, const struct record_kind *kind,
                         const uint32_t *images, size_t count, const char *folder, int threads,
                         GError **error)
{
    struct cache cache = {.kind = kind};
    size_t total = dataset->entries->len;
    const void *records = NULL;
    if (dataset_need_images(dataset, error) && open_files(&cache, dataset, folder, error) &&
        fill(&cache, total, images, count, threads, error))
        records = map(&cache.data, total * kind->bytes, error);
    close_file(&cache.data);
    close_file(&cache.sums);
    return records;
}

void records_close(const void *records, size_t count, size_t bytes)
{
    if (records)
        munmap((void *)records, MAX(count * bytes, 1));
}
