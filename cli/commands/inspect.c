/* groundwork inspect: says what was recognised in a data set. */
#include <math.h>
#include <stdio.h>

#include "base/cores.h"
#include "base/parallel.h"
#include "cli/command.h"
#include "workers/data/dataset.h"
#include "workers/data/sheet.h"
#include "workers/data/splits/order.h"

static gboolean decode;
static char *sheet;

static const GOptionEntry options[] = {
    {"decode", 0, 0, G_OPTION_ARG_NONE, &decode,
     "Also decode every image, which finds damage inside a file", NULL},
    {"sheet", 0, 0, G_OPTION_ARG_FILENAME, &sheet,
     "Write a picture of 24 images with their objects marked", "FILE.png"},
    {0},
};

static bool decode_image(void *dataset, size_t image, GError **error)
{
    uint8_t pixel[3];
    return !dataset_file(dataset, image) || dataset_read(dataset, image, 1, 1, pixel, error);
}

static void print_parts(const struct dataset *dataset)
{
    size_t total = dataset_truth(dataset)->scene_count, counts[DATASET_PARTS][2] = {0};
    for (size_t image = 0; image < total; image++)
        counts[dataset_part(dataset, image)][dataset_is_annotated(dataset, image)]++;
    struct image_size size = dataset_image_size(dataset);
    if (dataset_has_images(dataset))
        printf("images     %zu, the first of %dx%d\n", total, size.width, size.height);
    else
        puts("images     none: annotations only");
    for (int part = 0; part < DATASET_PARTS; part++) {
        if (!counts[part][true] && !counts[part][false])
            continue;
        printf("%-10s %zu annotated", dataset_part_names[part], counts[part][true]);
        if (counts[part][false])
            printf(", %zu without annotations", counts[part][false]);
        putchar('\n');
    }
}

static void print_objects(const struct dataset *dataset)
{
    const struct facts *truth = dataset_truth(dataset);
    size_t images = 0;
    int fewest = FACTS_MAX_OBJECTS, most = 0;
    for (size_t image = 0; image < truth->scene_count; image++) {
        if (dataset_has_objects(dataset, image)) {
            images++;
            fewest = MIN(fewest, facts_objects_in(truth, image));
            most = MAX(most, facts_objects_in(truth, image));
        }
    }
    if (images)
        printf("objects    %zu in %zu images, from %d to %d a scene\n", truth->object_count, images,
               fewest, most);
}

static void print_groups(const struct dataset *dataset)
{
    g_autoptr(Order) by_image = order_create(dataset, true, NULL);
    g_autoptr(Order) by_group =
        dataset_grouping(dataset) ? order_create(dataset, false, NULL) : NULL;
    size_t repeats = dataset_truth(dataset)->scene_count - order_units(by_image);
    if (by_group)
        printf("groups     %zu by %s, which splits keep together\n", order_units(by_group),
               dataset_grouping(dataset));
    if (repeats)
        printf("copies     %zu, which splits keep with the images that they repeat\n", repeats);
}

static void print_values(const struct schema_concept *entry, struct facts_rows rows)
{
    g_autofree size_t *counts = g_new0(size_t, entry->width + 1);
    for (size_t i = 0; i < rows.count; i++)
        counts[1 + facts_value(entry, rows.values + i * rows.width)]++;
    for (int value = 0; value < entry->width; value++)
        printf("%s%s %zu", value ? ", " : "", entry->values[value], counts[1 + value]);
    if (counts[0])
        printf(", unknown %zu", counts[0]);
}

static void print_range(const char *prefix, int offset, struct facts_rows rows)
{
    float low = NAN, high = NAN;
    size_t unknown = 0;
    for (size_t i = 0; i < rows.count; i++) {
        unknown += isnan(rows.values[i * rows.width + offset]) != 0;
        low = fminf(low, rows.values[i * rows.width + offset]);
        high = fmaxf(high, rows.values[i * rows.width + offset]);
    }
    if (isnan(low))
        printf("%sunknown", prefix);
    else
        printf("%sfrom %.4g to %.4g", prefix, low, high);
    if (unknown && !isnan(low))
        printf(", unknown %zu", unknown);
}

static void print_concept(const struct facts *truth, const struct schema_concept *entry)
{
    struct facts_rows rows = facts_rows(truth, entry->scope);
    printf("  %-12s %s", entry->name, entry->scope == CONCEPT_OF_IMAGE ? "(image) " : "");
    if (entry->kind == CONCEPT_CATEGORICAL) {
        print_values(entry, rows);
    } else if (entry->kind == CONCEPT_POSITION) {
        print_range("x ", entry->column + POSITION_X, rows);
        print_range(", y ", entry->column + POSITION_Y, rows);
    } else {
        print_range("", entry->column, rows);
    }
    putchar('\n');
}

static void print_problems(const struct dataset *dataset)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Order) order = order_create(dataset, false, &error);
    if (!order)
        printf("problems   %s\n", error->message);
    else if (order_left_out(order))
        printf("problems   %zu images are left out of splits: they repeat an image or a group of a "
               "later part\n",
               order_left_out(order));
    else
        puts("problems   none found");
}

static bool run(char **operands, GError **error)
{
    g_autoptr(Dataset) dataset = dataset_open(operands[0], error);
    if (!dataset)
        return false;
    const struct facts *truth = dataset_truth(dataset);
    const struct schema *schema = truth->schema;
    if (decode && !parallel_each(truth->scene_count, cores_available(), "decoding", decode_image,
                                 dataset, error))
        return false;
    if (sheet && !sheet_write(dataset, sheet, error))
        return false;
    printf("layout     %s\n", dataset_layout(dataset));
    print_parts(dataset);
    print_objects(dataset);
    print_groups(dataset);
    puts("concepts");
    for (int i = 0; i < schema->concept_count; i++)
        print_concept(truth, &schema->concepts[i]);
    for (int i = 0; i < schema->relation_count; i++)
        printf("%s%s%s", i ? ", " : "relations  ", schema->relations[i].name,
               i + 1 == schema->relation_count ? "\n" : "");
    printf("hash       %s\n", dataset_hash(dataset).text);
    for (const char *const *note = dataset_notes(dataset); *note; note++)
        printf("note       %s\n", *note);
    print_problems(dataset);
    return true;
}

const struct command command_inspect = {
    .name = "inspect",
    .operands = "DATA",
    .summary = "Check a data set and show its layout, counts and concepts",
    .examples = "  groundwork inspect CLEVR_v1.0\n"
                "  groundwork inspect rendered:7000\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
