#include "workers/data/splits/order.h"

#include "workers/data/readers/reader.h"

struct order {
    const struct dataset *dataset;
    uint32_t count;
    uint32_t *units; /* for each image, the first image of its unit */
    uint8_t *parts;  /* for each such first image, the unit's last part */
};

static uint32_t find_unit(uint32_t *units, uint32_t image)
{
    while (units[image] != image)
        image = units[image] = units[units[image]];
    return image;
}

/* Joins the units of images that agree in the field at `offset` of their entries, unless it is 0.
 */
static void join_equal(struct order *order, size_t offset)
{
    g_autoptr(GHashTable) first = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t image = 0; image < order->count; image++) {
        uint64_t *field = G_STRUCT_MEMBER_P(dataset_entry(order->dataset, image), offset);
        void *earlier;
        if (!*field)
            continue;
        if (!g_hash_table_lookup_extended(first, field, NULL, &earlier)) {
            g_hash_table_insert(first, field, GUINT_TO_POINTER(image));
            continue;
        }
        uint32_t a = find_unit(order->units, image),
                 b = find_unit(order->units, GPOINTER_TO_UINT(earlier));
        order->units[MAX(a, b)] = MIN(a, b);
    }
}

struct order *order_create(const struct dataset *dataset, bool by_image, GError **error)
{
    if (dataset->lost_groups && !by_image) {
        error_input(error, "%s: %s, or split by image with 'group: none' in a description",
                    dataset->path, dataset->lost_groups);
        return NULL;
    }
    uint32_t count = dataset->entries->len;
    struct order *order = g_new(struct order, 1);
    *order = (struct order){dataset, count, g_new(uint32_t, count), g_new0(uint8_t, count)};
    for (uint32_t image = 0; image < count; image++)
        order->units[image] = image;
    join_equal(order, offsetof(struct dataset_entry, pixels));
    if (!by_image)
        join_equal(order, offsetof(struct dataset_entry, group));
    for (uint32_t image = 0; image < count; image++) {
        uint32_t unit = order->units[image] = find_unit(order->units, image);
        order->parts[unit] = MAX(order->parts[unit], (uint8_t)dataset_part(dataset, image));
    }
    return order;
}

void order_destroy(struct order *order)
{
    if (!order)
        return;
    g_free(order->units);
    g_free(order->parts);
    g_free(order);
}

static bool serves_in(const struct order *order, uint32_t image, enum dataset_part part)
{
    return dataset_part(order->dataset, image) == part && order->parts[order->units[image]] == part;
}

size_t order_units(const struct order *order)
{
    size_t units = 0;
    for (uint32_t image = 0; image < order->count; image++)
        units += order->units[image] == image;
    return units;
}

size_t order_left_out(const struct order *order)
{
    size_t count = 0;
    for (uint32_t image = 0; image < order->count; image++)
        count += !serves_in(order, image, dataset_part(order->dataset, image));
    return count;
}

static GArray *create_list(void)
{
    return g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
}

GArray *order_annotated(const struct order *order, enum dataset_part part, uint64_t seed)
{
    GArray *images = create_list();
    for (uint32_t image = 0; image < order->count; image++)
        if (serves_in(order, image, part) && dataset_is_annotated(order->dataset, image))
            g_array_append_val(images, image);
    order_shuffle(order, images, rng_keyed(seed, ORDER_PARTS, part));
    return images;
}

void order_shuffle(const struct order *order, GArray *images, struct rng rng)
{
    uint32_t *list = (uint32_t *)images->data;
    g_autofree uint32_t *units = g_new(uint32_t, images->len);
    g_autofree uint32_t *places = g_new0(uint32_t, order->count); /* first sizes, then starts */
    size_t count = 0;
    for (unsigned i = 0; i < images->len; i++)
        if (places[order->units[list[i]]]++ == 0)
            units[count++] = order->units[list[i]];
    rng_shuffle(&rng, units, count);
    for (uint32_t i = 0, start = 0; i < count; i++) {
        uint32_t size = places[units[i]];
        places[units[i]] = start;
        start += size;
    }
    g_autofree uint32_t *before = g_memdup2(list, images->len * sizeof *list);
    for (unsigned i = 0; i < images->len; i++)
        list[places[order->units[before[i]]]++] = before[i];
}

size_t order_boundary(const struct order *order, const GArray *images, size_t place)
{
    const uint32_t *list = (const uint32_t *)images->data;
    while (place && place < images->len &&
           order->units[list[place]] == order->units[list[place - 1]])
        place++;
    return MIN(place, images->len);
}

GArray *order_take(const struct order *order, GArray *images, size_t count)
{
    unsigned length = (unsigned)order_boundary(order, images, count);
    GArray *taken = g_array_append_vals(create_list(), images->data, length);
    g_array_remove_range(images, 0, length);
    return taken;
}

static void append_unlabelled(GArray *images, const struct order *order, const GArray *given)
{
    g_autofree uint32_t *elsewhere = g_new0(uint32_t, order->count); /* annotated images, by unit */
    for (uint32_t image = 0; image < order->count; image++)
        elsewhere[order->units[image]] += dataset_is_annotated(order->dataset, image);
    for (unsigned i = 0; i < given->len; i++)
        elsewhere[order->units[g_array_index(given, uint32_t, i)]]--;
    for (uint32_t image = 0; image < order->count; image++)
        if (serves_in(order, image, DATASET_TRAIN) && !elsewhere[order->units[image]] &&
            !dataset_is_annotated(order->dataset, image))
            g_array_append_val(images, image);
}

struct order_pool order_pool(const struct order *order, const struct dataset *visible,
                             const GArray *given, size_t limit, uint64_t seed)
{
    GArray *images = create_list();
    g_autoptr(GArray) others = create_list();
    for (unsigned i = 0; i < given->len; i++) {
        uint32_t image = g_array_index(given, uint32_t, i);
        g_array_append_val(dataset_is_annotated(visible, image) ? images : others, image);
    }
    struct order_pool pool = {.annotated = MIN(images->len, limit)};
    struct rng rng = rng_keyed(seed, ORDER_POOL, 0);
    rng_shuffle(&rng, (uint32_t *)images->data, pool.annotated);
    g_array_append_vals(images, others->data, others->len);
    append_unlabelled(images, order, given);
    pool.count = MIN(images->len, limit);
    pool.images = (uint32_t *)g_array_free(images, FALSE);
    return pool;
}
