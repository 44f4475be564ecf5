/* The job files of jobs/, which are part of the program. */
#ifndef COORDINATOR_SHIPPED_H
#define COORDINATOR_SHIPPED_H

#include "base/error.h"

/* Their names, NULL-terminated. */
const char *const *shipped_names(void);

/* Returns the text of the shipped job `name`, or NULL with an error that suggests one. */
const char *shipped_job(const char *name, GError **error);

#endif
