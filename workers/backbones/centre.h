/* Statistics of the middle of a picture, from the maps at several depths of a backbone.
 *
 * A network's last layer knows what a thing is, and has let go of much of its colour and texture.
 * Those are what tells apart subjects that the network never saw, such as skin lesions.
 */
#ifndef WORKERS_BACKBONES_CENTRE_H
#define WORKERS_BACKBONES_CENTRE_H

#include "workers/nn/graph.h"

enum { CENTRE_STATISTICS = 3 };

/* Writes [CENTRE_STATISTICS][map.channels]: each channel's mean near the centre, its standard
 * deviation over a wider area, and the class `token` or, if that is NULL, the mean of all `cells`,
 * which have the shape `map`. */
void centre_describe(const float *token, const float *cells, struct nn_shape map,
                     float *statistics);

#endif
