/* One ray goes through every pixel, and four more through each pixel at an edge. */
#include "workers/data/render/render.h"

#include <string.h>

enum { EXTRA_RAYS = 4, EDGE_CONTRAST = 14 };

/* The standard deviation of CLEVR's own pixel filter, in its pixels. */
static const float filter_width = 0.42f;

/* A rotated grid which, with the centre, has a standard deviation of 1 on each axis. */
static const float extra_offsets[EXTRA_RAYS][2] = {
    {-0.5f, -1.5f}, {1.5f, -0.5f}, {0.5f, 1.5f}, {-1.5f, 0.5f}};

struct canvas {
    const struct stage *stage;
    struct image_size size;
    float step[2], spread[2]; /* of a pixel and of its rays, across and down, in CLEVR's pixels */
    size_t stride;
    uint32_t *samples; /* [height][stride], padded to whole packets */
    uint8_t *edges;    /* the same: whether the pixel needs more rays */
    uint8_t *rgb;
};

struct pixel {
    int x, y;
};

static float center_of(const struct canvas *canvas, int axis, int pixel)
{
    return ((float)pixel + 0.5f) * canvas->step[axis];
}

static void shade_tile(const struct canvas *canvas, struct pixel corner)
{
    struct packet packet;
#pragma omp simd
    for (int i = 0; i < PACKET; i++) {
        packet.columns[i] = center_of(canvas, 0, corner.x + (i & (PACKET_SIDE - 1)));
        packet.rows[i] = center_of(canvas, 1, corner.y + i / PACKET_SIDE);
    }
    uint32_t samples[PACKET];
    canvas->stage->kernel->shade(canvas->stage, &packet, samples);
    for (int y = 0; y < PACKET_SIDE; y++)
        memcpy(canvas->samples + (corner.y + y) * canvas->stride + corner.x,
               samples + y * PACKET_SIDE, PACKET_SIDE * sizeof *samples);
}

static inline int channel_of(uint32_t sample, int channel)
{
    return (int)(sample >> 8 * channel & 0xff);
}

static inline bool differ(uint32_t a, uint32_t b)
{
    int contrast = abs(channel_of(a, 0) - channel_of(b, 0)) +
                   abs(channel_of(a, 1) - channel_of(b, 1)) +
                   abs(channel_of(a, 2) - channel_of(b, 2));
    return (contrast > 2 * EDGE_CONTRAST) | ((a ^ b) >> SAMPLE_SOLID_SHIFT != 0);
}

static void mark_edges(const uint32_t *restrict samples, const uint32_t *restrict neighbours,
                       uint8_t *restrict edges, int count)
{
#pragma omp simd
    for (int i = 0; i < count; i++)
        edges[i] |= differ(samples[i], neighbours[i]);
}

static void finish_row(const struct canvas *canvas, int y)
{
    int width = canvas->size.width;
    const uint32_t *row = canvas->samples + y * canvas->stride;
    uint8_t *edges = canvas->edges + y * canvas->stride;
    mark_edges(row, row + 1, edges, width - 1);
    mark_edges(row + 1, row, edges + 1, width - 1);
    if (y > 0)
        mark_edges(row, row - canvas->stride, edges, width);
    if (y + 1 < canvas->size.height)
        mark_edges(row, row + canvas->stride, edges, width);
    uint8_t *rgb = canvas->rgb + (size_t)y * width * 3;
    for (int x = 0; x < width; x++) {
        uint32_t bytes = GUINT32_TO_LE(row[x]);
        memcpy(rgb + 3 * x, &bytes, 3);
    }
}

static void refine(const struct canvas *canvas, const struct pixel *pixels, int count)
{
    struct packet packet;
    for (int i = 0; i < PACKET; i++) {
        struct pixel pixel = pixels[MIN(i / EXTRA_RAYS, count - 1)];
        const float *offset = extra_offsets[i % EXTRA_RAYS];
        packet.columns[i] = center_of(canvas, 0, pixel.x) + offset[0] * canvas->spread[0];
        packet.rows[i] = center_of(canvas, 1, pixel.y) + offset[1] * canvas->spread[1];
    }
    uint32_t samples[PACKET];
    canvas->stage->kernel->shade(canvas->stage, &packet, samples);
    for (int i = 0; i < count; i++) {
        uint8_t *rgb = canvas->rgb + ((size_t)pixels[i].y * canvas->size.width + pixels[i].x) * 3;
        for (int channel = 0; channel < 3; channel++) {
            int sum = rgb[channel] + EXTRA_RAYS / 2;
            for (int ray = 0; ray < EXTRA_RAYS; ray++)
                sum += channel_of(samples[i * EXTRA_RAYS + ray], channel);
            rgb[channel] = (uint8_t)(sum / (EXTRA_RAYS + 1));
        }
    }
}

/* Goes through bands of rows column by column, which keeps a packet's pixels close together. */
static void refine_edges(const struct canvas *canvas)
{
    struct pixel waiting[PACKET / EXTRA_RAYS];
    int count = 0;
    for (int top = 0; top < canvas->size.height; top += PACKET_SIDE) {
        for (int x = 0; x < canvas->size.width; x++) {
            for (int y = top; y < top + PACKET_SIDE; y++) {
                if (!canvas->edges[y * canvas->stride + x])
                    continue;
                waiting[count++] = (struct pixel){x, y};
                if (count == PACKET / EXTRA_RAYS) {
                    refine(canvas, waiting, count);
                    count = 0;
                }
            }
        }
    }
    if (count)
        refine(canvas, waiting, count);
}

static size_t whole_packets(int pixels)
{
    return (size_t)(pixels + PACKET_SIDE - 1) / PACKET_SIDE * PACKET_SIDE;
}

void render_stage(const struct stage *stage, struct image_size size, uint8_t *rgb)
{
    size_t stride = whole_packets(size.width), area = stride * whole_packets(size.height);
    g_autofree uint32_t *samples = g_new(uint32_t, area);
    g_autofree uint8_t *edges = g_new0(uint8_t, area);
    struct canvas canvas = {
        stage, size,   {CLEVR_WIDTH / (float)size.width, CLEVR_HEIGHT / (float)size.height},
        {0},   stride, samples,
        edges, rgb};
    for (int axis = 0; axis < 2; axis++) {
        float step = canvas.step[axis], box_variance = MAX(step * step - 1, 0) / 12;
        canvas.spread[axis] = sqrtf(filter_width * filter_width + box_variance);
    }
    for (int y = 0; y < size.height; y += PACKET_SIDE)
        for (int x = 0; x < size.width; x += PACKET_SIDE)
            shade_tile(&canvas, (struct pixel){x, y});
    for (int y = 0; y < size.height; y++)
        finish_row(&canvas, y);
    refine_edges(&canvas);
}

void render_scene(const struct scene *scene, struct image_size size, uint8_t *rgb)
{
    struct stage stage;
    stage_set(&stage, scene);
    render_stage(&stage, size, rgb);
}
