/* What the library's handles hold, and what each call does on its way in and out. */
#ifndef LIBRARY_PRIVATE_H
#define LIBRARY_PRIVATE_H

#include <locale.h>

#include "library/groundwork.h"
#include "workers/perception/perceiver.h"

struct groundwork_model {
    struct perceiver *perceiver;
};

struct groundwork_scene {
    struct facts *facts; /* of one scene, with its doubtful objects too */
    char *path;
    struct image_size size;
    int object_count; /* of those that are present */
    struct groundwork_object objects[FACTS_MAX_OBJECTS];
    int rows[FACTS_MAX_OBJECTS]; /* where each of them is in `facts` */
};

/* While a call lasts, its thread writes numbers with a decimal point, whatever the program's
 * locale. At its end any `fault` becomes the caller's error. */
struct call {
    struct groundwork_error **error;
    GError *fault;
    locale_t outer;
};

struct call call_begin(struct groundwork_error **error); /* accepts NULL */
void call_end(struct call *call);

typedef struct call Call;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_end)

#endif
