/* Groundwork's C library: perceive an image, learn a rule from such scenes, and apply it.
 *
 *     cc program.c $(pkg-config --cflags --libs groundwork)
 *
 * Ownership. Whatever a function returns through a pointer that is not const belongs to the caller,
 * who releases it with the matching _free. Each _free accepts NULL. Objects are independent of each
 * other and may be freed in any order, and no argument is kept after a call. A const string lasts
 * as long as the object that it came from. Text is UTF-8.
 *
 * Errors. A function that can fail takes `error` last, and returns NULL or false. Unless `error` is
 * NULL, *error must be NULL before the call and is set on failure. The library prints nothing,
 * never calls exit, catches no signal and uses no network. Running out of memory aborts, as in
 * GLib. Pointers must not be NULL unless that is stated.
 *
 * Threads. A model is for one thread at a time. Scenes and rules never change once made.
 */
#ifndef GROUNDWORK_H
#define GROUNDWORK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* The release, such as "0.1.0". */
const char *groundwork_version(void);

void groundwork_text_free(char *text);

/* Errors */

enum groundwork_status {
    GROUNDWORK_FAILED = 1,    /* the work itself failed: a full disk, say */
    GROUNDWORK_BAD_INPUT = 2, /* a wrong argument or file: trying again cannot help */
};

struct groundwork_error {
    enum groundwork_status status;
    char *message; /* for people, naming the file and the cause */
};

void groundwork_error_free(struct groundwork_error *error);

/* Models */

struct groundwork_model;

/* Opens a file that `groundwork train` or `groundwork run` wrote, to run on the CPU with so many
 * threads; 0 means one a core. A backbone that it needs must have been fetched. */
struct groundwork_model *groundwork_model_open(const char *path, int threads,
                                               struct groundwork_error **error);
void groundwork_model_free(struct groundwork_model *model);

/* Scenes: what a model saw in one image */

struct groundwork_scene;

/* `path` is a PNG or JPEG file. */
struct groundwork_scene *groundwork_perceive_file(struct groundwork_model *model, const char *path,
                                                  struct groundwork_error **error);

/* `rgb` holds rows of 3 * width bytes, top first, which start `stride` bytes apart. */
struct groundwork_scene *groundwork_perceive_pixels(struct groundwork_model *model,
                                                    const uint8_t *rgb, int width, int height,
                                                    size_t stride, struct groundwork_error **error);
void groundwork_scene_free(struct groundwork_scene *scene);

struct groundwork_object {
    double presence; /* the probability that it is there: 0.5 or more */
    double x, y;     /* its centre, in the image's own pixels from the top left corner */
};

/* Stores the number of objects, at most 64, and returns them. They last as long as the scene. */
const struct groundwork_object *groundwork_scene_objects(const struct groundwork_scene *scene,
                                                         int *count);

/* In place of an object's index, for a concept of the whole image. */
#define GROUNDWORK_WHOLE_IMAGE (-1)

struct groundwork_value {
    const char *name; /* the likeliest value of a category; NULL for a numeric concept */
    double number;    /* the probability of that value, or the concept's number */
};

/* Reads a categorical or numeric concept of one object or of the whole image. */
bool groundwork_scene_value(const struct groundwork_scene *scene, int object,
                            const char *concept_name, struct groundwork_value *value,
                            struct groundwork_error **error);

/* Everything about the scene, as the line of JSON that `groundwork perceive` prints. */
char *groundwork_scene_json(const struct groundwork_scene *scene);

/* Rules */

struct groundwork_rule;

struct groundwork_example {
    const struct groundwork_scene *scene;
    bool label;
};

/* Learns what tells the positive examples from the others. Their scenes must have the same
 * concepts. `reasoner` is "ilp" (or NULL), "tree", "bayes", "nscl" or "auto". `settings` is NULL,
 * or "KEY=VALUE" strings and a NULL, with the keys of a job's `reasoning:` section. The same
 * arguments give the same rule. It works on the calling thread. */
struct groundwork_rule *groundwork_rule_learn(const struct groundwork_example *examples,
                                              size_t count, const char *reasoner,
                                              const char *const *settings, uint64_t seed,
                                              struct groundwork_error **error);

/* Reads a typed rule, such as "exists large red sphere", in the words of a model. */
struct groundwork_rule *groundwork_rule_parse(const struct groundwork_model *model,
                                              const char *text, struct groundwork_error **error);

/* The file is that of `groundwork apply`, and of a run's rules/NAME.json. Saving replaces `path`
 * atomically. */
struct groundwork_rule *groundwork_rule_load(const char *path, struct groundwork_error **error);
bool groundwork_rule_save(const struct groundwork_rule *rule, const char *path,
                          struct groundwork_error **error);
void groundwork_rule_free(struct groundwork_rule *rule);

/* One line of English, and a Prolog program. The second is NULL for a rule with no such form. */
char *groundwork_rule_english(const struct groundwork_rule *rule);
char *groundwork_rule_prolog(const struct groundwork_rule *rule);

struct groundwork_verdict {
    bool holds;
    double probability;
    uint64_t objects; /* bit i is set if the verdict rests on the scene's object i */
};

/* The scene may come from any model that has the concepts that the rule reads. */
bool groundwork_rule_apply(const struct groundwork_rule *rule, const struct groundwork_scene *scene,
                           struct groundwork_verdict *verdict, struct groundwork_error **error);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
