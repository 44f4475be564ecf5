/* What `export`, `tune`, `ask` and `submit` share. */
#ifndef CLI_VLM_H
#define CLI_VLM_H

#include "base/error.h"
#include "base/json.h"

#define VLM_PIXELS_HELP "Shrink larger images to this many pixels (default 262144)"

/* Returns a new object from "KEY=VALUE" strings (may be NULL), which are meant for another program.
 * A value that reads as JSON has that type, and any other is text. */
json_t *vlm_fields(char *const *pairs, GError **error);

bool vlm_is_tuning_folder(const char *path);

/* Fails if the explanation that the folder came from is gone or has changed. */
bool vlm_check_tuning_folder(const char *folder, GError **error);

/* process_stop_count, which also tells the user once why the command has not ended yet. */
int vlm_stops(void);

/* If the user has asked to stop, replaces *error with the outcome of a stop. Returns false. */
bool vlm_note_stop(GError **error);

#endif
