#include "workers/perception/diagnostics/paint.h"

#include <string.h>

#define TINT 0.1f /* faint, since colour may be a concept */
enum { NOBODY = -1, PIXELS_A_LINE = 320 };

/* All are light enough to carry a black number. The first seven suit colour-blind readers. */
uint32_t paint_colour(int object)
{
    static const uint32_t colours[] = {0xe69f00, 0x56b4e9, 0x2fd0a0, 0xf0e442, 0xf078b4, 0xff6e3c,
                                       0xffffff, 0xa0e040, 0xb496ff, 0x64f0f0, 0xffc8a0, 0x8caa78};
    return colours[object % (int)G_N_ELEMENTS(colours)];
}

struct image_size paint_size(struct image_size original, int side)
{
    double scale = (double)side / MAX(original.width, original.height);
    return (struct image_size){MAX((int)lround(scale * original.width), 1),
                               MAX((int)lround(scale * original.height), 1)};
}

/* A pixel's place between two cells along one axis. */
struct between {
    int low, high;
    float share; /* of the way from low to high */
};

static struct between find_between(int pixel, int pixels, int cells)
{
    float place = fmaxf(((float)pixel + 0.5f) * (float)cells / (float)pixels - 0.5f, 0);
    return (struct between){(int)place, MIN((int)place + 1, cells - 1), place - floorf(place)};
}

/* The slot with the greatest share between two cells, unless the background's is greater. */
static int find_winner(const float *cells, struct between at, int slots)
{
    int winner = NOBODY;
    float most = 0, background = 1;
    for (int slot = 0; slot < slots; slot++) {
        float low = cells[at.low * slots + slot];
        float share = low + at.share * (cells[at.high * slots + slot] - low);
        background -= share;
        winner = share > most ? slot : winner;
        most = MAX(most, share);
    }
    return most > background ? winner : NOBODY;
}

/* Returns for each pixel the owner of the slot that wins it, for the caller to free. */
static int8_t *share_out(const struct insides *insides, size_t scene, const int8_t *owners,
                         struct image_size size)
{
    struct image_size map = insides_attention_size(insides);
    int slots = insides_slots(insides), stride = map.width * slots;
    g_autofree float *attention = insides_attention(insides, scene);
    g_autofree float *line = g_new0(float, stride);
    int8_t *pixels = g_new(int8_t, (size_t)size.width * size.height);
    for (int y = 0; y < size.height; y++) {
        struct between row = find_between(y, size.height, map.height);
        const float *above = attention + row.low * stride, *below = attention + row.high * stride;
        for (int i = 0; i < stride; i++)
            line[i] = above[i] + row.share * (below[i] - above[i]);
        for (int x = 0; x < size.width; x++) {
            int slot = find_winner(line, find_between(x, size.width, map.width), slots);
            pixels[y * size.width + x] = (int8_t)(slot == NOBODY ? NOBODY : owners[slot]);
        }
    }
    return pixels;
}

static bool is_on_outline(const int8_t *pixels, struct image_size size, int x, int y)
{
    int reach = MAX(MAX(size.width, size.height) / PIXELS_A_LINE, 1);
    const int8_t *row = pixels + y * size.width, *column = pixels + x;
    return row[MAX(x - reach, 0)] != row[x] || row[MIN(x + reach, size.width - 1)] != row[x] ||
           column[MAX(y - reach, 0) * size.width] != row[x] ||
           column[MIN(y + reach, size.height - 1) * size.width] != row[x];
}

static void find_owners(const struct insides *insides, const struct facts *facts, size_t scene,
                        int8_t owners[NN_MAX_SLOTS])
{
    bool has_objects =
        facts->schema->object_width > OBJECT_FIXED_COLUMNS || facts->schema->image_width == 0;
    for (int slot = 0; slot < NN_MAX_SLOTS; slot++)
        owners[slot] = (int8_t)(has_objects ? NOBODY : slot);
    for (int i = 0; i < facts_objects_in(facts, scene); i++) {
        int slot = insides_slot_of(insides, scene, i);
        if (slot >= 0 && facts_object(facts, scene, i)[OBJECT_PRESENCE] >= FACTS_PRESENT)
            owners[slot] = (int8_t)i;
    }
}

bool paint_slots(const struct insides *insides, const struct facts *facts, size_t scene,
                 struct image_size size, uint8_t *rgb)
{
    if (insides_attention_size(insides).width == 0)
        return false;
    int8_t owners[NN_MAX_SLOTS];
    find_owners(insides, facts, scene, owners);
    g_autofree int8_t *pixels = share_out(insides, scene, owners, size);
    for (int i = 0; i < size.width * size.height; i++) {
        if (pixels[i] == NOBODY)
            continue;
        float cover = is_on_outline(pixels, size, i % size.width, i / size.width) ? 1 : TINT;
        for (int channel = 0; channel < 3; channel++) {
            float ink = (float)(paint_colour(pixels[i]) >> (16 - 8 * channel) & 0xff);
            uint8_t *byte = &rgb[3 * i + channel];
            *byte = (uint8_t)((float)*byte + cover * (ink - (float)*byte));
        }
    }
    return true;
}
