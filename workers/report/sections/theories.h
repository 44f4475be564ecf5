/* The distinct rules that a reasoner learned over some records. */
#ifndef WORKERS_REPORT_SECTIONS_THEORIES_H
#define WORKERS_REPORT_SECTIONS_THEORIES_H

#include "workers/report/results/records.h"

/* A list that owns lists: the records that learned each rule, as it reads in English but for a
 * proviso. The commonest comes first. Records without a result are in none. */
GPtrArray *theories_gather(const GPtrArray *records);

/* The English of one of those rules, with the range of its records' cuts, for the caller to free.
 */
char *theory_text(const GPtrArray *theory);

/* A copy of a text, cut after `most` characters with a word on where the rest is. */
char *theory_abridge(const char *text, glong most);

#endif
