/* What bias.pl demands of the reasoners for scenes: each statement is honoured or refused. */
#ifndef WORKERS_REASONERS_FOLDER_DEMANDS_H
#define WORKERS_REASONERS_FOLDER_DEMANDS_H

#include "logic/rule.h"
#include "workers/reasoners/folder/table.h"

/* Fails, naming the line, if `reasoner` cannot honour a statement. */
bool demands_check(const struct views *views, const char *reasoner, GError **error);

/* Whether the bias states a bound at all. Popper's default bounds do not apply. */
bool demands_bound_rules(const struct bias *bias);

/* Whether the Prolog of a rule is within the stated bounds. */
bool demands_admit(const struct bias *bias, const struct folder_table *table,
                   const struct rule *rule);

#endif
