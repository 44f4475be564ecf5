/* Pictures of scenes, made to look like CLEVR's. */
#ifndef WORKERS_DATA_RENDER_RENDER_H
#define WORKERS_DATA_RENDER_RENDER_H

#include "workers/data/image.h"
#include "workers/data/render/stage.h"

/* Part of every hash of rendered images: raised whenever a scene or a pixel changes. */
enum { RENDER_VERSION = 3 };

/* Each writes [height][width][3] bytes of sRGB, as if scaled from 480 by 320. Thread-safe. */
void render_scene(const struct scene *scene, struct image_size size, uint8_t *rgb);
void render_stage(const struct stage *stage, struct image_size size, uint8_t *rgb);

#endif
