/* PNG files of every kind, through libpng, which also words the errors. */
#include <png.h>
#include <string.h>

#include "workers/data/codecs/raster.h"

struct source {
    const uint8_t *next;
    size_t left;
};

static void on_error(png_structp png, png_const_charp message)
{
    error_input(png_get_error_ptr(png), "cannot decode PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(G_GNUC_UNUSED png_structp png, G_GNUC_UNUSED png_const_charp message)
{
}

static void read_bytes(png_structp png, png_bytep bytes, size_t count)
{
    struct source *source = png_get_io_ptr(png);
    if (count > source->left)
        png_error(png, "the file is truncated");
    memcpy(bytes, source->next, count);
    source->next += count;
    source->left -= count;
}

static bool decode(png_structp png, png_infop info, struct raster *raster, GError **error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_read_info(png, info);
    if (!raster_allocate(raster, png_get_image_width(png, info), png_get_image_height(png, info), 4,
                         0, error))
        return false;
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < raster->size.height; y++)
            png_read_row(png, raster->pixels + raster->stride * y, NULL);
    png_read_end(png, NULL);
    return true;
}

bool raster_from_png(struct raster *raster, const uint8_t *file, size_t size, GError **error)
{
    struct source source = {file, size};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &source, read_bytes);
    bool done = info ? decode(png, info, raster, error) : error_failed(error, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return done;
}
