/* A job file, checked against tables of settings that the caller supplies (docs/jobs.md).
 *
 * Three layers are merged, each overriding the last: the file, its chosen scale, and `--set`.
 * Every value keeps its place, so that a mistake found later can still be pointed at.
 */
#ifndef COORDINATOR_JOB_H
#define COORDINATOR_JOB_H

#include "base/settings.h"
#include "base/yaml_tree.h"

enum job_mode {
    JOB_AXES,  /* keys that span the grid; the table's defaults are YAML and may be lists */
    JOB_SWEPT, /* settings that are swept when given a list */
    JOB_FIXED, /* settings with one value for the whole run */
    JOB_LISTS, /* the same, but each value is a list */
};

struct job_section {
    const char *name;
    bool nested; /* whether its keys stand under "name:" and not at the top of the file */
    enum job_mode mode;
    const struct setting *table;
};

struct job_vocabulary {
    const struct job_section *sections; /* ends with a NULL name */
    const char *named_key;              /* an axis whose values are {"name", "text"} */
    const char *const *path_keys;       /* their values are made absolute; NULL-terminated */
    const char *not_a_path;             /* a regular expression for those that are left alone */
};

struct job_key {
    const struct job_section *section;
    const struct setting *setting;
    char *name; /* in full: "model.steps" */
};

/* A layer is an object from full names to arrays of checked values. */
struct job {
    const struct job_vocabulary *vocabulary;
    char *source, *scale;
    struct job_key *keys;
    size_t key_count;
    json_t *values;            /* a layer */
    json_t *include, *exclude; /* arrays of layers */
    json_t *listed;            /* the keys that were written as lists */
    json_t *overridden;        /* the keys that `--set` changed */
    json_t *definitions;       /* the values of the named key, by name */
    struct places *places;
};

/* `path` is a file, or the name of a shipped job. `overrides` holds "KEY=VALUE" strings
 * (NULL-terminated; may be NULL). The vocabulary must outlive the job. */
struct job *job_load(const char *path, char *const *overrides,
                     const struct job_vocabulary *vocabulary, GError **error);

/* The same from text, which errors call `source`. Relative paths in it start from `folder`. */
struct job *job_parse(const char *text, size_t size, const char *source, const char *folder,
                      char *const *overrides, const struct job_vocabulary *vocabulary,
                      GError **error);
void job_destroy(struct job *job); /* accepts NULL */

typedef struct job Job;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_destroy)

/* The key that `name` stands for, or NULL. Besides its full name, an axis answers to its singular
 * and a nested setting to its own name. */
const struct job_key *job_find_key(const struct job *job, const char *name);

/* Returns a new flat object of the given settings of the fixed and list sections called `section`.
 */
json_t *job_fixed(const struct job *job, const char *section);

/* Returns a new tree of the job with its layers merged, which is itself a valid job file. */
json_t *job_resolved(const struct job *job);

/* Prefixes *error with the place of one of the job's values, or else with its source. */
bool job_blame(const struct job *job, const json_t *value, GError **error);

#endif
