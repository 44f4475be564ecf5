#include "workers/data/codecs/jpeg_writer.h"

#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

bool jpeg_writer_save(const char *path, struct image_size size, const uint8_t *rgb, int quality,
                      GError **error)
{
    /* Encoding into memory fails only for lack of it, which ends the program as it does in GLib. */
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long count = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &count);
    jpeg.image_width = size.width;
    jpeg.image_height = size.height;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    jpeg.optimize_coding = TRUE;
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1; /* thin lines keep hue */
    jpeg_start_compress(&jpeg, TRUE);
    for (size_t y = 0; y < jpeg.image_height; y++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)rgb + 3 * y * size.width}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    bool written = g_file_set_contents_full(
        path, (const char *)bytes, (gssize)count,
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, error);
    free(bytes);
    return written;
}
