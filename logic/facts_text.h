/* Scenes as text: JSON Lines, Prolog facts and CSV rows. The formats are in docs/rules.md. */
#ifndef LOGIC_FACTS_TEXT_H
#define LOGIC_FACTS_TEXT_H

#include "logic/facts.h"

enum facts_format { FACTS_JSONL, FACTS_PROLOG, FACTS_CSV };

/* "jsonl", "prolog", "csv", NULL. */
extern const char *const facts_format_names[];

struct facts_style {
    enum facts_format format;
    bool doubtful; /* also objects that are not present (never in Prolog, which has no doubt) */
};

/* The image that a scene is about. */
struct facts_origin {
    const char *path;
    int width, height; /* in pixels */
    size_t number;     /* names the scene in Prolog, so it must differ within one output */
};

/* Appends what comes once, before the first scene. */
void facts_text_begin(GString *out, struct facts_style style, const struct schema *schema);

/* Appends one scene, ending with a newline. */
void facts_text_append(GString *out, struct facts_style style, const struct facts *facts,
                       size_t scene, struct facts_origin origin);

/* The JSON of one object, as it appears in a scene's `objects`. */
void facts_text_append_object(GString *out, const struct schema *schema, const float *row,
                              struct facts_origin origin);

/* A concept's key in JSON and column in CSV is its name, after this prefix, which is empty unless
 * the format itself uses that name. */
const char *facts_text_key_prefix(const char *name);

/* Reads JSON Lines ("-" is standard input) into a new table, appending each scene's `image` to
 * `images` (strings that it owns; may be NULL). OBJECT_X and OBJECT_Y stay in pixels, as the
 * format does not give an image's size.
 *
 * With a NULL schema, the concepts and values are those that the file mentions. Otherwise it is
 * bad input if no line mentions a concept c with needed[c]; NULL needs all but positions. */
struct facts *facts_text_read(const char *path, const struct schema *schema, const bool *needed,
                              int threads, GPtrArray *images, GError **error);

#endif
