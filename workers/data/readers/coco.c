/* COCO JSON: each annotation is an object, whose concepts are its category and its `attributes`.
 * An image's own `attributes` are concepts of the whole image, or name its group or part. */
#include <math.h>
#include <string.h>

#include "workers/data/readers/inference.h"
#include "workers/data/readers/listing.h"
#include "workers/data/words.h"

/* How far apart, as a share of the image, two centres must be for a relation to hold. */
static const float relation_margin = 0.02f;

struct box {
    size_t image, row; /* in the tables of images and of objects */
    double x, y;       /* the centre, in pixels */
};

struct frame {
    double width, height; /* 0 if not given */
    bool crowded;         /* it has a region of many objects, or too many of them */
    int objects;
};

struct loading {
    struct dataset *dataset;
    struct image_index *index;
    const char *root;
    struct tabular *images, *objects;
    GArray *frames, *boxes;
    /* For the file in hand: */
    const char *path;
    json_t *image_rows, *category_names; /* by id */
};

static bool looks_like_coco(const char *path)
{
    return words_end_in(path, WORDS(".json")) &&
           reader_starts_with_any(path, WORDS("\"file_name\"", "\"category_id\"", "\"categories\"",
                                              "\"annotations\""));
}

/* The official release has captions and key points beside its instances. */
static bool holds_instances(const char *path)
{
    return strstr(path, "/instances") && looks_like_coco(path);
}

static GPtrArray *find_files(const char *path)
{
    GPtrArray *files = reader_files(path, 1, holds_instances);
    if (files->len)
        return files;
    g_ptr_array_unref(files);
    return reader_files(path, 1, looks_like_coco);
}

static bool recognises(const char *path)
{
    g_autoptr(GPtrArray) files = find_files(path);
    return files->len;
}

/* Ids are compared as text, so that 7 and "7" are the same. */
static char *id_of(const json_t *item, const char *key)
{
    const json_t *id = json_object_get(item, key);
    return json_is_number(id) ? g_strdup_printf("%.17g", json_number_value(id))
                              : words_tidy(json_is_string(id) ? json_string_value(id) : "");
}

static bool remember(json_t *by_id, const json_t *item, json_t *value, const char *place,
                     GError **error)
{
    g_autofree char *id = id_of(item, "id");
    bool fresh = *id && !json_object_get(by_id, id);
    json_object_set_new(by_id, id, value);
    return fresh || error_input(error, "%s: the id '%s' is missing or used twice", place, id);
}

static bool set_attributes(struct tabular *table, size_t row, const json_t *item, GError **error)
{
    const char *name;
    json_t *value, *attributes = json_object_get(item, "attributes");
    if (!json_is_object(attributes) && attributes && !json_is_null(attributes) &&
        !(json_is_array(attributes) && !json_array_size(attributes))) {
        error_input(error, "attributes must be a JSON object of names and values");
        return tabular_blame(table, row, -1, error);
    }
    json_object_foreach (attributes, name, value) {
        g_autofree char *tidy = words_tidy(name);
        if (!inference_set_json(table, row, tidy, value, error))
            return false;
    }
    return true;
}

/* The part that a word in the file's own name or folder gives, as in instances_val2017.json. */
static const char *part_of(const struct loading *loading)
{
    const char *below =
        loading->path +
        (g_str_has_prefix(loading->path, loading->root) ? strlen(loading->root) : 0);
    g_auto(GStrv) words = g_strsplit_set(below, "/_-. 0123456789", -1);
    for (char **word = words; *word; word++)
        if (reader_part_named(*word) >= 0)
            return dataset_part_names[reader_part_named(*word)];
    return "";
}

/* Parts may reuse names, so the folder named after the file's part is tried first. */
static char *qualified_name(const struct loading *loading, const char *name, const char *part)
{
    g_autofree char *parent = g_path_get_dirname(loading->path), *own = g_path_get_basename(parent);
    for (const char *const *folder = WORDS(own, part); *folder; folder++) {
        g_autofree char *longer = g_strconcat(*folder, "/", name, NULL);
        if (**folder && image_index_find(loading->index, longer, NULL))
            return g_steal_pointer(&longer);
    }
    return g_strdup(name);
}

static bool add_image(struct loading *loading, const json_t *item, const char *place,
                      GError **error)
{
    const char *name = json_string_value(json_object_get(item, "file_name")),
               *part = part_of(loading);
    if (!name)
        return error_input(error, "%s: file_name is missing", place);
    size_t row = tabular_add_row(loading->images, place);
    g_autofree char *file = qualified_name(loading, name, part);
    struct frame frame = {json_number_value(json_object_get(item, "width")),
                          json_number_value(json_object_get(item, "height")), false, 0};
    g_array_append_val(loading->frames, frame);
    return remember(loading->image_rows, item, json_integer((json_int_t)row), place, error) &&
           tabular_set(loading->images, row, "file_name", file, error) &&
           (!*part || tabular_set(loading->images, row, "split", part, error)) &&
           set_attributes(loading->images, row, item, error);
}

static bool add_category(struct loading *loading, const json_t *item, const char *place,
                         GError **error)
{
    json_t *name = json_object_get(item, "name");
    if (!json_is_string(name))
        return error_input(error, "%s: name is missing", place);
    return remember(loading->category_names, item, json_incref(name), place, error);
}

static bool add_annotation(struct loading *loading, const json_t *item, const char *place,
                           GError **error)
{
    g_autofree char *image_id = id_of(item, "image_id"), *category_id = id_of(item, "category_id");
    const json_t *image = json_object_get(loading->image_rows, image_id);
    const json_t *category = json_object_get(loading->category_names, category_id);
    double left, top, width, height;
    if (!image)
        return error_input(error, "%s: no image has the id '%s'", place, image_id);
    if (*category_id && !category)
        return error_input(error, "%s: no category has the id '%s'", place, category_id);
    if (json_unpack((json_t *)item, "{s[FFFF!]}", "bbox", &left, &top, &width, &height) != 0 ||
        width < 0 || height < 0)
        return error_input(error, "%s: bbox must be four numbers: left, top, width and height",
                           place);
    struct box box = {json_integer_value(image), tabular_add_row(loading->objects, place),
                      left + width / 2, top + height / 2};
    struct frame *frame = &g_array_index(loading->frames, struct frame, box.image);
    const json_t *crowd = json_object_get(item, "iscrowd");
    frame->crowded |= ++frame->objects > FACTS_MAX_OBJECTS || json_is_true(crowd) ||
                      json_number_value(crowd) != 0;
    g_array_append_val(loading->boxes, box);
    return inference_set_json(loading->objects, box.row, "category", category, error) &&
           set_attributes(loading->objects, box.row, item, error);
}

typedef bool item_reader(struct loading *loading, const json_t *item, const char *place,
                         GError **error);

static bool read_list(struct loading *loading, const json_t *tree, const char *key,
                      item_reader *add, GError **error)
{
    const json_t *list = json_object_get(tree, key);
    if (!json_is_array(list) && (list || add != add_category))
        return error_input(error, "%s: expected a list of %s", loading->path, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_autofree char *place = g_strdup_printf("%s: %s[%zu]", loading->path, key, i);
        if (!add(loading, json_array_get(list, i), place, error))
            return false;
    }
    return true;
}

static bool read_file(struct loading *loading, const char *path, GError **error)
{
    g_autoptr(json_t) tree = reader_json(path, error);
    g_autoptr(json_t) image_rows = json_object();
    g_autoptr(json_t) category_names = json_object();
    loading->path = path;
    loading->image_rows = image_rows;
    loading->category_names = category_names;
    return tree && read_list(loading, tree, "images", add_image, error) &&
           read_list(loading, tree, "categories", add_category, error) &&
           read_list(loading, tree, "annotations", add_annotation, error);
}

/* An image without annotations may be one that nobody has labelled yet, so it is not taken to be
 * empty. */
static bool add_scenes(const struct loading *loading, const struct inference *columns,
                       GError **error)
{
    struct dataset *dataset = loading->dataset;
    size_t crowded = 0;
    for (size_t image = 0; image < loading->frames->len; image++) {
        struct frame *frame = &g_array_index(loading->frames, struct frame, image);
        struct image_size size;
        uint8_t pixel[3];
        if (frame->objects && !(frame->width > 0 && frame->height > 0)) {
            if (!image_load(dataset_file(dataset, image), (struct image_size){1, 1}, pixel, &size,
                            error))
                return false;
            frame->width = size.width;
            frame->height = size.height;
        }
        crowded += frame->crowded;
        dataset_entry(dataset, image)->has_objects = frame->objects && !frame->crowded;
        facts_add_scene(dataset->truth, frame->crowded ? 0 : frame->objects);
        inference_fill(columns, image, facts_image(dataset->truth, image));
        frame->objects = 0;
    }
    if (crowded)
        dataset_note(
            dataset,
            "the objects of %zu images are not used: they include a crowd, or number over %d",
            crowded, FACTS_MAX_OBJECTS);
    return true;
}

static bool add_objects(const struct loading *loading, const struct inference *columns,
                        int position, GError **error)
{
    const struct facts *truth = loading->dataset->truth;
    for (unsigned i = 0; i < loading->boxes->len; i++) {
        const struct box *box = &g_array_index(loading->boxes, struct box, i);
        struct frame *frame = &g_array_index(loading->frames, struct frame, box->image);
        double x = box->x / frame->width, y = box->y / frame->height;
        if (!(fabs(x - 0.5) < 0.75 && fabs(y - 0.5) < 0.75)) {
            error_input(error, "bbox lies outside its image of %gx%g", frame->width, frame->height);
            return tabular_blame(loading->objects, box->row, -1, error);
        }
        if (frame->crowded)
            continue;
        float *row = facts_object(truth, box->image, frame->objects++);
        float *place = row + truth->schema->concepts[position].column;
        inference_fill(columns, box->row, row);
        row[OBJECT_PRESENCE] = 1;
        row[OBJECT_X] = place[POSITION_X] = (float)CLAMP(x, 0, 1);
        row[OBJECT_Y] = place[POSITION_Y] = (float)CLAMP(y, 0, 1);
    }
    return true;
}

static bool fill_truth(const struct loading *loading, GError **error)
{
    struct dataset *dataset = loading->dataset;
    g_autoptr(Schema) schema = schema_create();
    int position =
        schema_add_concept(schema, "position", CONCEPT_POSITION, CONCEPT_OF_OBJECT, NULL);
    schema_add_relation(schema, "left", position, (float[]){-1, 0}, relation_margin);
    schema_add_relation(schema, "right", position, (float[]){1, 0}, relation_margin);
    schema_add_relation(schema, "above", position, (float[]){0, -1}, relation_margin);
    schema_add_relation(schema, "below", position, (float[]){0, 1}, relation_margin);
    g_autoptr(Inference) of_object =
        inference_read(loading->objects, CONCEPT_OF_OBJECT, schema, dataset, error);
    g_autoptr(Inference) of_image =
        of_object ? inference_read(loading->images, CONCEPT_OF_IMAGE, schema, dataset, error)
                  : NULL;
    if (!of_image)
        return false;
    dataset->truth = facts_create(schema);
    return add_scenes(loading, of_image, error) && add_objects(loading, of_object, position, error);
}

static bool load(struct dataset *dataset, GError **error)
{
    g_autoptr(GPtrArray) files = find_files(dataset->path);
    g_autofree char *folder = reader_folder(dataset->path), *name = g_path_get_basename(folder);
    g_autofree char *root =
        g_str_equal(name, "annotations") ? g_build_filename(folder, "..", NULL) : g_strdup(folder);
    g_autoptr(ImageIndex) index =
        image_index_create(listing_image_folder(dataset, root), false, error);
    g_autoptr(Tabular) images = tabular_create(dataset->path);
    g_autoptr(Tabular) objects = tabular_create(dataset->path);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(struct box));
    struct loading loading = {dataset, index, folder, images, objects, frames, .boxes = boxes};
    json_object_set_new(dataset->description, "image_column", json_string("file_name"));
    bool done = index;
    for (unsigned i = 0; done && i < files->len; i++)
        done = read_file(&loading, files->pdata[i], error);
    return done && listing_add_entries(dataset, images, index, error) &&
           fill_truth(&loading, error);
}

const struct reader reader_coco = {
    .layout = "COCO JSON",
    .expected = "a JSON file of images and annotations, or a folder with one for each part",
    .recognises = recognises,
    .load = load,
};
