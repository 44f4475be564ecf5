/* A contact sheet, by which a person can see that images and annotations were read as meant. */
#ifndef WORKERS_DATA_SHEET_H
#define WORKERS_DATA_SHEET_H

#include "workers/data/dataset.h"

/* Writes a new PNG file of 24 evenly spaced images, with a cross on each annotated object. */
bool sheet_write(const struct dataset *dataset, const char *path, GError **error);

#endif
