/* A study's folder: a page for each rater under pages/, and beside that folder the key, which alone
 * knows each item's case, label and method (docs/study.md). */
#ifndef WORKERS_EXPLAIN_STUDY_KIT_H
#define WORKERS_EXPLAIN_STUDY_KIT_H

#include "workers/explain/study/design.h"

#define STUDY_KEY "key.csv"
#define STUDY_PAGES "pages"

/* Refuses a folder that has a key already, since ratings are worthless without theirs. */
bool study_kit_write(const struct study_design *design, const struct casebook *casebook,
                     const char *folder, GError **error);

#endif
