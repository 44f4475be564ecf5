/* What the text of a table's cell means. */
#ifndef WORKERS_DATA_READERS_CELLS_H
#define WORKERS_DATA_READERS_CELLS_H

#include <stdbool.h>

/* The usual ways to write that a value is not known. */
bool cell_is_missing(const char *text);

/* Digits with the marks or unit that people put around a number, whether or not cell_number takes
 * it. */
bool cell_looks_numeric(const char *text);

/* Whether the text is a number with a comma that cannot be separating thousands. */
bool cell_has_decimal_comma(const char *text);

/* Whether the text is a number like 1.037, whose point could be separating thousands. */
bool cell_has_thousands_point(const char *text);

/* Reads a plain decimal number, whose decimal mark is `mark`. */
bool cell_number(const char *text, char mark, double *number);

/* 0 or 1 for no and yes, false and true, and those numbers; else -1. */
int cell_truth(const char *text);

#endif
