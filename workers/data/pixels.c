/* A cache is two sparse files: NAME.rgb holds each image at its number, and NAME.sum a checksum for
 * each. An image counts as there only if the two agree, so whatever a crash leaves is repaired by
 * the next user. Locks merely divide the work, as processes that race write the same bytes. Pixels
 * are written with pwrite and mapped read-only, which makes a full disk an ordinary error. */
#include "workers/data/pixels.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <unistd.h>

#include "workers/data/parallel.h"
#include "workers/data/readers/reader.h"

enum { BLOCK_IMAGES = 32 };

struct cache_file {
    char *path;
    int descriptor;
};

struct cache {
    const struct dataset *dataset;
    struct image_size size;
    struct cache_file rgb, sums;
    uint32_t *wanted; /* for each block, a bit for each image yet to be made sure of */
    bool wait;        /* for blocks that another process is filling */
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
static uint32_t checksum(const uint8_t *rgb, size_t size)
{
    return libdeflate_crc32(0, rgb, size) | 1;
}

static bool ensure_image(const struct cache *cache, size_t image, uint8_t *rgb, GError **error)
{
    size_t size = image_bytes(cache->size);
    uint32_t sum;
    if (get(&cache->sums, image, &sum, sizeof sum) && sum && get(&cache->rgb, image, rgb, size) &&
        sum == checksum(rgb, size))
        return true;
    if (!dataset_read(cache->dataset, image, cache->size.width, cache->size.height, rgb, error))
        return false;
    sum = checksum(rgb, size);
    return put(&cache->rgb, image, rgb, size, error) &&
           put(&cache->sums, image, &sum, sizeof sum, error);
}

/* False only if another process holds the block: a file system without locks is no obstacle. */
static bool lock_block(const struct cache *cache, size_t block, short type)
{
    const off_t length = BLOCK_IMAGES * sizeof(uint32_t);
    struct flock lock = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)block * length, .l_len = length};
    return fcntl(cache->sums.descriptor, cache->wait ? F_OFD_SETLKW : F_OFD_SETLK, &lock) == 0 ||
           cache->wait || (errno != EAGAIN && errno != EACCES);
}

static bool fill_block(void *context, size_t block, GError **error)
{
    const struct cache *cache = context;
    if (!cache->wanted[block] || !lock_block(cache, block, F_WRLCK))
        return true;
    g_autofree uint8_t *rgb = g_malloc(image_bytes(cache->size));
    bool done = true;
    for (int i = 0; done && i < BLOCK_IMAGES; i++)
        if (cache->wanted[block] >> i & 1)
            done = ensure_image(cache, block * BLOCK_IMAGES + i, rgb, error);
    cache->wanted[block] = 0;
    lock_block(cache, block, F_UNLCK);
    return done;
}

static bool fill(struct cache *cache, const uint32_t *images, size_t count, int threads,
                 GError **error)
{
    size_t total = cache->dataset->entries->len, blocks = total / BLOCK_IMAGES + 1;
    g_autofree uint32_t *wanted = g_new0(uint32_t, blocks);
    for (size_t i = 0; i < count; i++) {
        g_assert(images[i] < total);
        wanted[images[i] / BLOCK_IMAGES] |= 1u << images[i] % BLOCK_IMAGES;
    }
    cache->wanted = wanted;
    bool done = parallel_each(blocks, threads, "preparing images", fill_block, cache, error);
    cache->wait = true;
    return done && parallel_each(blocks, threads, NULL, fill_block, cache, error);
}

static bool open_files(struct cache *cache, const char *folder, GError **error)
{
    g_autofree char *own = g_build_filename(g_get_user_cache_dir(), "groundwork", NULL);
    if (!folder)
        folder = own;
    if (g_mkdir_with_parents(folder, folder == own ? 0700 : 0777) != 0)
        return error_errno(error, ERROR_FAILED, folder);
    g_autofree char *stem = g_strdup_printf("%s/%s-%dx%d", folder, cache->dataset->family.text,
                                            cache->size.width, cache->size.height);
    return open_file(&cache->rgb, stem, ".rgb", error) &&
           open_file(&cache->sums, stem, ".sum", error);
}

static size_t mapped_bytes(const struct pixels *pixels)
{
    return MAX(pixels->count * image_bytes(pixels->size), 1);
}

static struct pixels *map(const struct cache *cache, GError **error)
{
    struct pixels pixels = {.count = cache->dataset->entries->len, .size = cache->size};
    pixels.rgb = mmap(NULL, mapped_bytes(&pixels), PROT_READ, MAP_SHARED, cache->rgb.descriptor, 0);
    if (pixels.rgb != MAP_FAILED)
        return g_memdup2(&pixels, sizeof pixels);
    error_errno(error, ERROR_FAILED, cache->rgb.path);
    return NULL;
}

struct pixels *pixels_open(const struct dataset *dataset, struct image_size size,
                           const uint32_t *images, size_t count, const char *folder, int threads,
                           GError **error)
{
    struct cache cache = {.dataset = dataset, .size = size};
    struct pixels *pixels = NULL;
    if (dataset_need_images(dataset, error) && open_files(&cache, folder, error) &&
        fill(&cache, images, count, threads, error))
        pixels = map(&cache, error);
    close_file(&cache.rgb);
    close_file(&cache.sums);
    return pixels;
}

void pixels_close(struct pixels *pixels)
{
    if (pixels)
        munmap((void *)pixels->rgb, mapped_bytes(pixels));
    g_free(pixels);
}
