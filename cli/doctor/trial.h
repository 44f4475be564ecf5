/* Programs tried out in a scratch folder. Each runs as a child with a time limit, so that a crash
 * or a hang is a finding and not the end of the doctor. */
#ifndef CLI_DOCTOR_TRIAL_H
#define CLI_DOCTOR_TRIAL_H

#include "base/error.h"

struct trial;

/* Makes the scratch folder, and makes it the current one until the trial is destroyed. */
struct trial *trial_create(double seconds, GError **error);
void trial_destroy(struct trial *trial); /* removes the folder; accepts NULL */

typedef struct trial Trial;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_destroy)

/* Runs a line of words with spaces between them, which may begin with NAME=VALUE; `groundwork` is
 * this program. Returns all that it printed, for the caller to free. If it fails, the error holds
 * the end of that. */
char *trial_output(const struct trial *trial, const char *line, GError **error);
bool trial_run(const struct trial *trial, const char *line, GError **error);

#endif
