/* A table for the terminal: measurements gathered into lines and columns, as mean ± standard
 * deviation over whatever the caller leaves out of a line's cells. */
#ifndef COORDINATOR_TABLE_H
#define COORDINATOR_TABLE_H

#include <stdio.h>

#include "base/json.h"

enum { TABLE_MAX_LINES = 60 };

struct table;

/* Lines are sorted by the NULL-terminated `order` of cells and then by any others, values ranking
 * by first appearance. Cells in `order` are always shown, and others only if they vary. */
struct table *table_create(const char *title, const char *const *order);
void table_destroy(struct table *table); /* accepts NULL */

typedef struct table Table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_destroy)

/* Adds to the line that `cells` names. A NULL `value` is a measurement that is missing, which is
 * marked and never averaged away. A column of strings shows the commonest and how often it came. */
void table_add(struct table *table, json_t *cells, const char *column, const json_t *value);

/* Prints nothing if the table is empty. */
void table_print(struct table *table, FILE *out);

#endif
