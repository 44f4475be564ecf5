/* The likeliest class of each image, where a run has a rule for each of three or more values of
 * one concept. Each rule judges alone, so an image may get no yes, or two; this names one. */
#ifndef CLI_APPLY_LIKELIEST_H
#define CLI_APPLY_LIKELIEST_H

#include "workers/reasoners/reasoner.h"

struct likeliest;

/* Returns NULL unless the rules of the folder's job are such classes. */
struct likeliest *likeliest_create(const char *folder, size_t images);
void likeliest_destroy(struct likeliest *likeliest);

typedef struct likeliest Likeliest;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Likeliest, likeliest_destroy)

/* A yes beats a no, and then the higher probability wins. `rule` is the name of a job's rule. */
void likeliest_offer(struct likeliest *likeliest, size_t image, const char *rule,
                     struct judgement judgement);

/* The strings are borrowed. */
struct likeliest_class {
    const char *subject, *value;
    struct judgement judgement;
    int yeses; /* among all the classes */
};

struct likeliest_class likeliest_of(const struct likeliest *likeliest, size_t image);

#endif
