/* The table of everything that parses untrusted bytes, for the fuzzer and for replaying its finds.
 */
#ifndef TESTS_FUZZ_TARGETS_TARGET_H
#define TESTS_FUZZ_TARGETS_TARGET_H

#include "logic/facts.h"

struct fuzz_input {
    const char *bytes; /* with a NUL appended */
    size_t size;
    const char *folder; /* scratch space of this target alone */
    const char *path;   /* in that folder: the bytes, as the target's `file` */
};

/* Parses the input and uses what it gets. Returns false, with an error, for input that is refused;
 * aborts if a promise is broken. */
typedef bool fuzz_function(const struct fuzz_input *input, GError **error);

struct fuzz_target {
    const char *name;
    const char *file; /* NULL if it reads from memory */
    fuzz_function *run;
};

extern const struct fuzz_target fuzz_targets[]; /* ends with a NULL name */

/* Runs a target in a subfolder of `scratch`, and checks that it fails exactly when it says why. */
bool fuzz_run(const struct fuzz_target *target, const char *scratch, const void *bytes, size_t size,
              GError **error);

/* A schema with every kind of concept, which is never freed. */
const struct schema *fuzz_schema(void);

/* Returns one scene of three objects for any schema. */
struct facts *fuzz_scene(const struct schema *schema);

fuzz_function fuzz_message, fuzz_batch, fuzz_job, fuzz_journal, fuzz_host_file, fuzz_slurm_hosts,
    fuzz_contact, fuzz_status;
fuzz_function fuzz_rule, fuzz_facts, fuzz_theory, fuzz_prolog, fuzz_bias, fuzz_task;
fuzz_function fuzz_safetensors, fuzz_model, fuzz_backbone, fuzz_stack;
fuzz_function fuzz_image, fuzz_png_rows, fuzz_npz, fuzz_scenes, fuzz_description, fuzz_dataset;
fuzz_function fuzz_casebook, fuzz_explainer, fuzz_reply, fuzz_ratings;
fuzz_function fuzz_report, fuzz_explained;

#endif
