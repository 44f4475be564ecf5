/* A tuning folder: the training cases' pictures and chains, and a LoRA configuration, as
 * LLaMA-Factory reads them (docs/vlm.md). Nothing of a validation or test case is written. */
#ifndef WORKERS_EXPLAIN_VLM_EXPORT_H
#define WORKERS_EXPLAIN_VLM_EXPORT_H

#include "workers/explain/cases/casebook.h"

#define EXPORT_CONFIGURATION "lora.yaml"
#define EXPORT_EXAMPLES "train.json"
#define EXPORT_ORIGIN "origin.json"
#define EXPORT_MODEL "Qwen/Qwen3-VL-8B-Instruct"

struct export_request {
    const char *explanation, *folder;
    enum chain_method method;
    const char *model; /* a name on the hub, or a folder */
    int pixels;
    const json_t *overrides; /* keys of the configuration, where null removes one */
};

/* Stores the number of training examples in *count. Refuses to replace an earlier export. */
bool export_write(const struct export_request *request, size_t *count, GError **error);

/* Reads the explanation that a tuning folder came from, and gives its path for the caller to free.
 * Fails if it has changed since, as its test
 * cases might then be among those trained on. */
struct casebook *export_read_origin(const char *folder, char **explanation, GError **error);

#endif
