/* Learns what tells two groups of images apart, and judges further images by it.
 *
 *     cc learn_and_apply.c $(pkg-config --cflags --libs groundwork) -o learn_and_apply
 *     ./learn_and_apply MODEL --yes a.png b.png --no c.png d.png --judge e.png
 */
#include <groundwork.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct lesson {
    struct groundwork_model *model;
    struct groundwork_scene **scenes;
    struct groundwork_example *examples;
    size_t count;
    struct groundwork_rule *rule;
};

/* Returns the words after --judge, or NULL. */
static char **perceive_examples(struct lesson *lesson, char **words,
                                struct groundwork_error **error)
{
    bool label = true;
    for (; *words && strcmp(*words, "--judge") != 0; words++) {
        if (strcmp(*words, "--yes") == 0 || strcmp(*words, "--no") == 0) {
            label = strcmp(*words, "--yes") == 0;
            continue;
        }
        struct groundwork_scene *scene = groundwork_perceive_file(lesson->model, *words, error);
        if (!scene)
            return NULL;
        lesson->scenes[lesson->count] = scene;
        lesson->examples[lesson->count++] = (struct groundwork_example){scene, label};
    }
    return *words ? words + 1 : words;
}

static bool judge(const struct lesson *lesson, const char *path, struct groundwork_error **error)
{
    struct groundwork_verdict verdict;
    struct groundwork_scene *scene = groundwork_perceive_file(lesson->model, path, error);
    bool judged = scene && groundwork_rule_apply(lesson->rule, scene, &verdict, error);
    if (judged)
        printf("%s\t%s\t%.3f\n", path, verdict.holds ? "yes" : "no", verdict.probability);
    groundwork_scene_free(scene);
    return judged;
}

static bool learn_and_apply(struct lesson *lesson, char **words, struct groundwork_error **error)
{
    lesson->model = groundwork_model_open(words[0], 0, error);
    char **images = lesson->model ? perceive_examples(lesson, words + 1, error) : NULL;
    if (!images)
        return false;
    lesson->rule = groundwork_rule_learn(lesson->examples, lesson->count, "ilp", NULL, 0, error);
    if (!lesson->rule)
        return false;
    char *english = groundwork_rule_english(lesson->rule);
    printf("Rule: %s\n", english);
    groundwork_text_free(english);
    while (*images && judge(lesson, *images, error))
        images++;
    return !*images;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: learn_and_apply MODEL --yes IMAGE... --no IMAGE... --judge IMAGE...\n",
              stderr);
        return GROUNDWORK_BAD_INPUT;
    }
    struct lesson lesson = {.scenes = calloc(argc, sizeof(struct groundwork_scene *)),
                            .examples = calloc(argc, sizeof(struct groundwork_example))};
    struct groundwork_error *error = NULL;
    bool done = lesson.scenes && lesson.examples && learn_and_apply(&lesson, argv + 1, &error);
    if (!done)
        fprintf(stderr, "%s\n", error ? error->message : "out of memory");
    groundwork_error_free(error);
    groundwork_rule_free(lesson.rule);
    for (size_t i = 0; i < lesson.count; i++)
        groundwork_scene_free(lesson.scenes[i]);
    free(lesson.scenes);
    free(lesson.examples);
    groundwork_model_free(lesson.model);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
