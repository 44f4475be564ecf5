/* Reads a CSV file into a table: libcsv splits the text, and this finds the separator and header.
 */
#include <csv.h>
#include <string.h>

#include "base/file.h"
#include "workers/data/tabular.h"
#include "workers/data/words.h"

/* The separator and the header are judged by this many rows. */
enum { SAMPLE_ROWS = 50 };

enum { USUAL_FIELDS = 32, CHUNK_BYTES = 1 << 16 };

struct record {
    size_t line;
    GPtrArray *fields;
    unsigned width, filled; /* the fields up to the last that is not empty; those not empty */
};

struct splitter {
    GPtrArray *records; /* of struct record; none is blank */
    GStringChunk *text; /* of their fields */
    struct record *open;
    size_t line;
};

static void free_record(void *pointer)
{
    struct record *record = pointer;
    if (record)
        g_ptr_array_unref(record->fields);
    g_free(record);
}

/* True of nearly every cell, which then needs no copy of its own. */
static bool is_tidy(const char *text, size_t length)
{
    return !length ||
           (g_ascii_isgraph(text[0]) && g_ascii_isgraph(text[length - 1]) && g_str_is_ascii(text));
}

static void on_field(void *text, size_t length, void *context)
{
    struct splitter *splitter = context;
    if (!splitter->open) {
        splitter->open = g_new(struct record, 1);
        *splitter->open =
            (struct record){splitter->line, g_ptr_array_sized_new(USUAL_FIELDS), 0, 0};
    }
    struct record *record = splitter->open;
    const char *cell = length ? text : "";
    g_autofree char *tidy = is_tidy(cell, length) ? NULL : words_tidy(cell);
    char *field = tidy ? g_string_chunk_insert(splitter->text, tidy)
                       : g_string_chunk_insert_len(splitter->text, cell, (gssize)length);
    g_ptr_array_add(record->fields, field);
    if (*field) {
        record->width = record->fields->len;
        record->filled++;
    }
}

static void on_record(G_GNUC_UNUSED int terminator, void *context)
{
    struct splitter *splitter = context;
    if (splitter->open && splitter->open->filled)
        g_ptr_array_add(splitter->records, splitter->open);
    else
        free_record(splitter->open);
    splitter->open = NULL;
}

static int is_space(unsigned char byte)
{
    return byte == ' ';
}

/* Text that is split a line at a time, so that records know their lines. */
struct source {
    const char *path, *next;
    struct csv_parser parser;
    struct splitter splitter;
};

static void open_source(struct source *source, const char *path, const char *text, char separator)
{
    *source = (struct source){
        path, text,
        .splitter = {g_ptr_array_new_with_free_func(free_record), g_string_chunk_new(CHUNK_BYTES)}};
    csv_init(&source->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
    csv_set_delim(&source->parser, (unsigned char)separator);
    csv_set_space_func(&source->parser, is_space);
    csv_set_blk_size(&source->parser, 1 << 16);
}

static void close_source(struct source *source)
{
    csv_free(&source->parser);
    free_record(source->splitter.open);
    g_ptr_array_unref(source->splitter.records);
    g_string_chunk_free(source->splitter.text);
}

/* Splits until `count` records are waiting or the text ends. */
static bool split(struct source *source, unsigned count, GError **error)
{
    struct splitter *splitter = &source->splitter;
    while (*source->next && splitter->records->len < count) {
        const char *line = source->next;
        size_t length = strcspn(line, "\r\n");
        length += line[length] == '\r';
        length += line[length] == '\n';
        source->next += length;
        splitter->line++;
        if (csv_parse(&source->parser, line, length, on_field, on_record, splitter) != length)
            return error_input(error,
                               "%s:%zu: a stray quotation mark; inside a quoted cell, write two",
                               source->path, splitter->line);
    }
    if (!*source->next && csv_fini(&source->parser, on_field, on_record, splitter) != 0)
        return error_input(error, "%s:%zu: a quotation mark is never closed", source->path,
                           splitter->open ? splitter->open->line : splitter->line);
    return true;
}

static const struct record *record_at(const struct source *source, unsigned index)
{
    return source->splitter.records->pdata[index];
}

/* How many neighbouring rows a separator splits alike, and then into how many fields. */
static size_t judge_separator(const char *text, char separator)
{
    struct source source;
    open_source(&source, "", text, separator);
    split(&source, SAMPLE_ROWS, NULL);
    size_t score = 0;
    for (unsigned i = 0; i < source.splitter.records->len; i++) {
        unsigned fields = record_at(&source, i)->fields->len;
        if (fields > 1)
            score += MIN(fields, TABULAR_MAX_COLUMNS) +
                     (i && fields == record_at(&source, i - 1)->fields->len) * TABULAR_MAX_COLUMNS *
                         SAMPLE_ROWS;
    }
    close_source(&source);
    return score;
}

static char find_separator(const char *text)
{
    char best = ',';
    size_t best_score = 0;
    for (const char *separator = "\t;,|"; *separator; separator++) {
        size_t score = judge_separator(text, *separator);
        if (score > best_score) {
            best = *separator;
            best_score = score;
        }
    }
    return best;
}

/* How many columns a row would head. A last one without a name counts if the row below has a number
 * there, as where the row numbers that pandas writes have been moved to the end. */
static unsigned columns_headed(const struct source *source, unsigned index)
{
    const struct record *record = record_at(source, index);
    const struct record *below =
        record_at(source, MIN(index + 1, source->splitter.records->len - 1));
    return record->width + (record->width < record->fields->len &&
                            below->width == record->width + 1 &&
                            g_ascii_string_to_unsigned(below->fields->pdata[record->width], 10, 0,
                                                       G_MAXINT, NULL, NULL));
}

/* The first row that is mostly filled, and as wide as the row below it. */
static unsigned find_header(const struct source *source)
{
    unsigned count = source->splitter.records->len, most = 0;
    for (unsigned i = 0; i < count; i++)
        most = MAX(most, record_at(source, i)->filled);
    for (unsigned i = 0; i < count; i++) {
        const struct record *record = record_at(source, i);
        if (2 * record->filled > most && !g_str_has_prefix(record->fields->pdata[0], "# ") &&
            (i + 1 == count || columns_headed(source, i) >= record_at(source, i + 1)->width))
            return i;
    }
    return 0;
}

static bool add_header(struct tabular *table, const struct record *header, unsigned columns,
                       GError **error)
{
    if (columns > TABULAR_MAX_COLUMNS)
        return error_input(error, "%s:%zu: more than %d columns", tabular_path(table), header->line,
                           TABULAR_MAX_COLUMNS);
    for (unsigned i = 0; i < columns; i++) {
        const char *name = header->fields->pdata[i];
        if (*name && tabular_find(table, name) >= 0)
            return error_input(error, "%s:%zu: two columns are named '%s'", tabular_path(table),
                               header->line, name);
        tabular_add_column(table, name);
    }
    return true;
}

/* As where files were joined. */
static bool repeats_header(const struct tabular *table, const struct record *record)
{
    for (int column = 0; column < tabular_columns(table); column++)
        if (strcmp(record->fields->pdata[column], tabular_name(table, column)) != 0)
            return false;
    return true;
}

static bool add_record(struct tabular *table, const struct record *record, GError **error)
{
    g_autofree char *place = g_strdup_printf("%s:%zu", tabular_path(table), record->line);
    unsigned columns = tabular_columns(table);
    if (record->fields->len < columns || record->width > columns)
        return error_input(error, "%s: %u cells, but the header has %u", place,
                           record->width > columns ? record->width : record->fields->len, columns);
    if (repeats_header(table, record))
        return true;
    size_t row = tabular_add_row(table, place);
    for (unsigned column = 0; column < record->width; column++)
        tabular_put(table, row, (int)column, record->fields->pdata[column]);
    return true;
}

static bool fill(struct tabular *table, struct source *source, GError **error)
{
    GPtrArray *records = source->splitter.records;
    if (!split(source, SAMPLE_ROWS, error))
        return false;
    if (!records->len)
        return error_input(error, "%s: the file is empty", source->path);
    unsigned header = find_header(source);
    if (!add_header(table, record_at(source, header), columns_headed(source, header), error))
        return false;
    g_ptr_array_remove_range(records, 0, header + 1);
    do {
        if (!split(source, SAMPLE_ROWS, error))
            return false;
        for (unsigned i = 0; i < records->len; i++)
            if (!add_record(table, record_at(source, i), error))
                return false;
        g_ptr_array_set_size(records, 0);
        g_string_chunk_clear(source->splitter.text); /* a split never ends within a record */
    } while (*source->next);
    return true;
}

static char *read_text(const char *path, const char *encoding, GError **error)
{
    size_t size, good = 0, length = 0;
    g_autofree char *bytes = file_read(path, TABULAR_MAX_BYTES, &size, error);
    if (!bytes)
        return NULL;
    encoding = encoding ? encoding : "UTF-8";
    g_autofree char *text = g_convert(bytes, (gssize)size, "UTF-8", encoding, &good, &length, NULL);
    if (text && good == size && strlen(text) == length)
        return g_steal_pointer(&text);
    size_t line = 1;
    for (size_t i = 0; i < (text ? MIN(good, strlen(text)) : good); i++)
        line += bytes[i] == '\n';
    error_input(error, "%s:%zu: the text is not in the encoding %s; save it as UTF-8", path, line,
                encoding);
    return NULL;
}

struct tabular *tabular_read(const char *path, const char *encoding, GError **error)
{
    g_autofree char *text = read_text(path, encoding, error);
    if (!text)
        return NULL;
    const char *start = text + file_mark_size(text);
    g_autoptr(Tabular) table = tabular_create(path);
    struct source source;
    tabular_set_separator(table, find_separator(start));
    open_source(&source, path, start, tabular_separator(table));
    bool done = fill(table, &source, error);
    close_source(&source);
    return done ? g_steal_pointer(&table) : NULL;
}
