/* Rules with which a first job on a data set can run. */
#ifndef CLI_INIT_PROPOSAL_H
#define CLI_INIT_PROPOSAL_H

#include "workers/data/splits/study.h"

/* Returns an object from names to rules, each with examples enough in every fold. They are about
 * the concepts that the study hides, and then having none is bad input; or if it hides none, a
 * few about what it shows. `truth` holds the data set's annotations. */
json_t *proposal_rules(const struct study *study, const struct facts *truth, GError **error);

/* Whether each of those rules also has examples enough among the images that have true facts. */
bool proposal_has_true_facts(const struct study *study, json_t *rules);

/* Whether the study keeps a concept from perception and the reasoners. */
bool proposal_is_target(const struct study *study, const struct schema_concept *entry);

#endif
