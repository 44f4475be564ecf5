/* A JSON Schema (draft 7) of job files, for editors, made from the tables of settings. */
#ifndef CLI_HELP_JOB_SCHEMA_H
#define CLI_HELP_JOB_SCHEMA_H

#include "base/json.h"

/* Returns a new tree. */
json_t *job_schema_create(void);

#endif
