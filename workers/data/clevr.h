/* CLEVR's vocabulary, shared by its reader, its renderer and its writer. */
#ifndef WORKERS_DATA_CLEVR_H
#define WORKERS_DATA_CLEVR_H

#include "logic/facts.h"

enum { CLEVR_WIDTH = 480, CLEVR_HEIGHT = 320 };

/* In the order of the schema's concepts, which end with the position. */
enum clevr_attribute { CLEVR_SHAPE, CLEVR_COLOR, CLEVR_SIZE, CLEVR_MATERIAL, CLEVR_ATTRIBUTES };
enum { CLEVR_POSITION = CLEVR_ATTRIBUTES };

enum clevr_shape { CLEVR_CUBE, CLEVR_SPHERE, CLEVR_CYLINDER, CLEVR_SHAPES };
enum clevr_size { CLEVR_SMALL, CLEVR_LARGE, CLEVR_SIZES };
enum clevr_material { CLEVR_RUBBER, CLEVR_METAL, CLEVR_MATERIALS };
enum { CLEVR_COLORS = 8 };

/* The direction "right" on the ground; "behind" is a quarter turn to its left. */
#define CLEVR_RIGHT_X 0.656311f
#define CLEVR_RIGHT_Y 0.754490f

struct clevr_object {
    int values[CLEVR_ATTRIBUTES];
    float x, y;        /* on the ground */
    float rotation;    /* about the vertical, in radians */
    float column, row; /* of the centre, in pixels */
};

struct schema *clevr_schema(void);

/* Adds the concept `position` with the four relations on it, and returns its index. */
int clevr_add_position(struct schema *schema, const float right[2]);

/* Appends a scene whose image is `width` by `height` pixels. */
void clevr_add_scene(struct facts *facts, const struct clevr_object *objects, int count, int width,
                     int height);

#endif
