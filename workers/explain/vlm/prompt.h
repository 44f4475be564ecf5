/* What a model is shown. Tuning and asking share it, so a model is tested as it was trained. */
#ifndef WORKERS_EXPLAIN_VLM_PROMPT_H
#define WORKERS_EXPLAIN_VLM_PROMPT_H

#include "workers/explain/cases/cases.h"

enum { PROMPT_PIXELS = 512 * 512, PROMPT_MIN_PIXELS = 32 * 32, PROMPT_MAX_PIXELS = 4096 * 4096 };

/* The task, the concepts and the form of the answer, for the caller to free. */
char *prompt_text(const struct lexicon *lexicon);

/* The image as a new PNG file of at most `pixels` pixels. It is upright and has none of the
 * original's metadata, which may name a patient or a place. Thread-safe. */
GByteArray *prompt_picture(const char *path, int pixels, GError **error);

/* Fails unless the case has an image on disk. */
bool prompt_check_image(const struct case_entry *entry, GError **error);

#endif
