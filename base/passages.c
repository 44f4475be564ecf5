#include "base/passages.h"

#include <string.h>

#include "base/file.h"

enum { USUAL_BYTES = 256 << 10 };

/* The bytes of the line that starts at `start`, with its line break. */
static size_t line_size(const GString *text, size_t start)
{
    const char *end = memchr(text->str + start, '\n', text->len - start);
    return (end ? (size_t)(end - text->str) + 1 : text->len) - start;
}

bool passages_next(struct passages *passages, struct passage *passage, GError **error)
{
    GString *text = g_string_set_size(passage->text, USUAL_BYTES);
    g_string_truncate(text, fread(text->str, 1, USUAL_BYTES, passages->file));
    /* A line that is too long is read only so far as to show it. */
    for (int byte = 0; byte != '\n' && text->len <= USUAL_BYTES + PASSAGE_MAX_LINE &&
                       (byte = getc_unlocked(passages->file)) != EOF;)
        g_string_append_c(text, (char)byte);
    passage->path = passages->path;
    passage->line = passages->lines + 1;
    for (size_t start = 0; start < text->len; start += line_size(text, start))
        passages->lines++;
    return !ferror(passages->file) || error_errno(error, ERROR_INPUT, passages->path);
}

static bool visit_line(struct json_view *view, const char *line, size_t size, line_visitor *visit,
                       void *context, GError **error)
{
    size_t start = file_mark_size(line);
    if (size > PASSAGE_MAX_LINE)
        return error_input(error, "the line is longer than %d MiB", PASSAGE_MAX_LINE >> 20);
    size_t indent = start + strspn(line + start, " \t\r");
    if (indent == size || line[indent] == '\n')
        return true;
    g_autoptr(GError) fault = NULL;
    const struct json_node *tree = json_view_parse(view, line + start, size - start, &fault);
    if (!tree)
        return error_input(error, "%s (expected one JSON object a line, in UTF-8)", fault->message);
    return visit(context, tree, error);
}

bool passage_visit(const struct passage *passage, line_visitor *visit, void *context,
                   GError **error)
{
    const GString *text = passage->text;
    g_autoptr(JsonView) view = json_view_create();
    for (size_t start = 0, number = passage->line, size; start < text->len;
         start += size, number++) {
        size = line_size(text, start);
        if (!visit_line(view, text->str + start, size, visit, context, error)) {
            g_prefix_error(error, "%s:%zu: ", passage->path, number);
            return false;
        }
    }
    return true;
}
