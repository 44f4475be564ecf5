/* The options that `export` and `ask` share. */
#ifndef CLI_VLM_OPTIONS_H
#define CLI_VLM_OPTIONS_H

#include "base/error.h"
#include "base/json.h"

#define VLM_PIXELS_HELP "Shrink larger images to this many pixels (default 262144)"

/* Returns a new object from "KEY=VALUE" strings (may be NULL), which are meant for another program.
 * A value that reads as JSON has that type, and any other is text. */
json_t *vlm_options_fields(char *const *pairs, GError **error);

#endif
