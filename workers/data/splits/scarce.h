/* Tables in which the outcome is known of many images and the concepts of only a few.
 *
 * A row that leaves the concepts empty says nothing about them, so it must not count as a scene in
 * which every one of them is false.
 */
#ifndef WORKERS_DATA_SPLITS_SCARCE_H
#define WORKERS_DATA_SPLITS_SCARCE_H

#include "logic/facts.h"

/* Returns for each scene whether its facts describe it, for the caller to free. A concept of the
 * whole image is scarce if it is known of at most three quarters of the scenes. Where a third or
 * more of the concepts are, a scene is described if it has one of those; otherwise all are. */
bool *scarce_find_described(const struct facts *truth);

#endif
