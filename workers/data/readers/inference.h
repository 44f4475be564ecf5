/* Turns the columns of a table into concepts: infers each one's kind and values, unless the data
 * set's description declares them. */
#ifndef WORKERS_DATA_READERS_INFERENCE_H
#define WORKERS_DATA_READERS_INFERENCE_H

#include "workers/data/readers/reader.h"
#include "workers/data/tabular.h"

struct inference;

/* Adds a concept to `schema` for each column that can be one, and a note to the data set for each
 * that cannot. */
struct inference *inference_read(const struct tabular *table, enum concept_scope scope,
                                 struct schema *schema, struct dataset *dataset, GError **error);
void inference_destroy(struct inference *columns); /* accepts NULL */

typedef struct inference Inference;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inference, inference_destroy)

/* Writes a row of the table into a zeroed row of facts. Past the table's end all is unknown. */
void inference_fill(const struct inference *columns, size_t row, float *facts);

/* Sets a cell from a JSON text, number or truth value. Other values are left out. */
bool inference_set_json(struct tabular *table, size_t row, const char *name, const json_t *value,
                        GError **error);

#endif
