/* A file of JSON Lines cut into passages of whole lines, which threads can parse side by side. */
#ifndef BASE_PASSAGES_H
#define BASE_PASSAGES_H

#include <stdio.h>

#include "base/json_view.h"

/* The longest line, in bytes. */
enum { PASSAGE_MAX_LINE = 16 << 20 };

struct passage {
    GString *text;
    const char *path;
    size_t line; /* the number of its first */
};

/* The caller gives the file, the path for messages, and zeros. */
struct passages {
    FILE *file;
    const char *path;
    size_t lines; /* read so far */
};

/* Replaces the passage's text, and leaves it empty at the end of the file. */
bool passages_next(struct passages *passages, struct passage *passage, GError **error);

typedef bool line_visitor(void *context, const struct json_node *tree, GError **error);

/* Parses each line that is not blank. An error names the file and the line. */
bool passage_visit(const struct passage *passage, line_visitor *visit, void *context,
                   GError **error);

#endif
