/* JPEG files, through libjpeg. */
#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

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

static bool decode(struct decoder *decoder, struct raster *raster, const uint8_t *file, size_t size)
{
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    if (setjmp(decoder->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, file, size);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->num_components == 4)
        return error_input(decoder->error, "a CMYK image; save it as RGB");
    if (!raster_allocate(raster, jpeg->image_width, jpeg->image_height, 3, 0, decoder->error))
        return false;
    jpeg->out_color_space = JCS_RGB;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = raster->pixels + raster->stride * jpeg->output_scanline;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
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
