/* JPEG files, through libjpeg. */
#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>
#include <libexif/exif-data.h>

#include "workers/data/codecs/raster.h"

struct decoder {
    struct jpeg_decompress_struct jpeg; /* first, so that callbacks can find the rest */
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    GError **error;
};

static void on_error(j_common_ptr jpeg)
{
    struct decoder *decoder = (struct decoder *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    error_input(decoder->error, "cannot decode JPEG: %s", message);
    longjmp(decoder->escape, 1);
}

/* libjpeg only warns of lost data, and paints the gap grey. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(jpeg);
}

static int orientation_of(const struct jpeg_decompress_struct *jpeg)
{
    int orientation = 0;
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker && !orientation;
         marker = marker->next) {
        ExifData *exif = exif_data_new_from_data(marker->data, marker->data_length);
        ExifEntry *entry =
            exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
        if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
            orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
        exif_data_unref(exif);
    }
    return orientation;
}

/* libjpeg shrinks by 2, 4 or 8 for less than it costs to decode in full. */
static unsigned shrinkage(const struct jpeg_decompress_struct *jpeg, struct image_size wanted)
{
    unsigned factor = 1, needed = 2 * MAX(wanted.width, wanted.height);
    while (needed && factor < 8 &&
           MIN(jpeg->image_width, jpeg->image_height) >= 2 * factor * needed)
        factor *= 2;
    return factor;
}

static bool decode(struct decoder *decoder, struct raster *raster, const uint8_t *file, size_t size)
{
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    if (setjmp(decoder->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, file, size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->num_components == 4)
        return error_input(decoder->error, "a CMYK image; save it as RGB");
    if (!raster_fits(jpeg->image_width, jpeg->image_height, decoder->error))
        return false;
    jpeg->out_color_space = JCS_RGB;
    jpeg->scale_denom = shrinkage(jpeg, raster->wanted);
    jpeg_start_decompress(jpeg);
    if (!raster_allocate(raster, jpeg->output_width, jpeg->output_height, 3, 0, decoder->error))
        return false;
    raster->original = (struct image_size){(int)jpeg->image_width, (int)jpeg->image_height};
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = raster->pixels + raster->stride * jpeg->output_scanline;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    raster_orient(raster, orientation_of(jpeg));
    return true;
}

bool raster_from_jpeg(struct raster *raster, const uint8_t *file, size_t size, GError **error)
{
    struct decoder decoder = {.error = error};
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = on_error;
    decoder.errors.emit_message = on_message;
    bool done = decode(&decoder, raster, file, size);
    jpeg_destroy_decompress(&decoder.jpeg);
    return done;
}
