/* The vocabulary of 3D Shapes, shared by its reader and its stand-in. */
#ifndef WORKERS_DATA_SHAPES3D_H
#define WORKERS_DATA_SHAPES3D_H

#include "logic/facts.h"

enum { SHAPES3D_SIDE = 64, SHAPES3D_HUES = 10, SHAPES3D_SCALES = 8 };
enum shapes3d_shape {
    SHAPES3D_CUBE,
    SHAPES3D_CYLINDER,
    SHAPES3D_SPHERE,
    SHAPES3D_CAPSULE,
    SHAPES3D_SHAPES
};

struct shapes3d_scene {
    int floor, wall, color; /* hues, in tenths of the circle from red */
    enum shapes3d_shape shape;
    float scale; /* from 0.75 to 1.25 */
    float x, y;  /* the object's centre, as fractions of the image */
};

struct schema *shapes3d_schema(void);
void shapes3d_add_scene(struct facts *facts, const struct shapes3d_scene *scene);

#endif
