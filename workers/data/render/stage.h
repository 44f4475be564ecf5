/* A scene made ready for rays, and the kernels that trace them. */
#ifndef WORKERS_DATA_RENDER_STAGE_H
#define WORKERS_DATA_RENDER_STAGE_H

#include "workers/data/render/camera.h"
#include "workers/data/render/scene.h"

/* Stripes or checks that run through space and colour the surfaces which cut them. */
struct pattern {
    struct vector wave, cross; /* periods for each unit of distance */
    struct vector accent;      /* the second colour */
    float amount, sharpness, warp, checks;
};

/* Every shape is the set of points within `bevel` of a core: a point, a cube or a cylinder. */
struct solid {
    enum clevr_shape shape;
    bool metal;
    struct vector center, color;
    float radius, bevel;
    float bound; /* the radius of a sphere around it */
    float cosine, sine;
};

struct lamp {
    struct vector at;     /* for the sun, the direction towards it */
    struct vector toward; /* the unit vector from the origin to the lamp */
    struct vector light;
    float softness, glint;
};

struct stage {
    struct camera camera;
    const struct look *look; /* the scene's, borrowed */
    struct lamp lamps[LAMPS];
    struct solid solids[SCENE_MAX_OBJECTS];
    int count;
    const struct pattern *patterns; /* NULL, or one for each solid and then the ground's */
    const struct kernel *kernel;
};

/* In the order of the schema's colours. CLEVR takes these bytes as linear reflectance. */
extern const struct vector stage_colors[CLEVR_COLORS];

void stage_set(struct stage *stage, const struct scene *scene);

/* Whether at least about this many of the 480 by 320 pixels show the solid. */
bool stage_shows(const struct stage *stage, int solid, int pixels);

/* Rays from the camera through points of the image. Neighbouring points are the quickest. */
enum { PACKET_SIDE = 4, PACKET = PACKET_SIDE * PACKET_SIDE };

struct packet {
    float columns[PACKET], rows[PACKET];
};

/* A sample holds sRGB red, green and blue in its low bytes, and what was hit in the top one. */
enum { SAMPLE_SOLID_SHIFT = 24, SAMPLE_GROUND = 0x7f };

/* One build of the tracer for each instruction set. All of them give the same bytes. */
struct kernel {
    const char *name;
    void (*identify)(const struct stage *stage, const struct packet *packet,
                     uint32_t solids[PACKET]);
    void (*shade)(const struct stage *stage, const struct packet *packet, uint32_t samples[PACKET]);
};

extern const struct kernel kernel_avx512, kernel_avx2, kernel_portable;

/* The kernels that this processor can run, fastest first and NULL-terminated. */
const struct kernel *const *stage_kernels(void);

#endif
