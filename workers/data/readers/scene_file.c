#include "workers/data/readers/scene_file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum { BLOCK_BYTES = 1 << 16, MAX_DEPTH = 64, MAX_TOKEN_BYTES = 1 << 20 };
static const double max_coordinate = 1e6;

/* What a value is, given where it stands. The first roles are the attributes themselves. */
enum role {
    ROLE_WORLD = CLEVR_ATTRIBUTES,
    ROLE_PIXEL,
    ROLE_TOP,
    ROLE_SCENES,
    ROLE_SCENE,
    ROLE_IMAGE,
    ROLE_CLASS,
    ROLE_OBJECTS,
    ROLE_OBJECT,
    ROLE_COORDINATE,
    ROLE_IGNORED,
};

enum form { FORM_TEXT, FORM_NUMBER, FORM_LIST, FORM_MAP, FORM_OTHER };
static const char *const form_names[] = {"text", "a number", "a list", "a JSON object"};

static const struct {
    const char *name; /* its key, if the parent is a map */
    int parent;
    enum form form;
} roles[ROLE_IGNORED] = {
    [CLEVR_SHAPE] = {"shape", ROLE_OBJECT, FORM_TEXT},
    [CLEVR_COLOR] = {"color", ROLE_OBJECT, FORM_TEXT},
    [CLEVR_SIZE] = {"size", ROLE_OBJECT, FORM_TEXT},
    [CLEVR_MATERIAL] = {"material", ROLE_OBJECT, FORM_TEXT},
    [ROLE_WORLD] = {"3d_coords", ROLE_OBJECT, FORM_LIST},
    [ROLE_PIXEL] = {"pixel_coords", ROLE_OBJECT, FORM_LIST},
    [ROLE_TOP] = {"the top level", -1, FORM_MAP},
    [ROLE_SCENES] = {"scenes", ROLE_TOP, FORM_LIST},
    [ROLE_SCENE] = {"a scene", ROLE_SCENES, FORM_MAP},
    [ROLE_IMAGE] = {"image_filename", ROLE_SCENE, FORM_TEXT},
    [ROLE_CLASS] = {"class_id", ROLE_SCENE, FORM_NUMBER},
    [ROLE_OBJECTS] = {"objects", ROLE_SCENE, FORM_LIST},
    [ROLE_OBJECT] = {"an object", ROLE_OBJECTS, FORM_MAP},
    [ROLE_COORDINATE] = {"a coordinate", -1, FORM_NUMBER},
};

struct parser {
    scene_handler *handler;
    void *context;
    struct schema *schema;
    GError *error;
    int open[MAX_DEPTH], depth; /* the roles of the lists and maps that we are in */
    int next;                   /* the role of the coming value */
    unsigned seen;              /* a bit for each key met in the maps that we are in */
    size_t scenes, tokens;
    int coordinates;
    struct scene_record record;
    GString *image, *word;
};

static int inside(const struct parser *parser)
{
    return parser->depth ? parser->open[parser->depth - 1] : ROLE_IGNORED;
}

static int element_of(int list)
{
    return list == ROLE_SCENES                        ? ROLE_SCENE
           : list == ROLE_OBJECTS                     ? ROLE_OBJECT
           : list == ROLE_WORLD || list == ROLE_PIXEL ? ROLE_COORDINATE
                                                      : ROLE_IGNORED;
}

static bool has_seen(const struct parser *parser, int role)
{
    return parser->seen >> role & 1;
}

static bool expect(struct parser *parser, enum form form)
{
    parser->tokens++;
    if (parser->next == ROLE_IGNORED || roles[parser->next].form == form)
        return true;
    return error_input(&parser->error, "%s must be %s", roles[parser->next].name,
                       form_names[roles[parser->next].form]);
}

static const char *keep(GString *string, const void *text, size_t length)
{
    return g_string_append_len(g_string_truncate(string, 0), text, (gssize)length)->str;
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
    struct parser *parser = context;
    int parent = inside(parser);
    parser->next = ROLE_IGNORED;
    for (int role = 0; parent != ROLE_IGNORED && role < ROLE_IGNORED; role++) {
        if (roles[role].parent != parent || strlen(roles[role].name) != length ||
            g_ascii_strncasecmp(roles[role].name, (const char *)key, length) != 0)
            continue;
        if (has_seen(parser, role))
            return error_input(&parser->error, "%s is given twice", roles[role].name);
        parser->seen |= 1u << role;
        parser->next = role;
    }
    return true;
}

static int on_text(void *context, const unsigned char *text, size_t length)
{
    struct parser *parser = context;
    if (!expect(parser, FORM_TEXT))
        return false;
    if (parser->next == ROLE_IMAGE) {
        const char *name = parser->record.image = keep(parser->image, text, length);
        if (!length || strlen(name) != length || strchr(name, '/'))
            return error_input(&parser->error, "image_filename '%s' is not a plain name", name);
    } else if (parser->next < CLEVR_ATTRIBUTES) {
        const struct schema_concept *entry = &parser->schema->concepts[parser->next];
        const char *word = keep(parser->word, text, length);
        int value = schema_find_value(entry, word);
        if (value < 0)
            return error_unknown(&parser->error, entry->name, word,
                                 (const char *const *)entry->values);
        parser->record.objects[parser->record.count].values[parser->next] = value;
    }
    return true;
}

static bool read_class(struct parser *parser, const char *text)
{
    guint64 class;
    if (!g_ascii_string_to_unsigned(text, 10, 0, SCENE_FILE_MAX_CLASSES - 1, &class, NULL))
        return error_input(&parser->error, "class_id must be a whole number below %d",
                           SCENE_FILE_MAX_CLASSES);
    parser->record.class = (int)class;
    return true;
}

static int on_number(void *context, const char *text, size_t length)
{
    struct parser *parser = context;
    if (!expect(parser, FORM_NUMBER))
        return false;
    if (parser->next == ROLE_CLASS)
        return read_class(parser, keep(parser->word, text, length));
    if (parser->next != ROLE_COORDINATE || parser->coordinates >= 2)
        return true;
    double number = g_ascii_strtod(keep(parser->word, text, length), NULL);
    if (fabs(number) > max_coordinate)
        return error_input(&parser->error, "the coordinate %g is out of range", number);
    struct clevr_object *object = &parser->record.objects[parser->record.count];
    float *targets[2][2] = {{&object->x, &object->y}, {&object->column, &object->row}};
    *targets[inside(parser) == ROLE_PIXEL][parser->coordinates++] = (float)number;
    return true;
}

static int on_null(void *context)
{
    return expect(context, FORM_OTHER);
}

static int on_truth(void *context, G_GNUC_UNUSED int truth)
{
    return expect(context, FORM_OTHER);
}

static bool enter(struct parser *parser, enum form form)
{
    int role = parser->next;
    if (!expect(parser, form))
        return false;
    if (parser->depth == MAX_DEPTH)
        return error_input(&parser->error, "nested more than %d deep", MAX_DEPTH);
    if (role == ROLE_OBJECT && parser->record.count == FACTS_MAX_OBJECTS)
        return error_input(&parser->error, "more than %d objects", FACTS_MAX_OBJECTS);
    if (role == ROLE_SCENE) {
        parser->record.count = 0;
        parser->record.class = -1;
    }
    parser->coordinates = 0;
    parser->open[parser->depth++] = role;
    parser->next = element_of(role);
    return true;
}

static int on_list(void *context)
{
    return enter(context, FORM_LIST);
}

static int on_map(void *context)
{
    return enter(context, FORM_MAP);
}

/* Checks that the map which is ending had its keys, and forgets them. */
static bool close_map(struct parser *parser, int map)
{
    for (int role = 0; role < ROLE_IGNORED; role++) {
        if (roles[role].parent != map)
            continue;
        if (!has_seen(parser, role) && role != ROLE_OBJECTS && role != ROLE_CLASS)
            return error_input(&parser->error, "%s is missing", roles[role].name);
        parser->seen &= ~(1u << role);
    }
    return true;
}

static int on_end(void *context)
{
    struct parser *parser = context;
    int role = inside(parser);
    parser->record.annotated = has_seen(parser, ROLE_OBJECTS);
    if (role != ROLE_IGNORED && roles[role].form == FORM_MAP && !close_map(parser, role))
        return false;
    if (element_of(role) == ROLE_COORDINATE && parser->coordinates < 2)
        return error_input(&parser->error, "%s needs at least two numbers", roles[role].name);
    if (role == ROLE_SCENE && !parser->handler(parser->context, &parser->record, &parser->error))
        return false;
    parser->record.count += role == ROLE_OBJECT;
    parser->scenes += role == ROLE_SCENE;
    parser->depth--;
    parser->next = element_of(inside(parser));
    return true;
}

struct place {
    size_t line, column; /* from 1; the column counts bytes */
};

static void advance(struct place *place, const unsigned char *bytes, size_t count)
{
    const unsigned char *end = bytes + count;
    for (const unsigned char *newline; (newline = memchr(bytes, '\n', end - bytes));) {
        *place = (struct place){place->line + 1, 1};
        bytes = newline + 1;
    }
    place->column += end - bytes;
}

static bool feed(struct parser *parser, yajl_handle json, FILE *file, struct place *place)
{
    g_autofree unsigned char *block = g_malloc(BLOCK_BYTES);
    size_t count, since_token = 0;
    for (bool first = true; (count = fread(block, 1, BLOCK_BYTES, file)); first = false) {
        size_t mark = first && count >= 3 && memcmp(block, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        size_t tokens = parser->tokens;
        yajl_status status = yajl_parse(json, block + mark, count - mark);
        advance(place, block + mark, yajl_get_bytes_consumed(json));
        if (status == yajl_status_error) {
            unsigned char *cause = yajl_get_error(json, 0, NULL, 0);
            error_input(&parser->error, "not UTF-8 JSON: %s", g_strchomp((char *)cause));
            yajl_free_error(json, cause);
        }
        if (status != yajl_status_ok)
            return false;
        /* yajl scans an unfinished value again with every block. */
        since_token = parser->tokens == tokens ? since_token + count : 0;
        if (since_token > MAX_TOKEN_BYTES)
            return error_input(&parser->error, "a value of more than %d bytes", MAX_TOKEN_BYTES);
    }
    if (ferror(file))
        return error_errno(&parser->error, ERROR_INPUT, "cannot read");
    if (yajl_complete_parse(json) != yajl_status_ok && !parser->error)
        error_input(&parser->error, "the file is truncated");
    return !parser->error;
}

static void locate_error(struct parser *parser, const char *path, struct place place)
{
    if (parser->depth > 4 && parser->open[4] == ROLE_OBJECT)
        g_prefix_error(&parser->error, "object %d: ", parser->record.count + 1);
    if (parser->depth > 2 && parser->open[2] == ROLE_SCENE)
        g_prefix_error(&parser->error, "scene %zu: ", parser->scenes + 1);
    g_prefix_error(&parser->error, "%s:%zu:%zu: ", path, place.line, place.column);
}

bool scene_file_read(const char *path, bool single, scene_handler *handler, void *context,
                     GError **error)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_truth,
        .yajl_number = on_number,
        .yajl_string = on_text,
        .yajl_start_map = on_map,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_list,
        .yajl_end_array = on_end,
    };
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_errno(error, ERROR_INPUT, path);
    g_autoptr(Schema) schema = clevr_schema();
    g_autoptr(GString) image = g_string_new(NULL);
    g_autoptr(GString) word = g_string_new(NULL);
    struct parser parser = {handler,        context,
                            schema,         .next = single ? ROLE_SCENE : ROLE_TOP,
                            .image = image, .word = word};
    struct place place = {1, 1};
    yajl_handle json = yajl_alloc(&callbacks, NULL, &parser);
    bool done = feed(&parser, json, file, &place);
    yajl_free(json);
    fclose(file);
    if (!done) {
        locate_error(&parser, path, place);
        g_propagate_error(error, parser.error);
    }
    return done;
}
