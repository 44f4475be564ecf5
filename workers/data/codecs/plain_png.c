#include "workers/data/codecs/plain_png.h"

#include <libdeflate.h>
#include <string.h>

/* A chunk is a length, a type, the data and a CRC of type and data. */
enum { CHUNK_TYPE = 4, CHUNK_DATA = 8, CHUNK_FRAME = 12, HEADER_LENGTH = 13 };
enum { COLOR_RGB = 2, COLOR_RGBA = 6 };
enum filter { FILTER_NONE, FILTER_LEFT, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
static const uint8_t last_chunk[] = {0, 0, 0, 0, 'I', 'E', 'N', 'D', 0xae, 0x42, 0x60, 0x82};

bool plain_png_starts(const uint8_t *bytes, size_t size)
{
    return size >= sizeof signature && memcmp(bytes, signature, sizeof signature) == 0;
}

bool plain_png_ends(const uint8_t *bytes, size_t size)
{
    return size >= sizeof last_chunk &&
           memcmp(bytes + size - sizeof last_chunk, last_chunk, sizeof last_chunk) == 0;
}

static uint32_t number_at(const uint8_t *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return GUINT32_FROM_BE(number);
}

/* Joins the image data into `stream`. False if a chunk is damaged or the last is missing. */
static bool gather(const uint8_t *file, size_t size, GByteArray *stream)
{
    for (size_t at = sizeof signature; size - at >= CHUNK_FRAME;) {
        const uint8_t *chunk = file + at;
        uint32_t length = number_at(chunk);
        if (length > size - at - CHUNK_FRAME ||
            libdeflate_crc32(0, chunk + CHUNK_TYPE, length + 4) !=
                number_at(chunk + CHUNK_DATA + length))
            return false;
        if (memcmp(chunk + CHUNK_TYPE, "IEND", 4) == 0)
            return true;
        if (memcmp(chunk + CHUNK_TYPE, "IDAT", 4) == 0)
            g_byte_array_append(stream, chunk + CHUNK_DATA, length);
        at += CHUNK_FRAME + length;
    }
    return false;
}

/* One pixel with a channel in each of the first lanes. */
typedef int16_t channels __attribute__((vector_size(16)));
typedef uint8_t octets __attribute__((vector_size(16)));
typedef uint32_t words __attribute__((vector_size(16)));

static inline channels load_pixel(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    channels wide = (channels)__builtin_shufflevector((octets)(words){word}, (octets){0}, 0, 16, 1,
                                                      17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    return G_BYTE_ORDER == G_LITTLE_ENDIAN ? wide : (wide >> 8) & 0xff;
}

static inline channels choose(channels mask, channels yes, channels no)
{
    return no ^ ((yes ^ no) & mask);
}

/* Whichever neighbour is nearest to left + up - corner. Each pixel waits for the one before it, so
 * this form keeps the path from `left` short. */
static inline channels paeth(channels left, channels up, channels corner)
{
    channels rise = up - corner, sign = rise >> 15;
    channels reach = (rise ^ sign) - sign;
    channels run = ((left - corner) ^ sign) - sign; /* positive on the side where `up` lies */
    channels keep_left = (run >= reach) | (run <= -2 * reach);
    return choose(keep_left, left, choose(run + run >= -reach, up, corner));
}

G_ALWAYS_INLINE static inline void undo_paeth(uint8_t *row, const uint8_t *above, size_t length,
                                              size_t step)
{
    channels left = {0}, corner = {0}, coded = load_pixel(row);
    for (size_t i = 0; i < length; i += step) {
        channels up = load_pixel(above + i);
        left = (coded + paeth(left, up, corner)) & 0xff;
        corner = up;
        coded = load_pixel(row + i + step);
        typedef uint8_t narrow __attribute__((vector_size(8)));
        narrow bytes = __builtin_convertvector(left, narrow);
        memcpy(row + i, &bytes, step);
    }
}

static bool undo_filter(uint8_t *restrict row, const uint8_t *restrict above, size_t length,
                        size_t step)
{
    switch (row[-1]) {
    case FILTER_NONE:
        return true;
    case FILTER_LEFT:
        for (size_t i = step; i < length; i++)
            row[i] += row[i - step];
        return true;
    case FILTER_UP:
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            row[i] += above[i];
        return true;
    case FILTER_AVERAGE:
        for (size_t i = 0; i < length; i++)
            row[i] += (uint8_t)(((i < step ? 0 : row[i - step]) + above[i]) / 2);
        return true;
    case FILTER_PAETH:
        if (step == 4)
            undo_paeth(row, above, length, 4);
        else
            undo_paeth(row, above, length, 3);
        return true;
    default:
        return false;
    }
}

static bool expand(struct raster *raster, const GByteArray *stream)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool sound = inflater && libdeflate_zlib_decompress(
                                 inflater, stream->data, stream->len, raster->memory,
                                 raster->stride * raster->size.height, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    g_autofree uint8_t *blank = g_malloc0(raster->stride);
    for (int y = 0; sound && y < raster->size.height; y++) {
        uint8_t *row = raster->pixels + raster->stride * y;
        sound = undo_filter(row, y ? row - raster->stride : blank, raster->stride - 1,
                            raster->channels);
    }
    return sound;
}

bool plain_png_decode(struct raster *raster, const uint8_t *file, size_t size)
{
    if (size < sizeof signature + CHUNK_FRAME + HEADER_LENGTH ||
        memcmp(file + sizeof signature, "\0\0\0\x0dIHDR", CHUNK_DATA) != 0)
        return false;
    const uint8_t *header = file + sizeof signature + CHUNK_DATA;
    int depth = header[8], color = header[9], methods = header[10] | header[11] | header[12];
    if (depth != 8 || (color != COLOR_RGB && color != COLOR_RGBA) || methods != 0)
        return false;
    g_autoptr(GByteArray) stream = g_byte_array_sized_new((unsigned)size);
    if (gather(file, size, stream) &&
        raster_allocate(raster, number_at(header), number_at(header + 4),
                        color == COLOR_RGB ? 3 : 4, 1, NULL) &&
        expand(raster, stream))
        return true;
    raster_clear(raster);
    return false;
}

static void append_chunk(GByteArray *file, const char *type, const void *data, size_t length)
{
    uint32_t number = GUINT32_TO_BE((uint32_t)length);
    g_byte_array_append(file, (const uint8_t *)&number, sizeof number);
    g_byte_array_append(file, (const uint8_t *)type, 4);
    g_byte_array_append(file, data, (unsigned)length);
    uint32_t crc = libdeflate_crc32(0, file->data + file->len - length - 4, length + 4);
    number = GUINT32_TO_BE(crc);
    g_byte_array_append(file, (const uint8_t *)&number, sizeof number);
}

/* Rows as differences from the row above: quick to make and the quickest to undo. */
static uint8_t *filter_rows(const uint8_t *rgb, size_t length, size_t height)
{
    uint8_t *rows = g_malloc((length + 1) * height);
    rows[0] = FILTER_NONE;
    memcpy(rows + 1, rgb, length);
    for (size_t y = 1; y < height; y++) {
        uint8_t *row = rows + (length + 1) * y;
        const uint8_t *pixels = rgb + length * y, *above = pixels - length;
        *row++ = FILTER_UP;
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            row[i] = (uint8_t)(pixels[i] - above[i]);
    }
    return rows;
}

GByteArray *plain_png_encode(struct image_size size, const uint8_t *rgb)
{
    size_t total = image_bytes(size) + size.height;
    g_autofree uint8_t *rows = filter_rows(rgb, (size_t)size.width * 3, size.height);
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(1);
    g_assert(deflater);
    size_t room = libdeflate_zlib_compress_bound(deflater, total);
    g_autofree uint8_t *stream = g_malloc(room);
    size_t length = libdeflate_zlib_compress(deflater, rows, total, stream, room);
    libdeflate_free_compressor(deflater);

    struct {
        uint32_t width, height;
        uint8_t depth, color, methods[3];
    } header = {GUINT32_TO_BE(size.width), GUINT32_TO_BE(size.height), 8, COLOR_RGB, {0}};
    GByteArray *file = g_byte_array_new();
    g_byte_array_append(file, signature, sizeof signature);
    append_chunk(file, "IHDR", &header, HEADER_LENGTH);
    append_chunk(file, "IDAT", stream, length);
    return g_byte_array_append(file, last_chunk, sizeof last_chunk);
}
