/* The text and the picture of a question. */
#include "workers/explain/vlm/prompt.h"

#include <math.h>

#include "workers/data/codecs/plain_png.h"

char *prompt_text(const struct lexicon *lexicon)
{
    GString *text = g_string_new("Examine the image and give a diagnosis, which is one of: ");
    for (int i = 0; i < lexicon->class_count; i++)
        g_string_append_printf(text, "%s%s", i ? "; " : "", lexicon->classes[i]);
    g_string_append(text, ".\n\nFirst name the findings that decide it, in the words of this list. "
                          "Findings on one line exclude each other.");
    for (int i = 0; i < lexicon->count; i++)
        g_string_append_printf(text, "%s%s", lexicon->terms[i].first == i ? "\n- " : "; ",
                               lexicon->terms[i].phrase);
    g_string_append(text, "\n\nAnswer in this form:\n"
                          "Present: FINDING; FINDING. Absent: FINDING; FINDING. Diagnosis: CLASS.");
    return g_string_free(text, FALSE);
}

GByteArray *prompt_picture(const char *path, int pixels, GError **error)
{
    struct image_size size;
    uint8_t mean[3];
    if (!image_load(path, (struct image_size){1, 1}, mean, &size, error))
        return NULL;
    double scale = fmin(sqrt(pixels / ((double)size.width * size.height)), 1);
    size =
        (struct image_size){MAX((int)(size.width * scale), 1), MAX((int)(size.height * scale), 1)};
    g_autofree uint8_t *rgb = g_malloc(image_bytes(size));
    return image_load(path, size, rgb, NULL, error) ? plain_png_encode(size, rgb) : NULL;
}

bool prompt_check_image(const struct case_entry *entry, GError **error)
{
    uint64_t digest;
    return entry->image ? image_check(entry->image, &digest, error)
                        : error_input(error,
                                      "case %s has no image; run `groundwork explain` on data "
                                      "whose images are on disk",
                                      entry->id);
}
