#include "workers/report/draw/scatter.h"

#include <math.h>
#include <string.h>

#include "base/words.h"
#include "workers/report/draw/style.h"

/* Dots are laid down in rounds, so that no category covers the others. */
enum { MAP_HEIGHT = 160, PADDING = 12, SHADES = 8, ROUNDS = 4, MOST_NAMES = 24, NEAR = 12 };

struct map {
    struct drawing *figure;
    struct box frame;
    size_t count;
    struct spot *spots;
    int *groups; /* a category or a shade; -1 if unknown */
    const char *const *names;
    bool names_colours;
};

/* Values that are themselves colours get the palette's nearest. Returns 0 for any other name. */
static uint32_t colour_named(const char *name)
{
    static const char *const names[] = {"blue", "red",   "green", "purple", "yellow",
                                        "cyan", "brown", "gray",  NULL};
    int index = words_find(names, name);
    return index < 0                            ? 0
           : strcmp(names[index], "brown") == 0 ? 0xff5c3a14
                                                : style_colour((size_t)index);
}

static uint32_t colour_of(const struct map *map, int group)
{
    return map->names_colours ? colour_named(map->names[group]) : style_colour((size_t)group);
}

static void place_dots(struct map *map, const struct dot *dots)
{
    struct spot low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < map->count; i++) {
        low = (struct spot){fmin(low.x, dots[i].x), fmin(low.y, dots[i].y)};
        high = (struct spot){fmax(high.x, dots[i].x), fmax(high.y, dots[i].y)};
    }
    struct box frame = map->frame;
    struct spot extent = {fmax(high.x - low.x, 1e-9), fmax(high.y - low.y, 1e-9)};
    bool turned = extent.y > extent.x; /* a map has no directions, so it lies along the frame */
    double scale = fmin((frame.width - 2 * PADDING) / fmax(extent.x, extent.y),
                        (frame.height - 2 * PADDING) / fmin(extent.x, extent.y));
    for (size_t i = 0; i < map->count; i++) {
        double x = scale * (dots[i].x - (low.x + high.x) / 2),
               y = scale * (dots[i].y - (low.y + high.y) / 2);
        map->spots[i] = (struct spot){frame.x + frame.width / 2 + (turned ? y : x),
                                      frame.y + frame.height / 2 + (turned ? x : -y)};
    }
}

static uint32_t shade_of(int group)
{
    return style_shade(0.25 + 0.75 * group / (SHADES - 1));
}

/* Sorts numbers into shades, and draws the scale. */
static void shade_numbers(struct map *map, const struct dot *dots)
{
    double low = INFINITY, high = -INFINITY, y = map->figure->height;
    for (size_t i = 0; i < map->count; i++) {
        low = fmin(low, dots[i].value);
        high = fmax(high, dots[i].value);
    }
    for (size_t i = 0; i < map->count; i++) {
        double share = (dots[i].value - low) / fmax(high - low, 1e-12);
        map->groups[i] = isfinite(share) ? MIN((int)(share * SHADES), SHADES - 1) : -1;
    }
    if (low > high)
        return;
    g_autofree char *least = g_strdup_printf("%.3g", low), *most = g_strdup_printf("%.3g", high);
    double x = STYLE_MARGIN + drawing_text_width(STYLE_TEXT(), least) + 3;
    drawing_text(map->figure, STYLE_MARGIN, y + 6.6, STYLE_TEXT(), least);
    for (int shade = 0; shade < SHADES; shade++, x += 9) {
        drawing_path(map->figure, (struct paint){.fill = shade_of(shade)});
        drawing_box(map->figure, (struct box){x, y + 1, 9, 6}, 0);
    }
    drawing_text(map->figure, x + 3, y + 6.6, STYLE_TEXT(), most);
    map->figure->height += 12;
}

static void draw_group(const struct map *map, int group, size_t round, uint32_t colour)
{
    double size = map->count > 300 ? 2.2 : 3.4;
    bool started = false;
    for (size_t i = round; i < map->count; i += ROUNDS) {
        if (map->groups[i] != group)
            continue;
        if (!started)
            drawing_path(map->figure, (struct paint){0, style_translucent(colour, 0.8), size, 0});
        started = true;
        drawing_move(map->figure, map->spots[i].x, map->spots[i].y);
        drawing_close(map->figure);
    }
}

static bool is_covered(const GArray *taken, struct box box)
{
    for (guint i = 0; i < taken->len; i++) {
        struct box other = g_array_index(taken, struct box, i);
        if (box.x < other.x + other.width && other.x < box.x + box.width &&
            box.y < other.y + other.height && other.y < box.y + box.height)
            return true;
    }
    return false;
}

/* The name goes just above the category's dot with the most like neighbours, where there is room.
 */
static void name_group(const struct map *map, int group, const char *name, GArray *taken)
{
    struct box best = {0}, frame = map->frame;
    double width = fmin(drawing_text_width(STYLE_TEXT(), name), 70) + 5;
    size_t most = 0;
    for (size_t i = 0; i < map->count; i++) {
        struct spot spot = map->spots[i];
        struct box box = {CLAMP(spot.x - width / 2, frame.x + 1, frame.x + frame.width - width - 1),
                          fmax(spot.y - 13, frame.y + 1), width, 10};
        if (map->groups[i] != group || is_covered(taken, box))
            continue;
        size_t near = 0;
        for (size_t j = 0; j < map->count; j++)
            near += map->groups[j] == group && fabs(map->spots[j].x - spot.x) < NEAR &&
                    fabs(map->spots[j].y - spot.y) < NEAR;
        best = near > most ? box : best;
        most = MAX(most, near);
    }
    if (most == 0)
        return;
    g_array_append_val(taken, best);
    drawing_path(map->figure, (struct paint){style_translucent(STYLE_PAPER, 0.85),
                                             colour_of(map, group), 0.6, 0});
    drawing_box(map->figure, best, 2);
    drawing_fit_text(map->figure, best.x + width / 2, best.y + 7.5,
                     STYLE_TEXT(.anchor = FONT_MIDDLE), 70, name);
}

struct drawing *scatter_draw(const struct dot *dots, size_t count, const char *const *names,
                             size_t name_count, struct drawing *figure)
{
    g_autofree struct spot *spots = g_new(struct spot, count);
    g_autofree int *groups = g_new(int, count);
    struct map map = {figure,           .count = count, .spots = spots,
                      .groups = groups, .names = names, .names_colours = true};
    for (size_t i = 0; i < name_count; i++)
        map.names_colours &= colour_named(names[i]) != 0;
    for (size_t i = 0; i < count; i++)
        groups[i] =
            dots[i].value >= 0 && dots[i].value < (double)name_count ? (int)dots[i].value : -1;
    if (name_count == 0)
        shade_numbers(&map, dots);
    else if (name_count <= STYLE_SERIES && !map.names_colours)
        style_legend(figure, names, name_count, STYLE_KEY_SWATCH);
    map.frame =
        (struct box){STYLE_MARGIN, figure->height, figure->width - 2 * STYLE_MARGIN, MAP_HEIGHT};
    figure->height += MAP_HEIGHT + STYLE_MARGIN;
    drawing_path(figure, (struct paint){0, STYLE_FAINT, 0.7, 0});
    drawing_box(figure, map.frame, 3);
    place_dots(&map, dots);
    for (size_t round = 0; round < ROUNDS; round++) {
        draw_group(&map, -1, round, STYLE_FAINT);
        for (int group = 0; group < (name_count ? (int)name_count : SHADES); group++)
            draw_group(&map, group, round, name_count ? colour_of(&map, group) : shade_of(group));
    }
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(struct box));
    for (size_t group = 0; group < name_count && taken->len < MOST_NAMES; group++)
        name_group(&map, (int)group, names[group], taken);
    return figure;
}
